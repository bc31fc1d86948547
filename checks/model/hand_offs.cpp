#include "checks/model/hand_offs.h"

#include "checks/model/timers.h"
#include "checks/platform/vocabulary.h"
#include "parsers/text.h"

namespace durable {
namespace {

constexpr Effects storageEffects = durableWrites | Effects{Effect::Read};

/// The `return`s that give the caller its answer once the path has been taken. A router's own result mixes
/// all its routes, so the innermost function whose result is used speaks.
std::vector<const Step*> answersAfter(const Path& path) {
  size_t usedDepth = 0;
  while (usedDepth + 1 < path.size() && !path[usedDepth]->has(Trait::ResultUnused) &&
         path[usedDepth]->isWaitedFor())
    ++usedDepth;
  for (size_t depth = usedDepth + 1; depth-- > 0;) {
    std::vector<const Step*> answers = stepsAfter(*path[depth]);
    std::erase_if(answers,
                  [](const Step* step) { return !step->is(Effect::Return) || step->value.isNothing(); });
    if (!answers.empty())
      return answers;
  }
  return {};
}

Sources sourcesOf(const Value& value) {
  Sources sources = value.origins.sources;
  for (const Atom& atom : value.atoms())
    if (atom.kind == Atom::Kind::Object)
      sources |= atom.object->contents.sources;
  return sources;
}

const Step* answerWith(const std::vector<const Step*>& answers, const std::function<bool(Sources)>& wanted) {
  const auto found =
      std::ranges::find_if(answers, [&](const Step* step) { return wanted(sourcesOf(step->value)); });
  return found == answers.end() ? nullptr : *found;
}

/// Whether the entry point, or the route that the path takes, has such a name.
bool isNamed(const Occurrence& occurrence, bool (*names)(std::string_view)) {
  if (occurrence.entry->role != Role::Request)
    return occurrence.entry->role == Role::Rpc && names(occurrence.entry->name);
  const bool byHandler = occurrence.path.size() > 1 && names(occurrence.path[1]->owner->name());
  return byHandler || findGuard(occurrence.path, [&](const Guard& guard) {
           return guard.anyTest([&](const Comparison& test, bool holds) {
             const std::string_view route = test.right.string();
             return holds && route.starts_with('/') && names(route.substr(route.rfind('/')));
           });
         });
}

bool marksBusy(const Step& write) {
  if (!write.place || write.place->key.empty() || write.has(Trait::Unclear))
    return false;
  if (write.value.has(Atom::Kind::Boolean) && write.value.truth() == true)
    return vocabulary::namesBusyFlag(write.place->name());
  return write.is(Effect::Write) ? write.value.origins.has(Source::BusyWord)
                                 : vocabulary::isBusyStatus(write.value.string());
}

/// The steps before and after a path that its entry point waits for.
std::vector<const Step*> waitedAround(const Path& path) {
  std::vector<const Step*> steps = stepsAround(path);
  std::erase_if(steps, [](const Step* step) { return !step->isWaitedFor() || step->isInCatch(); });
  return steps;
}

bool changes(std::span<const Step* const> steps, const Place& place) {
  return !findFirst(steps, {durableWrites | Effects{Effect::Assign},
                            [&](const Step& step) {
                              return step.place && step.place->sharesKeyWith(place) &&
                                     !step.place->key.empty();
                            },
                            anyStep})
              .empty();
}

/// A write before the job's work that records it. The job must change that record later, which tells a
/// job's status from ordinary data that happens to be "pending".
const Step* recordOf(const Path& path, std::span<const Step* const> started, const Job& job) {
  const auto isRecord = [&](const Step& write) {
    const bool storesInput = write.is(Effect::Write) && write.value.origins.has(Source::Input) &&
                             vocabulary::namesWork(write.place->key);
    return (marksBusy(write) || storesInput) && changes(started, *write.place);
  };
  if (const Path before = findFirst(stepsBefore(path), {{Effect::Write}, isRecord}); !before.empty())
    return before.back();
  for (const Path& inside : findAll(started, {{Effect::Write}, marksBusy, isWaitedFor}))
    if (comesBefore(inside, job.path) && !inside.back()->isInCatch())
      return inside.back();
  const auto isOwnField = [&](const Step& write) {
    return !write.has(Trait::OnShortLived) && isRecord(write);
  };
  const Path inMemory = findFirst(stepsBefore(path), {{Effect::Assign}, isOwnField});
  return inMemory.empty() ? nullptr : inMemory.back();
}

/// What a `submit` starts as `run` is a job whatever its body, unless that only uses the object's storage.
Job namedJob(const Occurrence& occurrence, std::span<const Step* const> started) {
  for (const Step* step : started) {
    const bool isWrapper = step->callee && step->callee->name().empty();
    const Search runner{
        {Effect::Call},
        [](const Step& call) { return call.callee && vocabulary::namesRunner(call.name); },
        [&](const Step& call) { return &call == step || (isWrapper && call.owner == step->callee); }};
    const Path path = findFirst(std::array{step}, runner);
    if (path.empty() || !isNamed(occurrence, vocabulary::namesHandOff))
      continue;
    const Search outside{
        waits | Effects{Effect::Reject},
        [](const Step& wait) { return !wait.is(Effect::Reject) || wait.has(Trait::OfUnresolved); },
        isWaitedFor};
    const Activation& body = *path.back()->callee;
    if (!body.effects.has(Effect::Recovered) &&
        (!body.effects.hasAny(storageEffects) || !findFirst(stepsOf(body), outside).empty()))
      return {Job::Form::Named, path};
  }
  return {};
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
      // Calls that are made only now and then, to refresh a token say, hold nobody for long.
      if (job.form == Job::Form::Steps && job.certainLength < jobs_.limits().stepsInARow)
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

std::vector<AwaitedJob> awaitedJobs(const DurableClass& type, JobLimits limits) {
  AwaitedJobFinder finder(type, Jobs::of(type, limits));
  for (const EntryPoint& entry : type.entries())
    if (entry.role == Role::Request || entry.role == Role::Rpc ||
        (entry.role == Role::Handler && isOneOf(entry.name, {"post", "put"})))
      finder.search(entry, *entry.code, {});
  return std::move(finder.found);
}

} // namespace durable
