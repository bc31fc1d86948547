#include "checks/facts/jobs.h"

#include "checks/facts/hosting.h"
#include "checks/facts/paths.h"
#include "checks/platform/packages.h"
#include "checks/platform/stores.h"
#include "parsers/text.h"

#include <iterator>

namespace durable {
namespace {

using Form = Job::Form;

constexpr int plenty = 99;
constexpr double millisecondsPerSecond = 1000;

bool isPartOfWork(const Step& step) {
  // Whoever reads the stream that a function returns waits for the work that fills it.
  const Sources result = step.owner->result.origins.sources;
  const bool fillsResult = step.isDetached() && result.has(Source::Stream) && !result.has(Source::Socket);
  return (step.isWaitedFor() || fillsResult) && !isRacedDeadline(step) && !step.is(Effect::Recovered);
}

/// The failure sends it round again, and nothing else gets out of it.
bool neverGivesUp(const Paths& failing, const Loop& loop) {
  const auto leaves = [&](const Step* step) {
    bool getsOut = step->returnsAfter || step->throwsAfter;
    for (const Step::Edge* edge = step->successors; edge; edge = edge->next)
      getsOut |= !edge->to->isIn(loop) && failing.reaches(*edge->to);
    return step->isIn(loop) && getsOut && failing.reaches(*step);
  };
  return failing.goesRound(loop) && std::ranges::none_of(loop.head->owner->steps, leaves);
}

} // namespace

bool isOnMainPath(const Step& step) {
  return step.isWaitedFor() && !step.isInCatch();
}

bool startsNormally(const Step& step) {
  return step.startsNow() && !step.isInCatch();
}

bool isRacedDeadline(const Step& step) {
  return step.has(Trait::Raced) && !step.reach().has(Effect::Remote);
}

std::string JobLimits::key() const {
  return concat(std::to_string(retryAttempts), " ", std::to_string(stepsInARow), " ",
                std::to_string(sleepSeconds));
}

bool isQuick(const DurableClass& type, const Step& wait) {
  if (wait.is(Effect::Sleep))
    return !wait.value.open && wait.value.greatest().value_or(0) < millisecondsPerSecond;
  const auto isStore = [&](const Hosting* it) { return bindsStore(*it->environment, wait.target); };
  return wait.has(Trait::ToObject)
             ? !callsContainer(wait)
             : isQueryBuilder(wait.target) || std::ranges::any_of(type.hostings, isStore);
}

bool isAllQuick(const DurableClass& type, const Step& step) {
  return !reaches(step, {waits, [&](const Step& it) { return !isQuick(type, it); }, isWaitedFor});
}

bool callsContainer(const Step& call) {
  const Atom* stub = call.value.find(Atom::Kind::Stub);
  return stub && makesContainerStub(stub->step->name) && !isOneOf(call.name, {"stop", "destroy", "getState"});
}

std::string describeOperation(const Step& step) {
  if (step.is(Effect::Sleep))
    return "a sleep";
  if (step.name == "read" && step.target.empty())
    return "a remote stream";
  if (step.place)
    return concat("a query on ", ticked(step.place->key));
  const bool isBinding = !step.target.empty() && !step.has(Trait::ModelWithTools);
  return ticked(
      concat(isBinding ? step.target : "", isBinding ? "." : "", step.name.empty() ? "fetch" : step.name));
}

std::vector<const ir::Function*> Job::functions() const {
  std::vector<const ir::Function*> found;
  for (const Step* step : path) {
    if (step == repeated || !step->callee)
      break;
    // A function that only runs the callback it is given serves other work too.
    const bool isWrapper = std::ranges::any_of(step->arguments, [&](const Value& argument) {
      const Atom* callback = argument.find(Atom::Kind::Closure);
      return callback && passesThrough(path, *callback->closure->function) &&
             callback->closure->function != step->callee->function;
    });
    if (isWrapper && !(repeated && repeated->owner == step->callee))
      continue;
    found.push_back(step->callee->function);
    // Below the first function with work of its own come helpers, which other code shares.
    const auto calls = std::ranges::count_if(step->callee->steps, [](const Step* inner) {
      return inner->reach().hasAny(waits) && !inner->isInCatch();
    });
    if (calls > 1 && !repeated)
      break;
  }
  return found;
}

std::vector<const Step*> Job::round() const {
  std::vector<const Step*> steps;
  std::ranges::copy_if(repeated->owner->steps, std::back_inserter(steps),
                       [&](const Step* it) { return !loop || it->isIn(*loop); });
  return steps;
}

std::string Job::describe() const {
  const std::string operation = describeOperation(*path.back());
  switch (form) {
  case Form::Steps: return concat("makes ", std::to_string(length), " remote calls in a row");
  case Form::FanOut: return concat("calls ", operation, " for each item of a list");
  case Form::Sleep: return "sleeps for a long time";
  case Form::Monitor: return "waits for as long as the container runs";
  case Form::Recursion: return concat("awaits ", operation, " and calls itself again");
  case Form::ModelWithTools: return "runs a model with tools";
  case Form::EachLoop:
  case Form::OpenLoop: return concat("awaits ", operation, " in a loop");
  default: return "runs the job";
  }
}

const Jobs& Jobs::of(const DurableClass& type, JobLimits limits) {
  return type.cached<Jobs>(limits.key(), [&] { return Jobs(type, limits); });
}

bool onlyRetries(const DurableClass& type, const Loop& loop) {
  return loop.leavesEarly && !Paths::in(type, Scenario::Succeeding).goesRound(loop);
}

std::optional<double> deadlineOf(const Loop& loop) {
  std::optional<double> span;
  anyTestIn(loop.subject, true, [&](const Comparison& test, bool holds) {
    if (holds && test.comparesSize() && test.left.origins.has(Source::Clock) && test.right.constant())
      span = test.right.least(test.right.has(Atom::Kind::Time) ? Atom::Kind::Time : Atom::Kind::Number);
    return span.has_value();
  });
  return span;
}

/// It makes too few rounds to be a job, or gives up on one thing after a few tries or short pauses.
bool Jobs::isBrief(const Loop& loop, const Step& wait) const {
  if (const std::optional<double> deadline = deadlineOf(loop))
    return *deadline <= limits_.sleepSeconds * millisecondsPerSecond;
  if (!loop.bound)
    return onlyRetries(type_, loop) && !neverGivesUp(Paths::in(type_, Scenario::Rejecting), loop) &&
           !neverGivesUp(Paths::in(type_, Scenario::Refused), loop);
  if (*loop.bound < limits_.stepsInARow || (*loop.bound <= limits_.retryAttempts && loop.leavesEarly))
    return true;

  const auto mayBeLong = [&](const Step& sleep) {
    return sleep.value.open || !sleep.value.greatest() ||
           *sleep.value.greatest() * *loop.bound >= limits_.sleepSeconds * millisecondsPerSecond;
  };
  return loop.leavesEarly && (!wait.reach().has(Effect::Remote) || onlyRetries(type_, loop)) &&
         !reaches(Job{.repeated = &wait, .loop = &loop}.round(), {{Effect::Sleep}, mayBeLong});
}

/// A function that calls itself only after a failure, or a few times at most.
bool Jobs::isRetry(const Step& recursion) const {
  const auto countsFew = [limit = limits_.retryAttempts](const Comparison& test, bool) {
    return test.comparesSize() && (test.right.greatest().value_or(limit + 1) <= limit ||
                                   test.left.greatest().value_or(limit + 1) <= limit);
  };
  return followsFailure(type_, recursion) ||
         recursion.findGuard([&](const Guard& it) { return it.anyTest(countsFew); });
}

/// What one step amounts to, the loops around it left aside.
Jobs::Work Jobs::workOf(const Step& step) const {
  if (step.is(Effect::Remote)) {
    const Form form = step.has(Trait::ContainerMonitor) ? Form::Monitor
                      : step.has(Trait::ModelWithTools) ? Form::ModelWithTools
                                                        : Form::None;
    return {.form = form, .length = 1, .certainLength = 1, .waits = true};
  }
  if (step.is(Effect::Sleep)) {
    const bool isLong = step.value.least().value_or(0) >= limits_.sleepSeconds * millisecondsPerSecond;
    return {.form = isLong ? Form::Sleep : Form::None, .waits = true};
  }
  const bool runsWaits = step.callee && !step.has(Trait::Recursive) && step.reach().hasAny(waits) &&
                         !step.is(Effect::Interval) && !step.is(Effect::Recovered);
  return runsWaits ? workOf(*step.callee) : Work();
}

/// The most remote operations on one path that meets no failure. Those started together count once.
int Jobs::longestRun(const Activation& code) const {
  std::vector<int> before(code.steps.size(), -1);
  before[0] = 0;
  int longest = 0;
  const Step* groupStart = nullptr;
  for (const Step* step : code.steps) {
    if (before[step->index] < 0 || step->is(Effect::Reject) || step->is(Effect::Throw))
      continue;
    const int own = isPartOfWork(*step) && !step->isInCatch() ? workOf(*step).length : 0;
    int after = before[step->index] + own;
    if (own > 0 && step->has(Trait::Concurrent)) {
      if (!groupStart || groupStart->consumer != step->consumer)
        groupStart = step;
      after = std::max(before[step->index], before[groupStart->index] + own);
    }
    after = std::min(after, plenty);
    longest = std::max(longest, after);
    for (const Step::Edge* edge = step->successors; edge; edge = edge->next)
      if (edge->to->index > step->index)
        before[edge->to->index] = std::max(before[edge->to->index], after);
  }
  return longest;
}

const Jobs::Work& Jobs::workOf(const Activation& code) const {
  const auto [entry, isNew] = work_.try_emplace(&code);
  Work& result = entry->second;
  if (!isNew)
    return result;
  Work work;
  int longestStep = 0;
  const Step* recursion = nullptr;
  for (const Step* step : code.steps) {
    if (!isPartOfWork(*step))
      continue;
    if (step->has(Trait::Recursive) && step->callee->function == code.function && !isRetry(*step))
      recursion = step;
    Work own = workOf(*step);
    if (!own.waits)
      continue;
    own.loop = nullptr;
    if (step->isInCatch())
      own.form = Form::None;
    for (const Loop* loop = step->waitingLoop; loop; loop = loop->outer)
      if (!isBrief(*loop, *step)) {
        own.loop = loop;
        own.form = std::max(own.form, loop->form == Loop::Form::While ? Form::OpenLoop : Form::EachLoop);
      }
    if (!work.waits || own.form > work.form) {
      work.form = own.form;
      work.witness = step;
      work.loop = own.loop;
    }
    if (own.length > longestStep && !step->isInCatch()) {
      longestStep = own.length;
      work.longest = step;
    }
    if (!step->has(Trait::Concurrent) && !step->findGuard([&](const Guard& guard) {
          return guard.form == Guard::Form::Enclosing &&
                 !(step->loop && step->loop->bound && guard.branch == step->loop->head);
        }))
      work.certainLength = std::min(work.certainLength + own.certainLength, plenty);
    work.waits = true;
  }
  work.length = work.waits ? longestRun(code) : 0;
  if (recursion && work.waits && work.form < Form::Recursion)
    work.form = Form::Recursion;
  return result = work;
}

Job Jobs::explain(const Step& step, Form form) const {
  Job job{form, {&step}};
  while (job.path.back()->callee && !job.path.back()->is(Effect::Sleep)) {
    const Work& work = workOf(*job.path.back()->callee);
    const Step* next = form == Form::Steps && work.longest ? work.longest : work.witness;
    if (!next || std::ranges::find(job.path, next) != job.path.end())
      break;
    job.path.push_back(next);
    const bool recurses = work.form == Form::Recursion && workOf(*next).form != Form::Recursion;
    if (!job.repeated && form != Form::Steps && (work.loop || recurses)) {
      job.repeated = next;
      job.loop = work.loop;
    }
  }
  return job;
}

Job Jobs::startedBy(std::span<const Step* const> steps) const {
  const Step* best = nullptr;
  Work bestWork;
  int length = 0;
  for (const Step* step : steps) {
    const Work work = step->isInCatch() && step != steps[0] ? Work() : workOf(*step);
    length = step->has(Trait::Concurrent) ? std::max(length, work.length) : length + work.length;
    if (work.waits &&
        (!best || std::pair(work.form, work.length) > std::pair(bestWork.form, bestWork.length))) {
      best = step;
      bestWork = work;
    }
  }
  if (!best || (bestWork.form == Form::None && length < limits_.stepsInARow))
    return {};
  Job job = explain(*best, std::max(bestWork.form, Form::Steps));
  job.length = length;
  job.certainLength = bestWork.certainLength;
  return job;
}

Job Jobs::loopIn(const Activation& code) const {
  const Work& work = workOf(code);
  if (!work.loop)
    return {};
  Job job = explain(*work.witness, work.form);
  job.repeated = work.witness;
  job.loop = work.loop;
  return job;
}

} // namespace durable
