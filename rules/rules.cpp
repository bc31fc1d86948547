#include "rules/rules.h"

namespace durable::rules {

// clang-format off
#define DURABLE_RULES(X)       \
  X(awaitedJob)                \
  X(singleWaitUntil)           \
  X(missingWatchdog)           \
  X(unclearedInterval)         \
  X(oldCompatibilityDate)      \
  X(unconditionalWakeAppend)   \
  X(endlessAlarm)              \
  X(flatRetry)                 \
  X(eagerBackoffReset)         \
  X(deployResetsBackoff)       \
  X(wakeCycle)                 \
  X(startupAlarm)              \
  X(unboundedPopulation)       \
  X(unboundedWatchdog)         \
  X(strayTimeout)              \
  X(blockedHibernation)        \
  X(neverSettlingPromise)      \
  X(slowOperation)             \
  X(pinnedStub)                \
  X(unpersistedJob)            \
  X(stuckBusyFlag)             \
  X(missingTimeout)            \
  X(unsafeReplay)              \
  X(keepAliveDisabled)         \
  X(invalidConfig)             \
  X(logsDisabled)              \
  X(missingEnvBinding)         \
  X(sqlOnKvClass)              \
  X(unexportedClass)           \
  X(alarmWithoutHandler)       \
  X(overriddenAlarm)           \
  X(alarmInThePast)            \
  X(orphanedAlarm)             \
  X(slowStartupGate)           \
  X(cachedStub)                \
  X(stateLostOnWake)           \
  X(displacedAlarm)            \
  X(brokenAlarmChain)          \
  X(neverArmedAlarm)           \
  X(earlyDequeue)              \
  X(raceAcrossAwait)           \
  X(memoryOnlyState)           \
  X(sharedModuleState)         \
  X(nonHibernatingSocket)      \
  X(workerWaitUntil)           \
  X(deadSocketListener)        \
  X(invalidSchedule)           \
  X(invalidSql)                \
  X(misreadCursor)             \
  X(tooManyBindings)           \
  X(unindexedScan)             \
  X(unboundedRead)             \
  X(growingValue)              \
  X(writeAmplification)        \
  X(unboundedGrowth)           \
  X(invalidMigration)          \
  X(destructiveMigration)      \
  X(editedMigration)           \
  X(changedObjectName)         \
  X(unmigratedSchema)          \
  X(strandedState)             \
  X(costRegression)            \
  X(notAnalyzed)               \
  X(unexplainedSuppression)    \
  X(unusedSuppression)
// clang-format on

#define DURABLE_DECLARE(name) Rule name();
DURABLE_RULES(DURABLE_DECLARE)

RuleList all() {
#define DURABLE_MAKE(name) name(),
  static const std::vector<Rule> rules{DURABLE_RULES(DURABLE_MAKE)};
  static const std::vector<const Rule*> list = [] {
    std::vector<const Rule*> pointers;
    pointers.reserve(rules.size());
    for (const Rule& rule : rules)
      pointers.push_back(&rule);
    return pointers;
  }();
  return list;
}

std::string_view pageOf(const Rule& rule) {
  static const std::map<std::string_view, std::string_view> pages{
#include "pages.inc"
  };
  return pages.at(rule.name);
}

} // namespace durable::rules
