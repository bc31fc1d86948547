#include "tools/usage/drift.h"

#include "checks/platform/compatibility.h"
#include "parsers/text.h"

#include <llvm/ADT/StringExtras.h>

namespace durable::usage {
namespace {

using config::Value;

std::string tickedOrNone(const std::string& text) {
  return text.empty() ? "none" : ticked(text);
}

std::vector<std::string> flagsOnlyIn(const std::set<std::string>& these,
                                     const std::set<std::string>& others) {
  std::vector<std::string> flags;
  for (const std::string& flag : these)
    if (!others.contains(flag))
      flags.push_back(ticked(flag));
  return flags;
}

class Comparison {
public:
  Comparison(LiveWorker& live, const Script& script)
      : live_(live), script_(script), config_(*live.worker->config), environment_(*live.environment) {}

  void compareDate() {
    const Value& date = *environment_.date;
    if (compatibility::isDate(date.text) && date.text != script_.date)
      add(date,
          {"compatibility_date", script_.date, date.text,
           concat("the live date is ", ticked(script_.date), ", and the config has ", ticked(date.text))});
  }

  void compareFlags() {
    std::set<std::string> flags;
    for (const Value& flag : environment_.flags->items)
      flags.insert(flag.text);
    if (environment_.flags->unknownPart() || flags == script_.flags)
      return;
    std::vector<std::string> clauses;
    if (const std::vector<std::string> extra = flagsOnlyIn(script_.flags, flags); !extra.empty())
      clauses.push_back(
          concat("only the live Worker has the ", extra.size() == 1 ? "flag " : "flags ", listed(extra)));
    if (const std::vector<std::string> extra = flagsOnlyIn(flags, script_.flags); !extra.empty())
      clauses.push_back(
          concat("only the config has the ", extra.size() == 1 ? "flag " : "flags ", listed(extra)));
    add(*environment_.flags, {"compatibility_flags", llvm::join(script_.flags, ","), llvm::join(flags, ","),
                              llvm::join(clauses, ", and ")});
  }

  void compareLogs() {
    const Value& setting = environment_.logsSetting();
    const auto state = [](bool isOn) { return isOn ? "on" : "off"; };
    if (!setting.is(Value::Type::Unknown) && setting.boolean != script_.keepsLogs)
      add(setting, {"observability", state(script_.keepsLogs), state(setting.boolean),
                    concat("logs are ", state(script_.keepsLogs), " in the live Worker, and ",
                           state(setting.boolean), " in the config")});
  }

  void compareMigrations() {
    const Value& migrations = *environment_.migrations;
    const std::vector<Value>& steps = migrations.items;
    // Other tools than Wrangler make up their own tags, and `exports` has none.
    if (steps.empty() || migrations.unknownPart() || config_.dialect == config::Dialect::Alchemy)
      return;
    const Value& last = steps.back()["tag"];
    const std::string& applied = script_.migrationTag;
    if (!last.is(Value::Type::String) || last.text == applied)
      return;
    const auto found =
        std::ranges::find_if(steps, [&](const Value& it) { return it["tag"].text == applied; });
    const size_t pending = applied.empty() ? steps.size() : steps.end() - found - 1;
    add(last, {"migrations", applied, last.text,
               concat("the applied migration is ", tickedOrNone(applied), ", ",
                      !applied.empty() && found == steps.end()
                          ? "which the config does not have"
                          : concat("so the next deploy applies ", counted(pending, "step", "steps"),
                                   ", up to ", ticked(last.text)))});
  }

private:
  void add(const Value& setting, Difference difference) {
    difference.at = config_.at(setting ? setting.span : environment_.table->span);
    live_.differences.push_back(std::move(difference));
  }

  LiveWorker& live_;
  const Script& script_;
  const config::WranglerConfig& config_;
  const config::Environment& environment_;
};

} // namespace

LiveWorker liveWorkerOf(const Snapshot& snapshot, const Worker& worker,
                        const config::Environment& environment) {
  LiveWorker live{&worker, &environment, snapshot.script(environment.workerName)};
  if (!live.script)
    return live;
  Comparison comparison(live, *live.script);
  if (!live.script->date.empty()) {
    comparison.compareDate();
    comparison.compareFlags();
    comparison.compareLogs();
  }
  if (!live.script->date.empty() || !live.script->migrationTag.empty())
    comparison.compareMigrations();
  return live;
}

std::vector<LiveWorker> liveWorkersOf(const Snapshot& snapshot, const Analysis& analysis) {
  std::vector<LiveWorker> workers;
  if (!snapshot.scripts)
    return workers;
  std::map<std::string, size_t> positions;
  for (const Worker* worker : analysis.workers())
    for (const config::Environment* environment : worker->environments) {
      LiveWorker live = liveWorkerOf(snapshot, *worker, *environment);
      if (environment->workerName.empty() || (!live.script && environment->classes.empty()))
        continue;
      const auto [position, isNew] = positions.try_emplace(environment->workerName, workers.size());
      if (isNew)
        workers.push_back(std::move(live));
      else if (live.differences.size() < workers[position->second].differences.size())
        workers[position->second] = std::move(live);
    }
  return workers;
}

} // namespace durable::usage
