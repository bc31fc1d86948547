#include "checks/facts/hand_offs.h"

#include "checks/facts/hand_off_signs.h"
#include "checks/facts/timers.h"
#include "checks/platform/vocabulary.h"
#include "parsers/text.h"

namespace durable {
namespace {

/// The steps before and after a path that its entry point waits for.
std::vector<const Step*> waitedAround(const Path& path) {
  std::vector<const Step*> steps = stepsAround(path);
  std::erase_if(steps, [](const Step* step) { return !step->isWaitedFor() || step->isInCatch(); });
  return steps;
}

bool doesNothingElse(const Detachment& detachment, const std::vector<const Step*>& answers) {
  const std::vector<const Step*> others = waitedAround(detachment.start.path);
  return findFirst(others, {durableWrites | Effects{Effect::Remote, Effect::Assign, Effect::Arm}}).empty() &&
         !answerWith(answers, [](Sources sources) {
           return sources.hasAny({Source::Stored, Source::Field, Source::Remote});
         });
}

/// Work that is detached in the course of a job that the caller waits for is a side effect of that job.
bool isInsideAwaitedJob(const Path& path, const Jobs& jobs) {
  constexpr size_t deepestHandOff = 6;
  const auto named =
      std::ranges::count_if(path, [](const Step* step) { return !step->owner->name().empty(); });
  return static_cast<size_t>(named) > deepestHandOff ||
         std::ranges::any_of(stepsAfter(path), [&](const Step* step) {
           return step->isWaitedFor() && !step->isInCatch() &&
                  jobs.startedBy(std::array{step}).form > Job::Form::Steps;
         });
}

HandOff handOffOf(const Detachment& detachment, const Jobs& jobs) {
  const EntryPoint& entry = *detachment.start.entry;
  // A timer whose handle is kept is a debounce or an idle timer.
  const bool isDebounced = std::ranges::any_of(detachment.start.path, [](const Step* step) {
    return step->is(Effect::Timeout) && !step->has(Trait::HandleDropped);
  });
  if (!entry.servesCaller() || detachment.job.form == Job::Form::Monitor || isDebounced ||
      isInsideAwaitedJob(detachment.start.path, jobs))
    return {};
  const std::vector<const Step*> answers = answersAfter(detachment.start.path);
  if (answerWith(answers, [](Sources sources) { return sources.has(Source::Stream); }))
    return {};
  HandOff handOff;
  handOff.record = recordOf(detachment.start.path, detachment.steps, detachment.job);
  handOff.named = isNamed(detachment.start, vocabulary::namesHandOff);
  handOff.acknowledgement = answerWith(answers, [](Sources sources) {
    return sources.has(Source::AcknowledgingWord) ||
           (sources.has(Source::BusyWord) && !sources.hasAny({Source::Stored, Source::Field}));
  });
  const bool isCalled = entry.role == Role::Request || (entry.role == Role::Rpc && !entry.alsoCalledInside);
  const bool namesStart = isCalled && isNamed(detachment.start, vocabulary::namesStart);
  const bool notifies =
      vocabulary::namesNotification(entry.name) || vocabulary::namesNotification(detachment.subject());
  handOff.onlyStarts = isCalled && !notifies && doesNothingElse(detachment, answers);

  const bool storesNothing = findFirst(detachment.steps, {durableWrites, anyStep, anyStep}).empty();
  const bool isFanOut = detachment.job.form == Job::Form::EachLoop || detachment.job.form == Job::Form::Steps;
  if (isFanOut && storesNothing && !handOff.record && !handOff.named &&
      !(namesStart && (handOff.onlyStarts || handOff.acknowledgement)))
    return {};
  handOff.onlyStarts |= namesStart && !storesNothing;
  return handOff;
}

std::vector<std::vector<const Step*>> groupDetached(const DurableClass& type) {
  std::map<std::tuple<const Activation*, uint32_t, uint32_t>, size_t> positions;
  std::vector<std::vector<const Step*>> groups;
  for (const Effect effect : {Effect::Call, Effect::Promise, Effect::Remote, Effect::Sleep, Effect::Timeout})
    for (const Step* step : type.steps(effect)) {
      if (!step->isDetached() || step->is(Effect::Timeout) != (step->timing == Timing::Timer))
        continue;
      const auto [entry, isNew] = positions.try_emplace(
          {step->owner, step->consumer.span.begin, step->consumer.span.end}, groups.size());
      if (isNew)
        groups.emplace_back();
      groups[entry->second].push_back(step);
    }
  for (std::vector<const Step*>& group : groups)
    std::ranges::sort(group, {}, &Step::index);
  return groups;
}

bool mayBeRunner(const Step* step) {
  return step->callee && (step->callee->name().empty() || vocabulary::namesRunner(step->name));
}

std::vector<Detachment> findDetachedJobs(const DurableClass& type, const Jobs& jobs) {
  const auto& groups =
      type.cached<std::vector<std::vector<const Step*>>>("all", [&] { return groupDetached(type); });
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
    // A timeout that sets itself again is an interval.
    if (!renewalOf(*group[0]).empty() || (!job && std::ranges::none_of(group, mayBeRunner)))
      continue;
    for (Occurrence& start : type.occurrences(*group[0], follow)) {
      Detachment detachment{std::move(start), group, group[0]->consumer, job};
      if (!job)
        detachment.job = namedJob(detachment.start, group);
      if (!detachment.job)
        continue;
      detachment.handOff = handOffOf(detachment, jobs);
      found.push_back(std::move(detachment));
    }
  }
  return found;
}

} // namespace

std::string Detachment::subject() const {
  for (const Step* step : job.path)
    if (step->callee && !step->callee->name().empty())
      return ticked(step->callee->name());
  return "the job";
}

const std::vector<std::vector<const Step*>>& detachedWork(const DurableClass& type) {
  using Groups = std::vector<std::vector<const Step*>>;
  return type.cached<Groups>("waiting", [&] {
    Groups groups = type.cached<Groups>("all", [&] { return groupDetached(type); });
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
