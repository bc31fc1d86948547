// Source: `resolvePluginConfig` and `customizeWorkerConfig` of @cloudflare/vite-plugin 1.72.0.
#include "checks/files/paths.h"
#include "checks/project/config_scripts/building.h"
#include "checks/project/config_scripts/formats.h"
#include "parsers/text.h"

#include <iterator>

namespace durable::config {
namespace {

using ir::Kind;
using Type = Value::Type;

constexpr std::string_view plugin = "@cloudflare/vite-plugin";

struct Setting {
  std::string_view key;
  bool isInherited;
};
constexpr std::array<Setting, 13> settings{{{"name", false},
                                            {"main", true},
                                            {"compatibility_date", true},
                                            {"compatibility_flags", true},
                                            {"observability", true},
                                            {"logpush", true},
                                            {"tail_consumers", false},
                                            {"streaming_tail_consumers", false},
                                            {"migrations", true},
                                            {"exports", true},
                                            {"durable_objects", false},
                                            {"services", false},
                                            {"version_metadata", false}}};

/// As the plugin merges: objects key by key, and lists with the inline items first.
Value merged(const Value& added, const Value& base) {
  if (!added || added.is(Type::Null))
    return base;
  if (added.is(Type::Array) && base.is(Type::Array)) {
    Value list = added;
    std::ranges::copy(base.items, std::back_inserter(list.items));
    return list;
  }
  if (!added.is(Type::Object) || !base.is(Type::Object))
    return added;
  Value object = base;
  if (const Value* unknown = added.unknownPart())
    object.items.push_back(*unknown);
  for (const Value* member : membersOf(added))
    addMember(object, member->key, merged(*member, base[member->key]));
  return object;
}

void moveSpans(Value& value, uint32_t offset) {
  value.span = {value.span.begin + offset, value.span.end + offset};
  if (value.keySpan != Span())
    value.keySpan = {value.keySpan.begin + offset, value.keySpan.end + offset};
  for (Value& item : value.items)
    moveSpans(item, offset);
}

/// What a worker's `config` option does to the Wrangler config.
struct Customizer {
  /// What a function assigns to its parameter. These replace the file's values.
  Value assigned{Type::Object};
  /// The option, or what it returns.
  Value added;
  /// Where it may change any setting, if it does.
  std::optional<Span> opaque;

  bool matters() const {
    return opaque || std::ranges::any_of(
                         settings, [&](const Setting& it) { return assigned[it.key] || added[it.key]; });
  }

