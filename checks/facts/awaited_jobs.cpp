#include "checks/facts/awaited_jobs.h"

#include "checks/facts/hand_off_signs.h"
#include "checks/platform/vocabulary.h"

namespace durable {
namespace {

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
    const Job ownLoop = jobs_.loopIn(code);
    for (const Step* step : code.steps) {
      if (!step->isWaitedFor() || step->isInCatch() || !(step->callee || step == ownLoop.repeated))
        continue;
      const Occurrence wait{&entry, joined(calls, {step})};
      Job job = step == ownLoop.repeated ? ownLoop : jobs_.startedBy(std::array{step});
      const bool isLong = static_cast<bool>(job);
      if (!jobs_.isCertainlyLong(job))
        job = {};
      if (!job && step->callee && (step->callee->name().empty() || vocabulary::namesRunner(step->name)))
        job = namedJob(wait, std::array{step});
      const bool passesAnswerOn = step->callee && step->timing == Timing::Returned &&
                                  !code.result.isNothing() && !step->callee->result.isNothing();
      const bool resultUnused = step->has(Trait::ResultUnused) ||
                                (step->timing == Timing::Returned && step->callee && !passesAnswerOn);
      if (job && (resultUnused || step == ownLoop.repeated) && judge(wait, job))
        return;
      if (step->callee && !resultUnused &&
          (isLong || entry.role == Role::Request || vocabulary::namesHandOff(entry.name) ||
           step->reach().hasAny(waits)) &&
          step->timing != Timing::Inline && seen_.insert({&entry, step->callee}).second)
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
    if (answersWithResult || isShared(wait.path) ||
        (job.form == Job::Form::Named && !job.path.back()->callee->function->isAsync))
      return false;
    AwaitedJob awaited{wait, job};
    HandOff& handOff = awaited.handOff;
    handOff.named = isNamed(wait, vocabulary::namesHandOff);
    handOff.acknowledgement =
        answerWith(answers, [](Sources sources) { return sources.has(Source::AcknowledgingWord); });
    // "Started" may be the outcome of a few calls. Said of a stored job that loops, it is an acknowledgement.
    if (!handOff.acknowledgement && job.form > Job::Form::Steps &&
        recordOf(wait.path, std::array{&wait.step()}, job).isStatus)
      handOff.acknowledgement =
          answerWith(answers, [](Sources sources) { return sources.has(Source::StartWord); });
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
          reaches(stepsAfter(wait.path),
                  {waits, anyStep, [](const Step& step) { return step.startsNow() && !step.isInCatch(); }}))
        return false;
      const JobRecord record = recordOf(
          wait.path,
          job.repeated == &wait.step() ? joined({&wait.step()}, stepsAfter(wait.step())) : Path{&wait.step()},
          job);
      if (!record.isStatus || !record.write->is(Effect::Write) || wait.entry->alsoCalledInside)
        return false;
      handOff.record = record.write;
      handOff.cell = record.cell;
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

} // namespace

std::vector<AwaitedJob> awaitedJobs(const DurableClass& type, JobLimits limits) {
  AwaitedJobFinder finder(type, Jobs::of(type, limits));
  for (const EntryPoint& entry : type.entries())
    if (entry.role == Role::Request || entry.role == Role::Rpc || entry.isRoute())
      finder.search(entry, *entry.code, {});
  // A method that waits for another hand-off is cured along with that one.
  std::set<const ir::Function*> handOffs;
  for (const AwaitedJob& it : finder.found)
    handOffs.insert(it.wait.entry->code->function);
  std::erase_if(finder.found, [&](const AwaitedJob& it) {
    const Activation* waitedFor = it.wait.step().callee;
    return waitedFor && waitedFor != it.wait.entry->code && !it.handOff.named &&
           handOffs.contains(waitedFor->function);
  });
  return std::move(finder.found);
}

} // namespace durable
