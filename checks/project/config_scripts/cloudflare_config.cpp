// Source: `public.mjs` and `convertToWranglerConfig` of @cloudflare/config 0.30.2.
#include "checks/project/config_scripts/building.h"
#include "checks/project/config_scripts/formats.h"
#include "parsers/text.h"

namespace durable::config {
namespace {

using Type = Value::Type;

std::optional<Value> cloudflareHelper(std::string_view package, std::string_view name,
                                      std::span<const Value> arguments) {
  // Each tool that loads the file exports the same helpers under a name of its own.
  if (!isOneOf(package, {"cf/config", "@cloudflare/config", "@cloudflare/config/public"}) &&
      !package.ends_with("/experimental-config"))
    return std::nullopt;
  if (isOneOf(name, {"defineConfig", "defineWorker"}) && !arguments.empty())
    return arguments[0];
  if (!name.starts_with("bindings.") && !name.starts_with("exports."))
    return std::nullopt;
  std::string type;
  for (const std::string& word : wordsOf(name.substr(name.find('.') + 1)))
    type += concat(type.empty() ? "" : "-", word);
  Value entry{Type::Object};
  if (!arguments.empty())
    entry.items = arguments[0].is(Type::Unknown) ? std::vector{arguments[0]} : arguments[0].items;
  addMember(entry, "type", stringAt({}, type));
  return entry;
}

std::vector<ScriptedWorker> readCloudflareConfig(Constants& constants, WranglerConfigs /*others*/) {
  const Value config = constants.defaultExport();
  const Value& worker = config["worker"];
  if (!worker.is(Type::Object) && !worker.is(Type::Unknown))
    return {};
  Value root = settingsOf(worker, constants);
  addMember(root, "exports", worker["exports"]);
  Bindings bindings;
  for (const Value* binding : membersOf(worker["env"])) {
    const std::string& type = (*binding)["type"].text;
    const Value& reference = (*binding)["worker"];
    const Value& host = reference.is(Type::Object) ? reference["name"] : reference;
    if (type == "durable-object")
      bindings.addObject(*binding, (*binding)["exportName"],
                         constants.areSame(host, worker["name"]) ? Value() : host);
    else if (type == "worker")
      bindings.addService(*binding);
    else if (type == "version-metadata")
      bindings.addVersion(*binding);
  }
  // `exports` says which classes it hosts, so a binding that is not known hides none.
  std::move(bindings).moveInto(root, containerAt(worker.span));
  return {{std::move(root)}};
}

} // namespace

ScriptFormat cloudflareConfig() {
  return {"cloudflare.config", "", Dialect::CloudflareConfig, cloudflareHelper, readCloudflareConfig};
}

} // namespace durable::config
