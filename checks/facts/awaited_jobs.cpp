#include "checks/facts/awaited_jobs.h"

#include "checks/facts/cells.h"
#include "checks/facts/hand_off_signs.h"
#include "checks/platform/vocabulary.h"

namespace durable {
namespace {

const EntryPoint* statusReportOf(const DurableClass& type, const EntryPoint& handOff, const Place& record) {
  const auto isOtherWait = [](const Step& it) { return !it.has(Trait::Selects); };
  for (const EntryPoint& entry : type.entries())
    if (&entry != &handOff && (entry.role == Role::Rpc || entry.role == Role::Request) &&
        !entry.alsoCalledInside && isMadeFrom(entry.code->result, wholeOf(record)) &&
        !reaches(stepsOf(*entry.code), {waits, isOtherWait, anyStep}))
      return &entry;
  return nullptr;
}

class AwaitedJobFinder {
public:
  AwaitedJobFinder(const DurableClass& type, const Jobs& jobs) : type_(type), jobs_(jobs) {}

  void search(const EntryPoint& entry, const Activation& code, const Path& calls) {
    const Job ownLoop = jobs_.loopIn(code);
    for (const Step* step : code.steps) {
      if (!isOnMainPath(*step) || !(step->callee || step == ownLoop.repeated))
        continue;
      const Occurrence wait{&entry, joined(calls, {step})};
      Job job = step == ownLoop.repeated ? ownLoop : jobs_.startedBy(std::array{step});
      if (!jobs_.isCertainlyLong(job))
        job = namedJob(wait, std::array{step});
      const bool passesAnswerOn = step->callee && step->timing == Timing::Returned &&
                                  !code.result.isNothing() && !step->callee->result.isNothing();
      const bool resultUnused = step->has(Trait::ResultUnused) ||
                                (step->timing == Timing::Returned && step->callee && !passesAnswerOn);
      if (job && (resultUnused || step == ownLoop.repeated) && judge(wait, job))
        return;
      if (step->callee && !resultUnused &&
          (entry.role == Role::Request || vocabulary::namesHandOff(entry.name) ||
           step->reach().hasAny(waits)) &&
          step->timing != Timing::Inline && seen_.insert({&entry, step->callee}).second)
        search(entry, *step->callee, wait.path);
    }
  }

  std::vector<AwaitedJob> found;

private:
  bool judge(const Occurrence& wait, const Job& job) {
    const std::vector<const Step*> answers = answersAfter(wait.path);
    if (answerWith(answers, {Source::Remote, Source::Stream}) || isShared(wait.path) ||
        (job.form == Job::Form::Named && !job.path.back()->callee->function->isAsync))
      return false;
    AwaitedJob awaited{{wait, joined({&wait.step()}, stepsAfter(wait.step())), wait.step().consumer, job}};
    HandOff& handOff = awaited.handOff;
    handOff.named = isNamed(wait);
    handOff.acknowledgement = answerWith(answers, {Source::AcknowledgingWord});
    // "Started" may be the outcome of a few calls. Said of a stored job that loops, it is an acknowledgement.
    if (!handOff.acknowledgement && job.form > Job::Form::Steps &&
        recordOf(wait.path, std::array{&wait.step()}, job).isStatus)
      handOff.acknowledgement = answerWith(answers, {Source::StartWord});
    if (!handOff) {
      // An answer that is read back after the job is its result by another road.
      if (answerWith(answers, {Source::Stored, Source::Field}))
        return false;
      // If more work follows, or only some outcome leads here, this is a step on the way and not the job.
      const auto dependsOnOutcome = [](const Guard& guard) {
        return guard.form == Guard::Form::Enclosing &&
               guard.condition.origins.hasAny({Source::Remote, Source::PendingAlarm});
      };
      const auto isMoreWork = [](const Step& it) { return it.access() != Effect::Write; };
      if (findGuard(wait.path, dependsOnOutcome) ||
          reaches(stepsAfter(wait.path), {waits, isMoreWork, startsNormally}))
        return false;
      handOff = recordOf(wait.path, awaited.steps, job);
      if (handOff.isStatus && handOff.record->access() == Effect::Write && !wait.entry->alsoCalledInside)
        awaited.statusReport = statusReportOf(type_, *wait.entry, handOff.cell);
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

} // namespace

std::vector<AwaitedJob> awaitedJobs(const DurableClass& type, JobLimits limits) {
  AwaitedJobFinder finder(type, Jobs::of(type, limits));
  for (const EntryPoint& entry : type.entries())
    if (entry.role == Role::Request || entry.role == Role::Rpc || entry.isRoute())
      finder.search(entry, *entry.code, {});
  // A method that waits for another hand-off is cured along with that one.
  std::set<const ir::Function*> handOffs;
  for (const AwaitedJob& it : finder.found)
    handOffs.insert(it.start.entry->code->function);
  std::erase_if(finder.found, [&](const AwaitedJob& it) {
    const Activation* waitedFor = it.start.step().callee;
    return waitedFor && waitedFor != it.start.entry->code && !it.handOff.named &&
           handOffs.contains(waitedFor->function);
  });
  return std::move(finder.found);
}

} // namespace durable
