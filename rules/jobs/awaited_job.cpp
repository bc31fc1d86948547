#include "checks/facts/hand_off_signs.h"
#include "checks/fixes/fixes.h"
#include "checks/platform/vocabulary.h"
#include "checks/project/callers.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

/// A hand-off that waits for its job and does not use the result.
struct AwaitedJob {
  Occurrence wait;
  Job job;
  HandOff handOff;
  /// The entry point that reports the job's status, if that is what shows the hand-off.
  const EntryPoint* statusReport = nullptr;
};

/// A much-used helper is traced once for callbacks that look alike, so a path through it may come out in
/// the callback of another caller.
bool entersForeignCallback(const Path& path) {
  return std::ranges::any_of(path, [&](const Step* step) {
    const ir::Function* maker = step->owner->function->outer;
    while (maker && maker->outer)
      maker = maker->outer;
    return maker && maker->isAsync && !passesThrough(path, *maker) &&
           path[0]->owner->function->outer == nullptr;
  });
}

const EntryPoint* statusReportOf(const DurableClass& type, const EntryPoint& handOff, const Place& record) {
  for (const EntryPoint& entry : type.entries()) {
    const Value& result = entry.code->result;
    const auto isRecord = [&](const Place* place) {
      return place->source == record.source && place->key == record.key;
    };
    bool tellsRecord = std::ranges::any_of(result.origins.places(), isRecord);
    for (const Atom& atom : result.atoms())
      tellsRecord |=
          atom.kind == Atom::Kind::Object && std::ranges::any_of(atom.object->contents.places(), isRecord);
    if (&entry != &handOff && (entry.role == Role::Rpc || entry.role == Role::Request) &&
        !entry.alsoCalledInside && tellsRecord && !entry.code->effects.hasAny(waits))
      return &entry;
  }
  return nullptr;
}

class AwaitedJobFinder {
public:
  AwaitedJobFinder(const DurableClass& type, const Jobs& jobs) : type_(type), jobs_(jobs) {}

  void search(const EntryPoint& entry, const Activation& code, const Path& calls) {
    constexpr size_t deepestRoute = 3;
    const Job ownLoop = jobs_.loopIn(code);
    for (const Step* step : code.steps) {
      if (!step->isWaitedFor() || step->isInCatch() || !(step->callee || step == ownLoop.repeated))
        continue;
      const Occurrence wait{&entry, joined(calls, {step})};
      Job job = step == ownLoop.repeated ? ownLoop : jobs_.startedBy(std::array{step});
      const bool isLong = static_cast<bool>(job);
      if (!jobs_.isCertainlyLong(job))
        job = {};
      if (!job && vocabulary::namesRunner(step->name))
        job = namedJob(wait, std::array{step});
      const bool passesAnswerOn = step->callee && step->timing == Timing::Returned &&
                                  !code.result.isNothing() && !step->callee->result.isNothing();
      const bool resultUnused = step->has(Trait::ResultUnused) ||
                                (step->timing == Timing::Returned && step->callee && !passesAnswerOn);
      if (job && (resultUnused || step == ownLoop.repeated) && judge(wait, job))
        return;
      if (step->callee && !resultUnused && calls.size() < deepestRoute &&
          (isLong || entry.role == Role::Request) && step->timing != Timing::Inline &&
          seen_.insert({&entry, step->callee}).second)
        search(entry, *step->callee, wait.path);
    }
  }

  std::vector<AwaitedJob> found;

private:
  bool judge(const Occurrence& wait, const Job& job) {
    const std::vector<const Step*> answers = answersAfter(wait.path);
    const bool answersWithResult = answerWith(answers, [](Sources sources) {
      return sources.hasAny({Source::Remote, Source::Stream});
    });
    if (answersWithResult || entersForeignCallback(joined(wait.path, job.path)) ||
        (job.form == Job::Form::Named && !wait.step().callee->function->isAsync))
      return false;
    AwaitedJob awaited{wait, job};
    HandOff& handOff = awaited.handOff;
    handOff.named = isNamed(wait, vocabulary::namesHandOff);
    handOff.acknowledgement =
        answerWith(answers, [](Sources sources) { return sources.has(Source::AcknowledgingWord); });
    // "Started" may be the outcome of a few calls. Said of a stored job that loops, it is an acknowledgement.
    for (const Step* answer : job.form > Job::Form::Steps ? answers : std::vector<const Step*>())
      if (!handOff.acknowledgement && sourcesOf(answer->value).has(Source::BusyWord) &&
          containsName(answer->at.text(), "started") && recordOf(wait.path, std::array{&wait.step()}, job))
        handOff.acknowledgement = answer;
    if (!handOff.named && !handOff.acknowledgement) {
      // An answer that is read back after the job is its result by another road.
      if (answerWith(answers, [](Sources sources) {
            return sources.hasAny({Source::Stored, Source::Field});
          }))
        return false;
      // If more work follows, or only some outcome leads here, this is a step on the way and not the job.
      const auto dependsOnOutcome = [](const Guard& guard) {
        return guard.form == Guard::Form::Enclosing &&
               guard.condition.origins.hasAny({Source::Remote, Source::PendingAlarm});
      };
      if (findGuard(wait.path, dependsOnOutcome) ||
          !findFirst(stepsAfter(wait.path),
                     {waits, anyStep, [](const Step& step) { return step.startsNow() && !step.isInCatch(); }})
               .empty())
        return false;
      handOff.record = recordOf(wait.path, std::array{&wait.step()}, job);
      if (!handOff.record || !handOff.record->is(Effect::Write) || !marksBusy(*handOff.record) ||
          wait.entry->alsoCalledInside)
        return false;
      awaited.statusReport = statusReportOf(type_, *wait.entry, *handOff.record->place);
      if (!awaited.statusReport)
        return false;
    }
    found.push_back(std::move(awaited));
    return true;
  }

  const DurableClass& type_;
  const Jobs& jobs_;
  std::set<std::pair<const EntryPoint*, const Activation*>> seen_;
};

std::vector<AwaitedJob> awaitedJobs(const DurableClass& type, JobLimits limits) {
  AwaitedJobFinder finder(type, Jobs::of(type, limits));
  for (const EntryPoint& entry : type.entries())
    if (entry.role == Role::Request || entry.role == Role::Rpc ||
        (entry.role == Role::Handler && isOneOf(entry.name, {"post", "put"})))
      finder.search(entry, *entry.code, {});
  return std::move(finder.found);
}

void checkAwaitedJob(const DurableClass& type, Context& context) {
  for (const auto& [wait, job, handOff, statusReport] : awaitedJobs(type, context.jobLimits())) {
    if (isDetachedByCaller(context.project(), type, *wait.entry))
      continue;
    Story story;
    story.reaching(wait).showing(job).showing(handOff);
    if (statusReport)
      story.at(statusReport->at, "callers can read the job's status here, so they need not wait for it");
    context.report({
        .at = wait.step().consumer,
        .message = concat(describe(*wait.entry),
                          " holds its caller until the whole job is done, and then does not use the result"),
        .label = "the caller waits here",
        .help = "store the job, set an alarm to watch it, hand it to `ctx.waitUntil` and answer at once; or "
                "run it in `alarm()`",
        .evidence = story,
        .fixes = fixes::detachJob(type, wait),
    });
  }
}

} // namespace

Rule awaitedJob() {
  return {.name = "awaited-job",
          .summary = "A hand-off waits for its job before it answers.",
          .thresholds = jobThresholds(),
          .checkClass = checkAwaitedJob};
}

} // namespace durable::rules
