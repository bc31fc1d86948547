// Source: `worker.ts`, `worker-metadata.ts` and `compatibility-presets.ts` of alchemy 0.94.0.
#include "checks/project/config_scripts/building.h"
#include "checks/project/config_scripts/formats.h"
#include "parsers/text.h"

namespace durable::config {
namespace {

using Type = Value::Type;

constexpr std::string_view alchemyPackage = "alchemy/cloudflare";
/// No property has this key, so it marks what a call made.
constexpr std::string_view madeBy = "(resource)";

std::optional<Value> alchemyHelper(std::string_view package, std::string_view name,
                                   std::span<const Value> arguments) {
  if (package != alchemyPackage || !isOneOf(name, {"DurableObjectNamespace", "Container", "Worker",
                                                   "WorkerRef", "WorkerStub", "VersionMetadata"}))
    return std::nullopt;
  Value resource{.type = Type::Object, .items = {unknownAt()}};
  if (arguments.size() > 1 && isOneOf(name, {"DurableObjectNamespace", "Container"}))
    resource.items =
        arguments[1].is(Type::Object) ? arguments[1].items : std::vector{unknownAt(arguments[1].span)};
  else if (arguments.size() > 1)
    addMember(resource, "name", arguments[1]["name"]);
  addMember(resource, madeBy, stringAt({}, name));
  return resource;
}

void addBindings(Value& root, const Value& props, const Constants& constants) {
  Bindings bindings;
  Value exports = containerAt(props.span);
  for (const Value* binding : membersOf(props["bindings"])) {
    const std::string& resource = (*binding)[madeBy].text;
    if (resource.starts_with("Worker"))
      bindings.addService(*binding);
    if (resource == "VersionMetadata")
      bindings.addVersion(*binding);
    if (!isOneOf(resource, {"DurableObjectNamespace", "Container"}))
      continue;
    const Value& className = (*binding)["className"];
    const Value& host = (*binding)["scriptName"];
    const bool isOwn = !host || host.is(Type::Null) || constants.areSame(host, props["name"]);
    bindings.addObject(*binding, className, isOwn ? Value() : host);
    const Value& sqlite = (*binding)["sqlite"];
    if (!isOwn || !className.is(Type::String) || sqlite.is(Type::Unknown))
      continue;
    Value entry = containerAt(className.entrySpan());
    addMember(entry, "type", stringAt(entry.span, "durable-object"));
    addMember(entry, "storage",
              stringAt(entry.span, sqlite.boolean || resource == "Container" ? "sqlite" : "legacy-kv"));
    addMember(exports, className.text, std::move(entry));
  }
  std::move(bindings).moveInto(root, props["bindings"]);
  addMember(root, "exports", std::move(exports));
}

/// The flags are a set, in which a preset's come first.
Value flagsOf(const Value& props) {
  const Value& preset = props["compatibility"];
  const Value& own = props["compatibilityFlags"];
  if (preset.text != "node" || (own && !own.is(Type::Array)))
    return own;
  Value flags = own ? own : containerAt(preset.span, Type::Array);
  flags.items = {stringAt(preset.span, "nodejs_compat"),
                 stringAt(preset.span, "nodejs_compat_populate_process_env")};
  for (const Value& flag : own.items)
    if (!flag.is(Type::String) || std::ranges::count(flags.items, flag.text, &Value::text) == 0)
      flags.items.push_back(flag);
  return flags;
}

ScriptedWorker workerOf(const ir::Node& call, Constants& constants) {
  const Value props = constants.of(call[2]);
  Value root = settingsOf(props, constants, props["cwd"] ? props["cwd"] : props["projectRoot"]);
  addMember(root, "compatibility_flags", flagsOf(props));
  // The default is the newest date that the installed runtime supports.
  if (!root["compatibility_date"])
    addMember(root, "compatibility_date", unknownAt(call[0].span));
  if (const Value& logs = props["observability"]; !logs["enabled"])
    addMember(root, "observability", withLogsOn(logs ? logs : containerAt(call[0].span)));
  addBindings(root, props, constants);
  return {std::move(root)};
}

std::vector<ScriptedWorker> readAlchemy(Constants& constants, WranglerConfigs /*others*/) {
  std::vector<ScriptedWorker> workers;
  for (const ir::Node* call : constants.callsOf(alchemyPackage, "Worker"))
    if (call->optional(2))
      workers.push_back(workerOf(*call, constants));
  return workers;
}

} // namespace

ScriptFormat alchemy() {
  return {"alchemy.run", alchemyPackage, Dialect::Alchemy, alchemyHelper, readAlchemy};
}

} // namespace durable::config
