#include "checks/facts/hand_offs.h"

#include "checks/facts/hand_off_signs.h"
#include "checks/facts/paths.h"
#include "checks/facts/timers.h"
#include "checks/platform/vocabulary.h"
#include "parsers/text.h"

#include <llvm/ADT/MapVector.h>

namespace durable {
namespace {

/// The steps before and after a path that its entry point waits for.
std::vector<const Step*> waitedAround(const Path& path) {
  std::vector<const Step*> steps = stepsAround(path);
  std::erase_if(steps, [](const Step* step) { return !isOnMainPath(*step); });
  return steps;
}

bool doesNothingElse(const Detachment& detachment, const std::vector<const Step*>& answers) {
  // To send out what is stored already is to tell others of it.
  const auto isStored = [](const Value& it) { return sourcesOf(it).has(Source::Stored); };
  if (detachment.job.form == Job::Form::EachLoop &&
      std::ranges::any_of(detachment.job.path, [&](const Step* it) {
        return it->callee && !it->loop && std::ranges::any_of(it->arguments, isStored);
      }))
    return false;
  return !reaches(waitedAround(detachment.start.path),
                  {durableWrites | Effects{Effect::Remote, Effect::Assign, Effect::Arm}}) &&
         !answerWith(answers, {Source::Stored, Source::Field, Source::Remote});
}

/// Work that is detached in the course of a job that the caller waits for is a side effect of that job.
bool isInsideAwaitedJob(const Path& path, const Jobs& jobs) {
  return std::ranges::any_of(stepsAfter(path), [&](const Step* step) {
    return isOnMainPath(*step) && jobs.startedBy(std::array{step}).form > Job::Form::Steps;
  });
}

/// An acknowledgement is of one job. It is not of each of the many things that an event sets off, nor of what
/// a helper sets off once its own remote work is done.
bool isAside(const Path& path, const Step& acknowledgement, const Jobs& jobs) {
  constexpr size_t manyJobs = 3;
  const auto level = std::ranges::find(path, acknowledgement.owner, &Step::owner);
  std::set<const ir::Function*> started;
  for (const Step* step : stepsBefore(acknowledgement))
    if (step->callee && step->isDetached() && jobs.startedBy(std::array{step}))
      started.insert(step->callee->function);
  return started.size() >= manyJobs ||
         reaches(stepsBefore(Path(level + 1, path.end())), {{Effect::Remote}, anyStep, isWaitedFor});
}

HandOff handOffOf(const DurableClass& type, const Detachment& detachment, const Jobs& jobs) {
  const EntryPoint& entry = *detachment.start.entry;
  const Path& path = detachment.start.path;
  const Job::Form form = detachment.job.form;
  // A timer whose handle is kept is a debounce or an idle timer.
  const auto debounces = [](const Step* it) {
    return it->is(Effect::Timeout) && !it->has(Trait::HandleDropped);
  };
  const auto handlesRejection = [](const Guard& it) {
    return it.isCatch() && !it.condition.term->left.isUnset();
  };
  const std::vector<const Step*> answers = answersAfter(path);
  if ((!entry.servesCaller() && entry.role != Role::Scheduled) || form == Job::Form::Monitor ||
      std::ranges::any_of(path, debounces) || isShared(path) || path.back()->findGuard(handlesRejection) ||
      isFallback(type, path) || isInsideAwaitedJob(path, jobs) || answerWith(answers, {Source::Stream}))
    return {};

  HandOff handOff = recordOf(path, detachment.steps, detachment.job);
  // A flag in memory that is raised in the course of other work only keeps a side effect from running twice.
  if (handOff.record && handOff.record->is(Effect::Assign) &&
      (form == Job::Form::FanOut || reaches(waitedAround(path), {{Effect::Remote}, anyStep, isWaitedFor}) ||
       reaches(stepsAfter(path), {{Effect::Reject}, anyStep, isWaitedFor})))
    handOff = {};
  if (form == Job::Form::FanOut)
    return handOff.isStatus ? handOff : HandOff();
  handOff.named = isNamed(detachment.start);
  if (const Step* answer = answerWith(answers, {Source::AcknowledgingWord, Source::StartWord}))
    handOff.acknowledgement = isAside(path, *answer, jobs) ? nullptr : answer;
  const bool isCalled = entry.role == Role::Request || entry.role == Role::Scheduled || entry.isRoute() ||
                        (entry.role == Role::Rpc && !entry.alsoCalledInside);
  handOff.onlyStarts = isCalled && doesNothingElse(detachment, answers);
  const bool isAcceptedInStorage = handOff.acknowledgement && reaches(stepsBefore(path), {{Effect::Write}});
  // Nothing is lost if short work that stores nothing is cut off.
  const bool isBestEffort = (form == Job::Form::EachLoop || form == Job::Form::Steps) &&
                            !reaches(detachment.steps, {durableWrites, anyStep, anyStep});
  return isBestEffort && !handOff.record && !handOff.named && !isAcceptedInStorage ? HandOff() : handOff;
}

std::vector<std::vector<const Step*>> groupDetached(const DurableClass& type) {
  llvm::MapVector<std::tuple<const Activation*, uint32_t, uint32_t>, std::vector<const Step*>> byConsumer;
  for (const Effect effect : {Effect::Call, Effect::Promise, Effect::Remote, Effect::Sleep, Effect::Timeout})
    for (const Step* step : type.steps(effect))
      if (step->isDetached() && step->is(Effect::Timeout) == (step->timing == Timing::Timer))
        byConsumer[{step->owner, step->consumer.span.begin, step->consumer.span.end}].push_back(step);
  std::vector<std::vector<const Step*>> groups;
  for (auto& [consumer, group] : byConsumer)
    std::ranges::sort(groups.emplace_back(std::move(group)), {}, &Step::index);
  return groups;
}

bool mayBeRunner(const Step* step) {
  return step->callee && (step->callee->name().empty() || vocabulary::namesRunner(step->name));
}

std::vector<Detachment> findDetachedJobs(const DurableClass& type, const Jobs& jobs) {
  const auto groups = groupDetached(type);
  std::set<const Step*> jobSteps;
  for (const auto& group : groups)
    if (jobs.startedBy(group))
      jobSteps.insert(group.begin(), group.end());
  // What a detached job or a fiber detaches in turn is not its caller's hand-off.
  const auto follow = [&](const Step& step) {
    return step.timing != Timing::Handler && !step.is(Effect::Interval) && !step.is(Effect::Recovered) &&
           !jobSteps.contains(&step);
  };
  std::vector<Detachment> found;
  for (const auto& group : groups) {
    const Job job = jobs.startedBy(group);
    const Job fanOut = job ? Job() : fanOutIn(group);
    // A timeout that sets itself again is an interval.
    if (!renewalOf(*group[0]).empty() || (!job && !fanOut && std::ranges::none_of(group, mayBeRunner)))
      continue;
    for (Occurrence& start : type.occurrences(*group[0], follow)) {
      const Job known = job ? job : namedJob(start, group);
      Detachment detachment{std::move(start), group, group[0]->consumer, known ? known : fanOut};
      if (!detachment.job)
        continue;
      detachment.handOff = handOffOf(type, detachment, jobs);
      if (detachment.handOff || detachment.job.form != Job::Form::FanOut)
        found.push_back(std::move(detachment));
    }
  }
  // A scheduled callback that starts a caller's job again is its watchdog.
  for (Detachment& again : found)
    if (again.start.entry->role == Role::Scheduled && std::ranges::any_of(found, [&](const Detachment& it) {
          return it.handOff && it.start.entry->servesCaller() &&
                 it.job.path.back()->at == again.job.path.back()->at;
        }))
      again.handOff = {};
  return found;
}

} // namespace

std::string Detachment::subject() const {
  for (const ir::Function* function : job.functions())
    if (!function->name.empty())
      return ticked(function->name);
  return "the job";
}

const std::vector<std::vector<const Step*>>& detachedWork(const DurableClass& type) {
  using Groups = std::vector<std::vector<const Step*>>;
  return type.cached<Groups>("", [&] {
    Groups groups = groupDetached(type);
    std::erase_if(groups, [](const auto& group) {
      return std::ranges::none_of(group, [](const Step* step) { return step->reach().hasAny(waits); });
    });
    return groups;
  });
}

const std::vector<Detachment>& detachedJobs(const DurableClass& type, JobLimits limits) {
  return type.cached<std::vector<Detachment>>(limits.key(),
                                              [&] { return findDetachedJobs(type, Jobs::of(type, limits)); });
}

std::vector<const Detachment*> handedOffJobs(const DurableClass& type, JobLimits limits) {
  std::vector<const Detachment*> handedOff;
  for (const Detachment& detachment : detachedJobs(type, limits))
    if (detachment.handOff && std::ranges::find(handedOff, detachment.at, &Detachment::at) == handedOff.end())
      handedOff.push_back(&detachment);
  return handedOff;
}

} // namespace durable
