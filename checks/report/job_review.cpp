#include "checks/report/job_review.h"

#include "checks/facts/job_input.h"
#include "checks/facts/requests.h"
#include "checks/facts/slow_operations.h"
#include "checks/facts/stray_timeouts.h"
#include "checks/report/story.h"
#include "parsers/text.h"

#include <iterator>

namespace durable {
namespace {

using enum Answer::Verdict;

std::vector<Location> endsOf(const std::vector<Path>& paths) {
  std::set<Location> places;
  for (const Path& path : paths)
    places.insert(path.back()->at);
  return {places.begin(), places.end()};
}

class Reviewer {
public:
  Reviewer(const DurableClass& type, const Detachment& job, ReviewLimits limits)
      : type_(type), job_(job), limits_(limits), before_(stepsBefore(job.start.path)) {}

  Answer isStored() const {
    if (const std::optional<LostInput> lost = lostInputOf(type_, job_))
      return {No,
              lost->form == LostInput::Form::StoredLate
                  ? "its input is stored only after the work has started"
                  : "its input is only in memory",
              {lost->origin->at}};
    if (const Step* record = job_.handOff.record; record && record->is(Effect::Write))
      return {Yes, "the job is recorded", {record->at}};
    const auto holdsInput = [](const Step& write) { return write.value.origins.has(Source::Input); };
    if (const Path write = findFirst(before_, {{Effect::Write}, holdsInput}); !write.empty())
      return {Yes, "the caller's input is written first", {write.back()->at}};
    if (const Path write = findFirst(before_, {{Effect::Write}}); !write.empty())
      return {Unknown, "a write comes first, but may not describe the job", {write.back()->at}};
    if (const Path read = findFirst(joined(before_, job_.steps), {{Effect::Read}}); !read.empty())
      return {Unknown, "nothing is written first, but it may work from what is stored", {read.back()->at}};
    if (type_.isPartlyOutOfView())
      return {Unknown, "code that was not analysed may store it", {job_.at}};
    return {No, "nothing is written before it starts", {job_.at}};
  }

  Answer isCheckpointed() const {
    const Progress progress = progressOf(job_);
    switch (progress.verdict) {
    case Progress::Verdict::Checkpointed:
      return {Yes, "it writes between its steps", {progress.checkpoint.back()->at}};
    case Progress::Verdict::NoFreshOperation:
      return {Yes,
              "it writes as it reads, but starts nothing that protects it after 15 minutes",
              {progress.checkpoint.back()->at}};
    case Progress::Verdict::NothingSaved:
      return {No, "it writes nothing between its steps", {job_.job.path.back()->at}};
    default:
      return {Unknown,
              "it is one long wait, or its storage goes to code that was not analysed",
              {job_.job.path.back()->at}};
    }
  }

  Answer isSafeToRepeat() const {
    const auto operations = [&](Repetition wanted) {
      return endsOf(inJob({Effect::Remote}, [&](const Step& step) { return repetitionOf(step) == wanted; }));
    };
    if (auto places = operations(Repetition::Unsafe); !places.empty())
      return {No, "it sends a write with no idempotency key", std::move(places)};
    if (auto places = operations(Repetition::Unknown); !places.empty())
      return {Unknown, "what these calls change is not known", std::move(places)};
    if (auto places = operations(Repetition::Harmless); !places.empty())
      return {Yes, "each request is idempotent by its method or carries an id or an idempotency key",
              std::move(places)};
    return {Unknown, "none of its calls was recognised", {job_.at}};
  }

  Answer isWatched() const {
    using Verdict = Watchdog::Verdict;
    const Watchdog watchdog = watchdogOf(type_, job_);
    const std::vector<Location> places{watchdog.step ? watchdog.step->at : job_.at};
    const std::string handler = watchdog.handler ? describe(*watchdog.handler) : "";
    switch (watchdog.verdict) {
    case Verdict::Watched: return {Yes, concat(handler, " looks after it"), places};
    case Verdict::RecoveredAtStartUp:
      return {Unknown, "start-up recovers it, provided that something wakes the object", places};
    case Verdict::Unknown: return {Unknown, "code that was not analysed may resume it", places};
    case Verdict::HandlerIgnoresJob: return {No, concat(handler, " never looks at it"), places};
    case Verdict::AlarmDeleted: return {No, "the alarm is deleted as it starts", places};
    case Verdict::NotRenewed: return {No, concat(handler, " restarts it but sets no further alarm"), places};
    default: return {No, "no alarm is set to resume it", places};
    }
  }

