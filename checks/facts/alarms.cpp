#include "checks/facts/alarms.h"

#include "checks/facts/hosting.h"
#include "checks/facts/paths.h"
#include "checks/platform/compatibility.h"
#include "checks/platform/prices.h"
#include "parsers/text.h"

namespace durable {
namespace {

using Kind = Atom::Kind;

/// The most that a number can be, whatever the rest of it is.
std::optional<double> ceilingOf(const Value& value) {
  const Term* term = value.term;
  if (term && term->kind == Term::Kind::Arithmetic && term->text == "min")
    for (const Value& limit : {term->left, term->right})
      if (limit.constant() && limit.has(Kind::Number))
        return limit.least();
  return std::nullopt;
}

/// `deadline - Date.now()`, with or without a floor under it, is a duration however long.
bool isTimeLeft(const Value& value) {
  const Term* term = value.term;
  if (!term || term->kind != Term::Kind::Arithmetic)
    return false;
  if (term->text == "max")
    return (term->left.constant() && term->left.least() && isTimeLeft(term->right)) ||
           (term->right.constant() && term->right.least() && isTimeLeft(term->left));
  return term->text == "-" && term->right.constant() && term->right.least(Kind::Time) == 0.0 &&
         (!term->left.origins.has(Source::Clock) ||
          (term->left.constant() && term->left.least(Kind::Time) > 0.0));
}

} // namespace

std::string Delay::describe() const {
  if (isStoredDeadline)
    return "a stored deadline";
  if (!shortest)
    return grows ? "a growing delay" : "an unknown delay";
  if (*shortest != *longest)
    return concat(describeDuration(*shortest), " to ", describeDuration(*longest));
  return concat(describeDuration(std::max(0.0, *shortest)), grows ? " and growing" : "");
}

bool wakes(const DurableClass& type, const Step& arm, const EntryPoint& handler) {
  // A framework that owns the alarm sets it anew once it has run its hooks.
  const Framework* framework = type.type().framework;
  const bool isReplaced =
      framework && framework->ownsAlarm && !arm.has(Trait::Scheduled) && handler.name != "alarm";
  return arm.is(Effect::Arm) && !arm.has(Trait::Recurring) && !isReplaced &&
         std::ranges::count(type.wokenBy(arm), &handler) > 0;
}

const Step* armBeside(const DurableClass& type, const Step& write) {
  for (const Occurrence& way : write.is(Effect::Write) ? type.occurrences(write) : std::vector<Occurrence>())
    if (way.entry->isAskedFor())
      if (const Path arm = findFirst(stepsAround(way.path), {{Effect::Arm}, anyStep, anyStep}); !arm.empty())
        return arm.back();
  return nullptr;
}

bool asksAbout(const Path& path, const Place& cell) {
  return findGuard(path, [&](const Guard& it) { return it.condition.origins.mentions(cell); });
}

bool asksAbout(const Path& path, Source source) {
  return findGuard(path, [&](const Guard& it) { return it.condition.origins.has(source); });
}

Delay delayUntil(const DurableClass& type, const Value& time) {
  const Sources sources = type.sourcesBehind(time.origins);
  return {time.least(Kind::Time), time.greatest(Kind::Time),
          sources.has(Source::Incremented) ||
              std::ranges::any_of(time.origins.places(),
                                  [&](const Place* it) {
                                    return time.has(Kind::Time) &&
                                           std::ranges::count(Cells::of(type).changesOf(*it),
                                                              Change::Kind::Increment, &Change::kind) > 0;
                                  }),
          sources.hasAny({Source::Stored, Source::Field, Source::Unresolved}) && !time.has(Kind::Time)};
}

Delay delayOf(const DurableClass& type, const Step& arm) {
  Delay delay = delayUntil(type, arm.value);
  // A scheduler also takes a number of seconds.
  delay.isStoredDeadline &= !arm.has(Trait::Scheduled) || arm.value.origins.has(Source::Clock);
  return delay;
}

bool isInThePast(const Step& arm) {
  // `setAlarm(1)` is a way to say "at once". The upper limit is the year 1973.
  constexpr double shortestDuration = 10;
  constexpr double longestDuration = 1e11;
  const Value& time = arm.value;
  const bool isAllInView = !time.open || time.has(Kind::EpochSeconds) ||
                           ceilingOf(time).value_or(longestDuration) < longestDuration ||
                           time.origins.sources == Sources{Source::Config};
  if (arm.has(Trait::Scheduled))
    return false;
  return isTimeLeft(time) ||
         (isAllInView && time.count > 0 && std::ranges::all_of(time.atoms(), [&](const Atom& atom) {
            return atom.kind == Kind::EpochSeconds ||
                   (atom.kind == Kind::Number && atom.number >= shortestDuration &&
                    atom.number < longestDuration);
          }));
}

std::vector<const Step*> rawArms(const DurableClass& type) {
  std::vector<const Step*> arms = type.steps(Effect::Arm);
  std::erase_if(arms, [](const Step* arm) { return arm->has(Trait::Scheduled); });
  return arms;
}

std::vector<const Step*> displacingArms(const DurableClass& type) {
  const Framework* framework = type.type().framework;
  return framework && framework->ownsAlarm ? rawArms(type) : std::vector<const Step*>();
}

bool wakesEvery(const DurableClass& type, double periodMs) {
  return std::ranges::any_of(type.entries(), [&](const EntryPoint& handler) {
    const auto isSoon = [&](const Step& arm) {
      return wakes(type, arm, handler) && delayOf(type, arm).longest.value_or(periodMs) < periodMs;
    };
    return handler.isWake() && Paths(type, Scenario::Idle, {{Effect::Arm}, isSoon}).must(*handler.code);
  });
}

bool wipeDeletesAlarm(const DurableClass& type) {
  return std::ranges::all_of(type.hostings, [](const Hosting* it) {
    return compatibility::deleteAllDeletesAlarm(*it->environment);
  });
}

const std::vector<ReArm>& reArmsOf(const DurableClass& type, const EntryPoint& handler) {
  return type.cached<std::vector<ReArm>>(std::to_string(&handler - type.entries().data()), [&] {
    // A helper that arms is reached both on success and on failure, so each is searched for apart.
    std::vector<ReArm> found;
    const Search reArms{{Effect::Arm}, [&](const Step& step) { return wakes(type, step, handler); }};
    for (Path& path : findAll(stepsOf(*handler.code), Paths::in(type, Scenario::Succeeding).within(reArms)))
      found.push_back({{&handler, std::move(path)}});
    const auto turnsOff = [&](const Step& step) {
      return step.reach().has(Effect::Arm) && followsFailure(type, step);
    };
    for (const Path& failure : findAll(stepsOf(*handler.code), {{Effect::Call, Effect::Arm}, turnsOff}))
      if (std::none_of(failure.begin(), failure.end() - 1, [&](const Step* step) { return turnsOff(*step); }))
        for (const Path& rest : findAll(std::array{failure.back()}, reArms))
          found.push_back(
              {{&handler, joined({failure.begin(), failure.end() - 1}, rest)}, failureOn(type, failure)});
    return found;
  });
}

} // namespace durable
