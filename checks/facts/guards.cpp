#include "checks/facts/guards.h"

#include "checks/platform/vocabulary.h"
#include "parsers/text.h"

namespace durable {
namespace {

using Kind = Atom::Kind;

/// Something sets it back to nothing while the object lives on.
bool isEverRemoved(const DurableClass& type, const Place& place) {
  const auto removes = [&](const Step* step) {
    const bool empties = step->is(Effect::Delete) || (!step->value.open && step->value.has(Kind::Nothing));
    return empties && step->place && step->place->overlaps(place) &&
           !step->owner->effects.has(Effect::Wipe) &&
           std::ranges::any_of(type.occurrences(*step),
                               [](const Occurrence& it) { return it.entry->role != Role::StartUp; });
  };
  return std::ranges::any_of(std::array{Effect::Delete, Effect::Write, Effect::Assign},
                             [&](Effect effect) { return std::ranges::any_of(type.steps(effect), removes); });
}

bool testsLifeStage(const DurableClass& type, const Comparison& test) {
  const Origins origins = test.left.origins;
  const bool testsPresence = test.operation.empty() || (test.operation == "==" && test.right.isNothing());
  return testsPresence && !origins.places().empty() &&
         !origins.hasAny({Source::Counted, Source::Sockets, Source::Remote}) &&
         std::ranges::all_of(origins.places(), [&](const Place* place) {
           return vocabulary::namesLifeStage(place->name()) && !isEverRemoved(type, *place);
         });
}

/// A flag, a count or a list that a `catch` has left for later.
bool testsNoteOfFailure(const Guard& guard, const Comparison& test, bool holds) {
  if (test.operation == "<" || test.left.origins.has(Source::Counted))
    return holds && guard.condition.origins.has(Source::Failure) &&
           (test.operation.empty() || test.left.greatest() == 0.0) &&
           vocabulary::meansFailure(guard.at.text(), true);
  return test.operation.empty() && std::ranges::any_of(test.left.atoms(), [&](const Atom& atom) {
           return atom.kind == Kind::Boolean && atom.flag && (atom.number != 0) == holds;
         });
}

} // namespace

bool mayEndChain(const DurableClass& type, const Guard& guard) {
  if (guard.condition.count == 0)
    return guard.holds && guard.condition.open;
  return guard.anyTest([&](const Comparison& test, bool) {
    const Sources sources = test.left.origins.sources | test.right.origins.sources;
    const bool testsAlarm = sources.has(Source::PendingAlarm);
    const bool testsPlatform = test.left.count > 0 && test.left.first->isPlatform() && !test.left.open;
    return !testsAlarm && !testsPlatform && !testsLifeStage(type, test);
  });
}

bool isFailureGuard(const Guard& guard) {
  constexpr double firstErrorStatus = 300;
  constexpr double okStatus = 200;
  if (guard.isCatch())
    return true;
  if (guard.form == Guard::Form::PossibleExit)
    return false;
  return guard.anyTest([&](const Comparison& test, bool holds) {
    if (testsNoteOfFailure(guard, test, holds))
      return true;
    if (guard.condition.origins.has(Source::Counted))
      return false;
    if (!test.left.origins.hasAny({Source::Remote, Source::Failure}) &&
        !test.right.origins.has(Source::Remote))
      return false;
    // Getting past `if (!run || failed) return` means that neither held.
    if (test.operation.empty())
      return (!holds || guard.holds || guard.condition.count == 1) &&
             vocabulary::meansFailure(guard.at.text(), holds);
    if (test.operation == "==" && !test.right.string().empty())
      return holds && vocabulary::meansFailure(test.right.string(), true);
    if (!containsName(guard.at.text(), "status"))
      return false;
    if (test.operation == "==")
      return test.right.least() && holds == (*test.right.least() >= firstErrorStatus) &&
             *test.right.least() >= okStatus;
    return (holds ? test.left : test.right).least().value_or(0) >= firstErrorStatus - 1;
  });
}

bool comparesAmount(const DurableClass& type, const Guard& guard, Sources sources) {
  return guard.anyTest([&](const Comparison& test, bool) {
    const Sources behind = type.sourcesBehind(test.left.origins) | type.sourcesBehind(test.right.origins);
    const bool isLength = test.left.origins.has(Source::Counted) || test.right.origins.has(Source::Counted);
    const bool counts = behind.has(Source::Incremented);
    return (test.operation.starts_with('<') || (counts && test.operation == "==")) && (!isLength || counts) &&
           behind.hasAny(sources);
  });
}

} // namespace durable