  Answer clearsTimers() const {
    std::vector<Path> timers = inJob({Effect::Interval, Effect::Timeout, Effect::Sleep});
    std::ranges::move(findAll(before_, {{Effect::Interval, Effect::Timeout}}), std::back_inserter(timers));
    std::set<const Step*> strays;
    for (const StrayTimeout& stray : strayTimeouts(type_, limits_.strayTimeoutMs))
      strays.insert(stray.timer);
    std::vector<Path> leaking;
    std::vector<Path> escaping;
    for (const Path& path : timers) {
      const Step& timer = *path.back();
      const TimerFate fate = timer.is(Effect::Interval) ? fateOf(type_, timer) : TimerFate{};
      if (fate.leaks() || strays.contains(&timer))
        leaking.push_back(path);
      else if (fate.verdict == TimerFate::Verdict::Unknown)
        escaping.push_back(path);
    }
    if (!leaking.empty())
      return {No, "a timer outlives the work", endsOf(leaking)};
    if (!escaping.empty())
      return {Unknown, "the handle of an interval goes to code that was not analysed", endsOf(escaping)};
    return {Yes, timers.empty() ? "it starts none" : "no interval or long deadline is left running",
            endsOf(timers)};
  }

  Answer boundsWaits() const {
    for (const SlowOperation& slow : slowOperations(type_, limits_.windowMs, limits_.jobs))
      if (std::ranges::count(job_.steps, &slow.detached.step()) > 0)
        return {No, concat("one wait may last ", describeDuration(slow.durationMs)), {slow.wait.back()->at}};
    if (const std::vector<Path> requests = unboundedRequests(job_); !requests.empty())
      return {No, "a `fetch` has no `signal`", endsOf(requests)};
    const std::vector<Path> all = inJob(waits);
    std::vector<Path> open = all;
    std::erase_if(open, [](const Path& path) {
      const Step& wait = *path.back();
      const bool hasDeadline = wait.is(Effect::Sleep) ? wait.value.greatest().has_value()
                                                      : wait.argument(1).option("signal") != nullptr;
      return hasDeadline || std::ranges::any_of(path, [](const Step* it) { return it->has(Trait::Raced); });
    });
    if (all.empty())
      return {Unknown, "none of its waits was recognised", {job_.at}};
    if (!open.empty())
      return {Unknown, "no deadline was found", endsOf(open)};
    return {Yes, "each has a signal, a race or a fixed length", endsOf(all)};
  }

private:
  std::vector<Path> inJob(Effects effects, const StepFilter& accept = anyStep) const {
    return findAll(job_.steps, {effects, accept, notHandedOn});
  }

  const DurableClass& type_;
  const Detachment& job_;
  ReviewLimits limits_;
  std::vector<const Step*> before_;
};

} // namespace

std::string_view nameOf(Answer::Verdict verdict) {
  return verdict == Yes ? "yes" : verdict == No ? "no" : "unknown";
}

std::vector<JobReview> reviewJobs(const DurableClass& type, ReviewLimits limits) {
  // Of the entry points that reach one place, the one that takes the job on knows most about it.
  std::map<Location, const Detachment*> byPlace;
  std::set<Location> restarts;
  for (const Detachment* job : handedOffJobs(type, limits.jobs)) {
    byPlace.emplace(job->at, job);
    for (const Step* step : watchdogOf(type, *job).restart.path)
      restarts.insert(step->consumer);
  }
  // A watchdog's restart is the same job again.
  for (const Detachment& job : detachedJobs(type, limits.jobs))
    if (!restarts.contains(job.at))
      byPlace.emplace(job.at, &job);

  std::vector<JobReview> reviews;
  for (const auto& [at, job] : byPlace) {
    const Reviewer reviewer(type, *job, limits);
    reviews.push_back(
        {at,
         concat(job->subject(), ", started by ", describe(*job->start.entry), ", ", job->job.describe()),
         {{"stored", "Stored before it starts?", reviewer.isStored()},
          {"checkpointed", "Checkpointed?", reviewer.isCheckpointed()},
          {"safeToRepeat", "Safe to repeat?", reviewer.isSafeToRepeat()},
          {"watched", "Watched by an alarm?", reviewer.isWatched()},
          {"timersCleared", "Timers cleared?", reviewer.clearsTimers()},
          {"waitsBounded", "Waits bounded?", reviewer.boundsWaits()}}});
  }
  return reviews;
}

} // namespace durable
