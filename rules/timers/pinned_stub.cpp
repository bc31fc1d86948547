#include "checks/project/bindings.h"
#include "checks/project/saved_answers.h"
#include "checks/report/costs.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

using Kind = Atom::Kind;

/// A callback or an `RpcTarget` that crossed RPC and is kept with nothing to release it.
struct PinnedStub {
  const Step* kept;
  /// The call that returned the target. Null for a callback kept with `dup()`.
  const Step* call = nullptr;
  /// The other object's method that returns it.
  const EntryPoint* source = nullptr;
};
const Atom* findWithin(const Value& value, Kind kind) {
  const Atom* found = nullptr;
  forEachAtomWithin(value, [&](const Atom& atom) { found = atom.kind == kind ? &atom : found; });
  return found;
}

/// Disposing of the old one just before keeping a new one releases nothing for long.
bool isEverReleased(const DurableClass& type, const Step& kept) {
  return std::ranges::any_of(type.steps(Effect::Dispose), [&](const Step* dispose) {
    const bool isThis = dispose->value.has(Kind::Duplicate) || dispose->value.origins.mentions(*kept.place) ||
                        dispose->value.origins.sources.empty();
    const Search toIt{{Effect::Dispose}, [&](const Step& it) { return &it == dispose; }, anyStep};
    const Search keepsAgain{{Effect::Assign}, [&](const Step& it) { return it.at == kept.at; }};
    const auto lasts = [&](const Occurrence& way) {
      return !std::ranges::all_of(way.path, &Step::startsNow) || !reaches(stepsAfter(way.path), keepsAgain);
    };
    return isThis && (reaches(joined(type.steps(Effect::Timeout), type.steps(Effect::Interval)), toIt) ||
                      std::ranges::any_of(type.occurrences(*dispose, anyStep), lasts));
  });
}

bool returnsTarget(const EntryPoint& method) {
  return std::ranges::any_of(method.code->result.atoms(), [](const Atom& atom) {
    return atom.kind == Kind::Object && atom.object->type &&
           atom.object->type->otherPlatformBase == "RpcTarget";
  });
}

/// The call to another object whose result the assignment keeps as it is.
const Step* callKeptBy(const Step& assignment) {
  if (!assignment.value.origins.has(Source::Remote) || assignment.value.has(Kind::Object))
    return nullptr;
  const Step* call = nullptr;
  for (const Step* step : stepsBefore(assignment))
    call = step->reach().has(Effect::Remote) ? step : call;
  return call && call->has(Trait::ToObject) && !call->has(Trait::ResultUnused) ? call : nullptr;
}

/// The duplicates that fields keep, and the results of calls, which may or may not be stubs.
std::vector<PinnedStub> keptStubs(const DurableClass& type) {
  std::vector<PinnedStub> kept;
  // A collection that comes to hold the duplicate is not what retains it, so direct assignments go first.
  std::vector<const Step*> assignments = type.steps(Effect::Assign);
  std::ranges::stable_sort(assignments, {}, [](const Step* step) {
    return std::pair(!step->value.has(Kind::Duplicate), !step->value.origins.has(Source::Input));
  });
  std::set<const char*> duplicates;
  for (const Step* assignment : assignments) {
    const Atom* duplicate = findWithin(assignment->value, Kind::Duplicate);
    if (!assignment->keepsInField() || (duplicate && !duplicates.insert(duplicate->text.data()).second))
      continue;
    if (const Step* call = duplicate ? nullptr : callKeptBy(*assignment); duplicate || call)
      kept.push_back({assignment, call});
  }
  return kept;
}

/// It looks at other classes, so no other thread may be using them.
std::vector<PinnedStub> pinnedStubs(const Project& project, const DurableClass& type) {
  const auto kept = [&] { return type.cached<std::vector<PinnedStub>>("", [&] { return keptStubs(type); }); };
  if (!savedAnswer<bool>(project, type, "keeps stubs", [&] { return !kept().empty(); }))
    return {};
  std::vector<PinnedStub> found;
  for (PinnedStub pinned : kept()) {
    if (pinned.call) {
      const DurableClass* other = classBehind(project, type, pinned.call->target);
      pinned.source = other ? other->entry(pinned.call->name) : nullptr;
      if (!pinned.source || !returnsTarget(*pinned.source))
        continue;
    }
    if (!isEverReleased(type, *pinned.kept))
      found.push_back(pinned);
  }
  return found;
}

void checkPinnedStub(const Project& project, Context& context) {
  for (const auto& type : project.classes())
    for (const PinnedStub& pinned : pinnedStubs(project, *type)) {
      Story story;
      story.reaching(type->occurrence(*pinned.kept));
      if (pinned.call)
        story.at(*pinned.call, "calls another object").at(pinned.source->at, "which returns an `RpcTarget`");
      Finding finding{
          .at = pinned.kept->at,
          .message = concat("this ", pinned.call ? "`RpcTarget`" : "duplicated stub",
                            " is never disposed of, so neither ", ticked(type->name()),
                            " nor the object at its other end can hibernate"),
          .label = "keeps the RPC session open",
          .help = "scope it with `using`, or call `[Symbol.dispose]()` when the peer leaves or after a time "
                  "without use",
          .evidence = story,
          .cost = costFor(project, *type, Cost::resident()),
          .className = type->name(),
      };
      finding.cost->multipliers.emplace_back("the two ends of the session");
      context.report(std::move(finding));
    }
}

} // namespace

Rule pinnedStub() {
  return {.name = "pinned-stub",
          .summary = "A callback or RpcTarget is kept, so neither object can hibernate.",
          .checkProject = checkPinnedStub};
}

} // namespace durable::rules
