#include "checks/project/config_scripts/config_scripts.h"

#include "checks/files/paths.h"
#include "checks/project/config_scripts/building.h"
#include "checks/project/config_scripts/formats.h"
#include "parsers/text.h"

namespace durable::config {
namespace {

const ScriptFormat* formatOf(std::string_view path) {
  static const std::array formats{cloudflareConfig(), alchemy(), vitePlugin()};
  const std::string_view name = paths::name(path);
  const auto* found = std::ranges::find(formats, name.substr(0, name.rfind('.')), &ScriptFormat::stem);
  return found != formats.end() && ir::isScriptPath(name) ? found : nullptr;
}

/// The first value that is not known, down to that many levels.
const Value* unknownIn(const Value& value, int depth) {
  if (value.is(Value::Type::Unknown))
    return &value;
  for (const Value& item : value.items)
    if (const Value* unknown = depth > 0 ? unknownIn(item, depth - 1) : nullptr)
      return unknown;
  return nullptr;
}

const Value* unknownClassIn(const Environment& environment, const Value& root) {
  const Value& objects = (*environment.table)["durable_objects"]["bindings"];
  if (const Value* unknown = objects.unknownPart())
    return unknown;
  for (const Value& binding : objects.items)
    if (binding["class_name"].is(Value::Type::Unknown))
      return &binding["class_name"];
  const Value* unknown = unknownIn(root["exports"], 1);
  return unknown ? unknown : unknownIn(root["migrations"], 3);
}

void listUnknowns(WranglerConfig& config) {
  const auto add = [&](const Value* unknown, std::string_view what) {
    if (unknown && std::ranges::count(config.unknowns, what, &Problem::message) == 0)
      config.unknowns.push_back({unknown->entrySpan(), std::string(what)});
  };
  for (const Environment& environment : config.environments) {
    add(unknownIn(*environment.date, 0), "the compatibility date");
    add(unknownIn(*environment.flags, 1), "the compatibility flags");
    add(unknownIn(*environment.main, 0), "which script is `main`");
    add(unknownClassIn(environment, config.document.root), "the classes");
    add(unknownIn(environment.logsSetting(), 0), "whether logs are on");
  }
}

} // namespace

bool isConfigScript(std::string_view path) {
  return formatOf(path) != nullptr;
}

ScriptedConfigs readConfigScripts(Resolver& resolver, const std::vector<std::string>& scripts,
                                  WranglerConfigs wranglerConfigs) {
  ScriptedConfigs found;
  for (const std::string& path : scripts) {
    const ScriptFormat* format = formatOf(path);
    if (!format ||
        (!format->package.empty() && !contains(resolver.files().read(path).file->text(), format->package)))
      continue;
    Constants constants(resolver, resolver.files().module(path), format->helper);
    for (ScriptedWorker& worker : format->read(constants, wranglerConfigs)) {
      auto config = std::make_shared<WranglerConfig>();
      config->file = worker.base ? worker.base->file : constants.script().file;
      config->document.root = std::move(worker.root);
      config->dialect = format->dialect;
      config->sources = constants.files();
      config->unknowns = std::move(worker.unknowns);
      if (worker.base) {
        config->document.comments = worker.base->document.comments;
        found.replaced.push_back(worker.base);
      }
      resolveEnvironments(*config);
      listUnknowns(*config);
      found.configs.push_back(std::move(config));
    }
  }
  return found;
}

} // namespace durable::config