  /// The plugin applies it to whichever environment is being built.
  void applyTo(Value& table, const Value* parent) const {
    for (const Setting& setting : settings) {
      const Value& own = assigned[setting.key] ? assigned[setting.key] : table[setting.key];
      const bool inherits = parent && setting.isInherited && !table[setting.key];
      if (!inherits && (assigned[setting.key] || added[setting.key]))
        addMember(table, setting.key, merged(added[setting.key], own));
    }
  }
};

void addAssignments(Customizer& customizer, const ir::Function& function, Constants& constants) {
  const ir::Node* parameter = function.parameters.empty() ? nullptr : function.parameters[0];
  if (!parameter || parameter->kind != Kind::Name)
    return;
  const auto isParameter = [&](const ir::Node* node) {
    return node->kind == Kind::Name && node->variable == parameter->variable;
  };
  ir::walk(function.body, [&](const ir::Node& node) {
    const ir::Node* target = changedBy(node);
    if (node.kind == Kind::Call && std::ranges::any_of(node.operands.subspan(1), isParameter))
      customizer.opaque = node.span;
    if (!target || isParameter(target) || !isParameter(&rootOf(*target)))
      return;
    const ir::Node* setting = target;
    while (!isParameter(&(*setting)[0]))
      setting = &(*setting)[0];
    const bool isCertain = node.kind == Kind::Assign && node.text.empty() && setting == target &&
                           std::ranges::any_of(function.body->operands, [&](const ir::Node* statement) {
                             return statement && statement->optional(0) == &node;
                           });
    if (setting->kind == Kind::Index)
      customizer.opaque = node.span;
    else
      addMember(customizer.assigned, setting->text, isCertain ? constants.of(node[1]) : unknownAt(node.span));
  });
}

/// The function that the object written at `options` has as its `config`, if it has one in this script.
const ir::Function* functionIn(Span options, const ir::Module& script) {
  const ir::Node* value = nullptr;
  ir::walk(script.body, [&](const ir::Node& node) {
    if (node.kind == Kind::Object && node.span == options)
      for (const ir::Node* property : node.operands)
        value = property->text == "config" ? property->operands[0] : value;
  });
  if (value && value->kind == Kind::Name && value->variable && value->variable->definition)
    value = value->variable->definition->optional(1);
  return value && value->kind == Kind::Function ? value->function : nullptr;
}

Customizer customizerOf(const Value& options, Constants& constants) {
  const Value& option = options["config"];
  Customizer customizer{.added = option};
  if (const Value* unknown = option.unknownPart()) {
    customizer.opaque = unknown->span;
    customizer.added = containerAt(option.span);
    for (const Value* member : membersOf(option))
      addMember(customizer.added, member->key, *member);
  }
  if (const ir::Function* function = functionIn(options.span, constants.script()))
    addAssignments(customizer, *function, constants);
  // A function from elsewhere that returns nothing works by changing its argument.
  else if (option.is(Type::Null))
    customizer.opaque = option.span;
  return customizer;
}

const WranglerConfig* baseOf(const Value& path, bool hasDefault, std::string_view folder,
                             WranglerConfigs others) {
  std::vector<std::string_view> names{path.text};
  if (!path && hasDefault)
    names = {"wrangler.json", "wrangler.jsonc", "wrangler.toml"};
  for (const std::string_view name : names)
    for (const std::shared_ptr<const WranglerConfig>& config : others)
      if (config && config->file->path() == paths::join(folder, name))
        return config.get();
  return nullptr;
}

/// With no file to start from, the plugin takes Wrangler's defaults, in which logs are on.
Value defaultsAt(Span span) {
  Value root = containerAt(span);
  addMember(root, "observability", withLogsOn(containerAt(span)));
  return root;
}

void addWorker(std::vector<ScriptedWorker>& workers, const Value& options, bool isEntry, Constants& constants,
               WranglerConfigs others) {
  const Value& option = options["config"];
  // Most options that are not known have no `config` among them.
  if (!option || option.key != "config")
    return;
  const Customizer customizer = customizerOf(options, constants);
  const Value& path = options["configPath"];
  const WranglerConfig* base = baseOf(path, isEntry, paths::parent(constants.script().file->path()), others);
  if (!customizer.matters() || (path && !base) || (base && base->document.error))
    return;

  ScriptedWorker worker{base ? base->document.root : defaultsAt(options.span), base};
  if (base)
    moveSpans(worker.root, constants.place(base->file, {}).begin);
  for (Value& member : worker.root.items)
    if (member.key == "env")
      for (Value& table : member.items)
        customizer.applyTo(table, &worker.root);
  customizer.applyTo(worker.root, nullptr);
  // The default is the date of the plugin's own release.
  if (!worker.root["compatibility_date"])
    addMember(worker.root, "compatibility_date", unknownAt(option.keySpan));
  if (customizer.opaque)
    worker.unknowns.push_back({*customizer.opaque, "what the plugin's `config` changes"});
  workers.push_back(std::move(worker));
}

std::vector<ScriptedWorker> readVitePlugin(Constants& constants, WranglerConfigs others) {
  std::vector<ScriptedWorker> workers;
  for (const ir::Node* call : constants.callsOf(plugin, "cloudflare")) {
    const Value options = call->optional(1) ? constants.of((*call)[1]) : Value();
    addWorker(workers, options, true, constants, others);
    for (const Value& auxiliary : options["auxiliaryWorkers"].items)
      addWorker(workers, auxiliary, false, constants, others);
  }
  return workers;
}

} // namespace

ScriptFormat vitePlugin() {
  const auto noHelpers = [](std::string_view, std::string_view, std::span<const Value>) {
    return std::optional<Value>();
  };
  return {"vite.config", plugin, Dialect::VitePlugin, noHelpers, readVitePlugin};
}

} // namespace durable::config
