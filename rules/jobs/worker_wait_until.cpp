#include "checks/facts/hand_off_signs.h"
#include "checks/facts/paths.h"
#include "checks/platform/packages.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

/// Work that can outlast a Worker's `waitUntil`.
struct Overrun {
  Path operation;
  std::string description;
};

/// Its test gives it a deadline that comes before the limit, or a number of rounds that is not known.
bool endsSooner(const Loop& loop, double limitMs) {
  return anyTestIn(loop.subject, true, [&](const Comparison& test, bool) {
    const std::optional<double> span =
        test.right.greatest(test.right.has(Atom::Kind::Time) ? Atom::Kind::Time : Atom::Kind::Number);
    return test.comparesSize() && span.value_or(0) < limitMs;
  });
}

/// How long the sleep at the end of the path takes over all the rounds of the loops around it. A retry counts
/// only for the pauses that it is sure to make before it gives up.
double sleptOn(const DurableClass& type, const Path& sleep, double limitMs) {
  bool isRetry = bool(failureOn(type, sleep));
  bool isEndless = false;
  double rounds = 1;
  for (const Step* step : sleep)
    for (const Loop* loop = step->waitingLoop; loop; loop = loop->outer) {
      // To ask again until a deadline is to poll.
      if (deadlineOf(*loop) >= limitMs)
        return limitMs;
      const bool retries = onlyRetries(type, *loop);
      isRetry |= retries;
      // No pause follows the last try.
      if (loop->bound)
        rounds *= retries ? *loop->bound - 1 : *loop->bound;
      else
        isEndless |= loop->form == Loop::Form::While && !endsSooner(*loop, limitMs);
    }
  const Value& pause = sleep.back()->value;
  if (isRetry)
    return pause.open ? 0 : std::max(rounds * pause.least().value_or(0), pause.greatest().value_or(0));
  return isEndless ? limitMs : rounds * pause.greatest().value_or(0);
}

std::optional<Overrun> overrunOf(const DurableClass& type, std::span<const Step* const> work,
                                 double limitMs) {
  const auto isPartOfIt = [&](const Step& it) {
    return (it.isWaitedFor() || std::ranges::count(work, &it) > 0) && !it.has(Trait::Raced) &&
           (!it.isInCatch() || !it.reach().has(Effect::Remote));
  };
  const auto isLong = [](const Step& it) { return it.has(Trait::ModelWithTools) || callsContainer(it); };
  if (const Path call = findFirst(work, {{Effect::Remote}, isLong, isPartOfIt}); !call.empty())
    return Overrun{call, call.back()->has(Trait::ModelWithTools) ? "runs a model with tools"
                                                                 : "waits for a container"};
  double slept = 0;
  for (const Path& sleep : findAll(work, {{Effect::Sleep}, anyStep, isPartOfIt})) {
    slept += sleptOn(type, sleep, limitMs);
    if (slept >= limitMs)
      return Overrun{sleep, std::ranges::any_of(sleep, &Step::waitingLoop)
                                ? "sleeps in a loop"
                                : concat("sleeps for ", describeDuration(slept))};
  }
  return std::nullopt;
}

/// The caller is told that a job is taken on, and the job goes through any number of items, with several
/// calls for each and a slow one among them.
std::optional<Overrun> acceptedBatch(const DurableClass& worker, std::span<const Step* const> work,
                                     const Path& start, JobLimits limits) {
  const Jobs& jobs = Jobs::of(worker, limits);
  const Job job = jobs.startedBy(work);
  if (!job.loop || job.loop->bound || job.loop->form == Loop::Form::Stream ||
      onlyRetries(worker, *job.loop) || !answerWith(answersAfter(start), {Source::AcknowledgingWord}))
    return std::nullopt;
  const std::vector<Path> calls = findAll(job.round(), {{Effect::Remote}, anyStep, isWaitedFor});
  // Rows that are marked one by one are picked up by the next run.
  const auto marksRow = [&](const Path& it) {
    return it.back()->place && it.back()->access() != Effect::Read && !it.back()->filter.empty() &&
           isMadeFrom(job.loop->subject, *it.back()->place);
  };
  if (calls.size() < 2 || std::ranges::any_of(calls, marksRow) ||
      std::ranges::all_of(calls, [&](const Path& it) { return isQuick(worker, *it.back()); }))
    return std::nullopt;
  return Overrun{job.path, "is a job that makes several calls for each item of a list"};
}

/// The response is a stream that stays open: one made here, or that of the model's answer.
bool keepsResponseOpen(const Path& start, const Overrun& overrun) {
  const std::vector<const Step*> answers = answersAfter(start);
  return answerWith(answers, {Source::Stream}) ||
         (overrun.operation.size() == 1 && answerWith(answers, {Source::Remote}));
}

void checkWorkerWaitUntil(const DurableClass& worker, Context& context) {
  const double limitMs = context.milliseconds("wait-until-seconds");
  for (const std::vector<const Step*>& work : detachedWork(worker)) {
    if (work[0]->timing != Timing::WaitUntil)
      continue;
    const std::optional<Overrun> always = overrunOf(worker, work, limitMs);
    for (const Occurrence& start : worker.occurrences(*work[0])) {
      const std::optional<Overrun> overrun = always ? always : acceptedBatch(worker, work, start.path, {});
      if (!overrun || start.entry->role != Role::Request || keepsResponseOpen(start.path, *overrun))
        continue;
      context.report({
          .at = work[0]->consumer,
          .message = concat("a Worker's `waitUntil` is cancelled ", describeDuration(limitMs),
                            " after the response, and this work ", overrun->description,
                            ", so it is cut off unnoticed"),
          .label = "this can outlast the limit",
          .help = "hand the work to a Workflow, a Queue or a Durable Object's alarm",
          .evidence = Story()
                          .reaching(start)
                          .through(overrun->operation)
                          .at(*overrun->operation.back(), overrun->description),
      });
      break;
    }
  }
}

} // namespace

Rule workerWaitUntil() {
  return {.name = "worker-wait-until",
          .summary = "A plain Worker leaves long work to waitUntil, which is cancelled after 30 s.",
          .thresholds = {{"wait-until-seconds", 30}},
          .checkHandlers = checkWorkerWaitUntil};
}

} // namespace durable::rules
