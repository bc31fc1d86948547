#include "checks/project/config_scripts/formats.h"

#include "checks/files/paths.h"
#include "checks/project/config_scripts/building.h"

namespace durable::config {
namespace {

using Type = Value::Type;

Value named(const Value& binding, std::string_view key) {
  Value entry = containerAt(binding.span);
  addMember(entry, key, stringAt(binding.keySpan, binding.key));
  return entry;
}

} // namespace

Value settingsOf(const Value& worker, const Constants& constants, const Value& folder) {
  Value main = worker["entrypoint"];
  if (main.is(Type::String) && folder.is(Type::Unknown) && !main.text.starts_with('/')) {
    main = folder;
  } else if (main.is(Type::String)) {
    const std::string_view own = paths::parent(constants.script().file->path());
    main.text = paths::relative(paths::join(paths::join(own, folder.text), main.text), own);
  }
  Value root = containerAt(worker.span);
  addMember(root, "name", worker["name"]);
  addMember(root, "main", std::move(main));
  addMember(root, "compatibility_date", worker["compatibilityDate"]);
  addMember(root, "compatibility_flags", worker["compatibilityFlags"]);
  addMember(root, "observability", worker["observability"]);
  addMember(root, "logpush", worker["logpush"]);
  addMember(root, "tail_consumers", worker["tailConsumers"]);
  return root;
}

Value withLogsOn(Value observability) {
  addMember(observability, "enabled", {.type = Type::Boolean, .span = observability.span, .boolean = true});
  return observability;
}

void Bindings::addObject(const Value& binding, const Value& className, const Value& host) {
  Value& entry = objects_.emplace_back(named(binding, "name"));
  addMember(entry, "class_name", className);
  addMember(entry, "script_name", host);
}

void Bindings::addService(const Value& binding) {
  services_.push_back(named(binding, "binding"));
}

void Bindings::addVersion(const Value& binding) {
  version_ = named(binding, "binding");
}

void Bindings::moveInto(Value& root, const Value& all) && {
  if (const Value* unknown = all.unknownPart())
    objects_.push_back(unknownAt(unknown->span));
  Value table = containerAt(all.span);
  addMember(table, "bindings", {.type = Type::Array, .span = all.span, .items = std::move(objects_)});
  addMember(root, "durable_objects", std::move(table));
  addMember(root, "services", {.type = Type::Array, .span = all.span, .items = std::move(services_)});
  addMember(root, "version_metadata", std::move(version_));
}

} // namespace durable::config
