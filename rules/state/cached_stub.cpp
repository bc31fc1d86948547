#include "checks/facts/paths.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

using Kind = Atom::Kind;

/// The stub through which the call reaches another object, if it does.
const Atom* stubOf(const Step& call) {
  return call.has(Trait::ToObject) ? call.value.find(Kind::Stub) : nullptr;
}

/// The stub that the value is or holds, or that a function in it calls from a variable around it.
const Atom* stubIn(const DurableClass& type, const Value& value) {
  const Atom* found = nullptr;
  forEachAtomWithin(value, [&](const Atom& atom) {
    if (atom.kind == Kind::Stub && atom.member.empty())
      found = &atom;
    if (atom.kind != Kind::Closure)
      return;
    for (const Step* call : type.steps(Effect::Remote)) {
      const Atom* stub = stubOf(*call);
      const Frame& around = *atom.closure->scope;
      if (stub && call->owner->function == atom.closure->function && around.function &&
          stub->step->owner->function == around.function)
        found = stub;
    }
  });
  return found;
}

/// It is in a retry loop that goes round again after it has thrown.
bool isTriedAgain(const DurableClass& type, const Step& call) {
  return call.loop && call.loop->bound != 0.0 && onlyRetries(type, *call.loop) &&
         Paths::in(type, Scenario::Rejecting).goesRound(*call.loop);
}

/// Something drops or remakes the field other than to fill it for the first time.
bool isEverReplaced(const DurableClass& type, const Step& kept) {
  return std::ranges::any_of(type.steps(Effect::Assign), [&](const Step* other) {
    // Each session is made anew, which replaces nothing in the ones that are open.
    if (!other->place || !other->place->sharesKeyWith(*kept.place) ||
        (kept.has(Trait::OnSession) && other->at == kept.at))
      return false;
    return std::ranges::any_of(type.occurrences(*other, anyStep), [&](const Occurrence& way) {
      const bool onlyIfEmpty = findGuard(
          way.path, [&](const Guard& guard) { return guard.condition.origins.mentions(*kept.place); });
      // To take one of many out when it is no longer wanted mends none that has broken.
      const bool isOnlyLetGo = kept.has(Trait::Mutates) && other->has(Trait::Mutates) &&
                               other->at != kept.at && other->value.isNothing() && !failureOn(type, way.path);
      return way.entry->role != Role::StartUp && !isOnlyLetGo && (other->at != kept.at || !onlyIfEmpty);
    });
  });
}

/// `kept` is the assignment that puts the stub in a field, or null if it is made outside a retry loop.
void reportStub(const DurableClass& type, const Step& made, const Step* kept, const Step* use,
                Context& context) {
  Story story;
  story.reaching(type.occurrence(made)).at(made, "makes the stub");
  if (use)
    story.at(*use, kept ? "every later call uses the same stub" : "every attempt uses the same stub");
  context.report({
      .at = kept ? kept->at : made.at,
      .message = concat("this stub stays broken once the object that it calls has reset, so ",
                        kept ? "one error fails every later call through this field"
                             : "the retries of this call fail too"),
      .label = kept ? "kept, and never replaced" : "made once, outside the retry loop",
      .help = kept ? "keep the namespace or the id, and make a stub for each call; that costs no request"
                   : "make the stub inside the loop",
      .evidence = story,
  });
}

void checkCachedStub(const DurableClass& type, Context& context) {
  const std::vector<const Step*>& calls = type.steps(Effect::Remote);
  for (const Step* assignment : type.steps(Effect::Assign)) {
    const Atom* stub = stubIn(type, assignment->value);
    const bool isInSession = assignment->has(Trait::OnSession);
    if (!stub || !(isInSession || assignment->keepsInField()) || isEverReplaced(type, *assignment))
      continue;
    std::map<Location, const Step*> uses;
    for (const Step* call : calls)
      if (stubOf(*call) && stubOf(*call)->step->at == stub->step->at)
        uses.emplace(call->at, call);
    // A session's target with a single use stands for one call, and is asked for anew.
    if (!isInSession || uses.size() > 1)
      reportStub(type, *stub->step, assignment, uses.empty() ? nullptr : uses.begin()->second, context);
  }
  for (const Step* call : calls) {
    const Atom* stub = stubOf(*call);
    if (!stub || call->value.unstable)
      continue;
    // The loop may be in a retry helper that calls back, so each call below the stub's maker is looked at.
    const Path path =
        call->owner == stub->step->owner
            ? Path{call}
            : findFirst(stepsAfter(*stub->step),
                        {{Effect::Remote}, [&](const Step& step) { return &step == call; }, isWaitedFor});
    const auto retries = [&](const Step* it) {
      return isTriedAgain(type, *it) && !stub->step->isIn(*it->loop);
    };
    if (std::ranges::any_of(path, retries))
      reportStub(type, *stub->step, nullptr, call, context);
  }
}

} // namespace

Rule cachedStub() {
  return {.name = "cached-stub",
          .summary = "A stub is kept, and stays broken after its object resets.",
          .checkClass = checkCachedStub,
          .checkHandlers = checkCachedStub};
}

} // namespace durable::rules
