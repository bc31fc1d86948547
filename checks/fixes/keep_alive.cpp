#include "checks/fixes/config_editor.h"
#include "checks/fixes/fixes.h"
#include "checks/fixes/lingering.h"
#include "checks/platform/compatibility.h"
#include "checks/project/project_cache.h"
#include "checks/project/saved_answers.h"
#include "parsers/text.h"

#include <llvm/ADT/SetVector.h>

namespace durable::fixes {
namespace {

using config::Environment;
using config::Value;

/// Adds the flag to the environment's list in force, or starts a list beside its date.
std::optional<Edit> addFlag(const config::WranglerConfig& config, const Environment& environment) {
  const ConfigEditor editor(config);
  if (const Value& flags = *environment.flags) {
    if (!flags.is(Value::Type::Array))
      return std::nullopt;
    const Value& model = flags.items.empty() ? *environment.date : flags.items.back();
    return editor.append(flags, editor.quotedLike(model, compatibility::keepAliveFlag));
  }
  const bool hasOwnDate = &(*environment.table)["compatibility_date"] == environment.date;
  const Value& table = *environment.date && hasOwnDate ? *environment.table : config.document.root;
  const Value& neighbour = lastBasicSetting(table);
  if (!neighbour)
    return std::nullopt;
  const std::string list = concat("[", editor.quotedLike(neighbour, compatibility::keepAliveFlag), "]");
  return editor.addBeside(table, neighbour, editor.entry("compatibility_flags", list));
}

bool keepsAlive(const Environment& environment) {
  return compatibility::keepAliveIn(environment) == compatibility::KeepAlive::On;
}

/// Environments inherit their list of flags, so the edit may reach any that is still without keep-alive.
bool holdsOnlyWork(const Project& project, const Worker& worker) {
  const auto isOff = [](const Environment& it) {
    return compatibility::keepAliveIn(it) == compatibility::KeepAlive::Off;
  };
  if (std::ranges::count_if(worker.config->environments, isOff) >
      std::ranges::count_if(worker.environments, [&](const Environment* it) { return isOff(*it); }))
    return false;
  // In the config's order, so that each run stops at the class whose answer the last one saved.
  llvm::SetVector<const DurableClass*> types;
  for (const Hosting& hosting : worker.hostings)
    types.insert(hosting.type);
  return std::ranges::all_of(types, [&](const DurableClass* type) {
    return type && savedAnswer<bool>(project, *type, "holds only work", [&] {
             return isWhollyInView(*type, project.resolver()) && !mayLinger(*type);
           });
  });
}

} // namespace

Fixes enableKeepAlive(const Project& project, const Worker& worker,
                      std::span<const Environment* const> environments, bool protectsJob) {
  if (!ConfigEditor::canEdit(*worker.config))
    return {};
  const ConfigEditor editor(*worker.config);
  Fix flag{"Add the keep-alive flag", protectsJob && holdsOnlyWork(project, worker)};
  for (const Environment* environment : environments)
    if (std::optional<Edit> edit = addFlag(*worker.config, *environment))
      if (std::ranges::find(flag.edits, edit->at, &Edit::at) == flag.edits.end())
        flag.edits.push_back(std::move(*edit));
  std::ranges::sort(flag.edits, std::less(), &Edit::at);

  Fixes fixes;
  if (std::ranges::all_of(environments, [&](const Environment* it) {
        return editor.achieves(flag, *it, keepsAlive, project.cache().store());
      }))
    fixes.push_back(std::move(flag));
  if (const Value& date = *environments[0]->date)
    fixes.push_back({concat("Move the date to ", compatibility::keepAliveDate),
                     false,
                     {editor.replace(date.span, editor.quotedLike(date, compatibility::keepAliveDate))}});
  return fixes;
}

Fixes replaceOptOut(const Worker& worker, const Value& optOut) {
  if (!ConfigEditor::canEdit(*worker.config))
    return {};
  const ConfigEditor editor(*worker.config);
  // Someone chose to opt out, perhaps to save money.
  return {{"Opt in to keep-alive instead",
           false,
           {editor.replace(optOut.span, editor.quotedLike(optOut, compatibility::keepAliveFlag))}}};
}

} // namespace durable::fixes
