#include "checks/facts/recovery.h"

#include "checks/facts/cells.h"

namespace durable {
namespace {

/// A heartbeat, which stores only the time of day, says nothing of where the work stands.
bool savesPosition(const Step& write) {
  const auto isHeartbeat = [](const Slot& part) {
    return part.value.origins.sources == Sources{Source::Clock};
  };
  return write.is(Effect::Delete) || write.is(Effect::Wipe) || write.has(Trait::Appends) ||
         !write.filter.empty() || write.place->key.find(wildcard) != std::string_view::npos ||
         partsWrittenBy(write).empty() || !std::ranges::all_of(partsWrittenBy(write), isHeartbeat);
}

/// The writes that have a wait both before and after them, and that come before `limit` if there is one.
std::vector<Path> writesBetweenWaits(const Detachment& detachment, const Path& limit) {
  const std::vector<const Step*>& steps = detachment.steps;
  const Search toWait{waits, anyStep, startsNormally};
  std::vector<Path> writes = findAll(steps, {durableWrites, savesPosition, startsNormally});
  std::erase_if(writes, [&](const Path& write) {
    const auto own = std::ranges::find(steps, write[0]);
    const Path inside(write.begin() + 1, write.end());
    return !reaches(joined({steps.begin(), own}, stepsBefore(inside)), toWait) ||
           !reaches(joined({own + 1, steps.end()}, stepsAfter(inside)), toWait) ||
           (!limit.empty() && !comesBefore(write, limit));
  });
  return writes;
}

/// A named job's loop that saves as it reads, but starts nothing.
bool onlyReadsStream(const Activation& body) {
  const auto readsChunk = [](const Step& step) { return step.loop && step.has(Trait::OfUnresolved); };
  return reaches(stepsOf(body), {{Effect::Reject}, readsChunk}) &&
         !reaches(stepsOf(body), {waits, [](const Step& step) { return step.loop != nullptr; }});
}

class WatchdogFinder {
  using Verdict = Watchdog::Verdict;

public:
  WatchdogFinder(const DurableClass& type, const Detachment& detachment)
      : type_(type), detachment_(detachment), functions_(detachment.job.functions()) {
    if (detachment.handOff.record)
      state_.insert(detachment.handOff.record->place);
    for (const Path& path : findAll(detachment.steps, {{Effect::Write, Effect::Delete}, anyStep, anyStep}))
      state_.insert(path.back()->place);
  }

  Watchdog find() const {
    if (Watchdog recovery = recoveryAtStartUp(); recovery.isSound())
      return recovery;
    if (isOutOfView())
      return {Verdict::Unknown};
    if (const Step* deletion = deletionAtStart())
      return {Verdict::AlarmDeleted, deletion};
    Watchdog result{Verdict::NeverArmed};
    for (const Step* arm : arms()) {
      const std::vector<const EntryPoint*> handlers = type_.wokenBy(*arm);
      if (handlers.empty() && (type_.type().opaque || (arm->has(Trait::Scheduled) && arm->name.empty())))
        return {Verdict::Unknown};
      for (const EntryPoint* handler : handlers) {
        Watchdog judged = judge(*arm, *handler);
        if (judged.isSound())
          return judged;
        if (judged.verdict > result.verdict)
          result = judged;
      }
    }
    return result;
  }

private:
  bool isState(const Place& place) const {
    return std::ranges::any_of(state_, [&](const Place* own) { return own->sharesKeyWith(place); });
  }

  /// It asks about something that the job or its hand-off changes, and not about another part of that record.
  bool consultsState(const Guard& guard) const {
    const Places tested = guard.condition.origins.places();
    return std::ranges::any_of(type_.placesBehind(guard.condition.origins), [&](const Place* place) {
      const auto changesIt = [&](const Step& step) { return changeBy(step, *place).has_value(); };
      const Step* record = detachment_.handOff.record;
      return isState(*place) && (std::ranges::count(tested, place) == 0 ||
                                 (record && (changesIt(*record) || record->has(Trait::UsesSql))) ||
                                 reaches(detachment_.steps, {durableWrites, changesIt, anyStep}));
    });
  }

  /// `UPDATE jobs SET status = 'failed' WHERE status = 'running'`.
  bool changesStatus(const Step& step) const {
    const HandOff& handOff = detachment_.handOff;
    return handOff.record && step.place && (step.has(Trait::UsesSql) || step.is(Effect::Remote)) &&
           !step.has(Trait::Appends) && changeBy(step, handOff.cell);
  }

  bool isJob(const Activation* code) const {
    return code && std::ranges::count(functions_, code->function) > 0;
  }

  Occurrence restartFrom(const EntryPoint& entry) const {
    const auto runsJob = [&](const Step& step) { return isJob(step.callee); };
    Path path = findFirst(stepsOf(*entry.code), {{Effect::Call}, runsJob, notHandedOn});
    return {path.empty() ? nullptr : &entry, std::move(path)};
  }

  Watchdog recoveryAtStartUp() const {
    const EntryPoint& startUp = type_.startUp();
    if (Occurrence restart = restartFrom(startUp))
      return {Verdict::RecoveredAtStartUp, &restart.step(), &startUp, restart};
    const auto acts = [&](const Step& step) {
      return step.is(Effect::Arm) || (step.place && isState(*step.place) && !step.has(Trait::Unclear));
    };
    for (const Path& path :
         findAll(stepsOf(*startUp.code), {durableWrites | Effects{Effect::Arm, Effect::Remote}, acts}))
      if (changesStatus(*path.back()) ||
          findGuard(path, [&](const Guard& guard) { return consultsState(guard); }))
        return {Verdict::RecoveredAtStartUp, path.back(), &startUp};
    return {Verdict::NeverArmed};
  }

  /// The storage goes to a library that may arm, and the class has a handler for it to use.
  bool isOutOfView() const {
    const bool hasHandler = type_.type().opaque || std::ranges::any_of(type_.entries(), &EntryPoint::isWake);

    // Storage alone is not enough to resume anything: a handler must attend to the job.
    const bool mayBeResumed =
        !type_.steps(Effect::Escape).empty() &&
        (state_.empty() || type_.type().opaque || type_.selfEscapes() ||
         std::ranges::any_of(type_.entries(), [&](const EntryPoint& it) {
           return it.isWake() && (it.code->effects.has(Effect::Escape) || restartFrom(it) || attends(it));
         }));
    return type_.reachesSyntaxError() || (hasHandler && mayBeResumed) ||
           (type_.type().opaque && !type_.type().framework) ||
           reaches(detachment_.steps, {{Effect::Recovered}});
  }

  std::vector<const Step*> withoutJob(std::vector<const Step*> steps) const {
    std::erase_if(steps, [&](const Step* step) { return std::ranges::count(detachment_.steps, step) > 0; });
    return steps;
  }

  /// The arms inside the job that come before its work or with each round of it.
  std::vector<const Step*> armsInJob() const {
    const Job& job = detachment_.job;
    std::vector<const Step*> found;
    for (const Path& path : findAll(detachment_.steps, {{Effect::Arm}, anyStep, startsNormally}))
      if (comesBefore(path, job.path) || job.form == Job::Form::Named ||
          (job.loop && std::ranges::any_of(path, [&](const Step* step) { return step->isIn(*job.loop); })))
        found.push_back(path.back());
    return found;
  }

  const Step* deletionAtStart() const {
    if (!armsInJob().empty())
      return nullptr;
    const auto isOwnAlarm = [](const Step& step) { return !step.has(Trait::Scheduled); };
    if (const Path first = findFirst(detachment_.steps, {{Effect::Disarm}, isOwnAlarm, startsNormally});
        !first.empty() && detachment_.job.form != Job::Form::Named &&
        comesBefore(first, detachment_.job.path) && !first.back()->guards && !first.back()->loop)
      return first.back();
    const Step* deletion = nullptr;
    for (const Step* step : stepsBefore(detachment_.start.path))
      if (reaches(*step, {{Effect::Arm}}))
        deletion = nullptr;
      else if (const Path path = findFirst(std::array{step}, {{Effect::Disarm}, isOwnAlarm}); !path.empty())
        deletion = path.back();
    return reaches(withoutJob(stepsAfter(detachment_.start.path)), {{Effect::Arm}}) ? nullptr : deletion;
  }

  /// The arms that may be pending while the job runs: its own, and those of a chain that is always going.
  std::vector<const Step*> arms() const {
    std::vector<const Step*> found = armsInJob();
    for (const Path& path : findAll(withoutJob(stepsAround(detachment_.start.path)), {{Effect::Arm}}))
      found.push_back(path.back());
    const auto outsideJob = [&](const Step& step) { return step.startsNow() && !isJob(step.callee); };
    for (const Step* arm : type_.steps(Effect::Arm)) {
      const bool repeats = arm->has(Trait::Recurring) ||
                           std::ranges::any_of(type_.wokenBy(*arm), [&](const EntryPoint* handler) {
                             return reaches(stepsOf(*handler->code), {{Effect::Arm}, anyStep, outsideJob});
                           });
      if (std::ranges::any_of(type_.occurrences(*arm, outsideJob), [&](const Occurrence& it) {
            return it.entry->role == Role::StartUp ||
                   (repeats && !it.entry->isWake() && !isJob(it.entry->code) && !it.entry->alsoCalledInside);
          }))
        found.push_back(arm);
    }
    return found;
  }

  Watchdog judge(const Step& arm, const EntryPoint& handler) const {
    if (const Occurrence restart = restartFrom(handler)) {
      const bool isDetached = std::ranges::any_of(restart.path, &Step::isDetached);
      const bool renews = arm.has(Trait::Recurring) || handler.code->effects.has(Effect::Arm);
      return {isDetached && !renews ? Verdict::NotRenewed : Verdict::Watched, &arm, &handler, restart};
    }
    return {attends(handler) ? Verdict::Watched : Verdict::HandlerIgnoresJob, &arm, &handler};
  }

  bool attends(const EntryPoint& handler) const {
    // A statement that cannot be read may name any table, but not a key of the key-value store.
    const bool usesSql =
        (detachment_.handOff.record && detachment_.handOff.record->has(Trait::UsesSql)) ||
        reaches(detachment_.steps,
                {durableWrites, [](const Step& step) { return step.has(Trait::UsesSql); }, anyStep});
    const HandOff& handOff = detachment_.handOff;
    const std::optional<Change> busy =
        handOff.isStatus ? changeBy(*handOff.record, handOff.cell) : std::nullopt;
    const auto touchesState = [&](const Step& step) {
      const bool prunesOthers =
          busy && step.is(Effect::Delete) && passesOver(step, handOff.cell, busy->value.string());
      return step.place && isState(*step.place) && !prunesOthers &&
             (usesSql || !step.has(Trait::UsesSql) || !step.place->key.empty());
    };
    const auto readsField = [&](const Step& step) {
      return std::ranges::any_of(type_.placesBehind(step.value.origins),
                                 [&](const Place* place) { return isState(*place); });
    };
    const std::span<const Step* const> steps = stepsOf(*handler.code);
    // To look at the job and then do nothing resumes nothing.
    return handler.code->effects.hasAny(durableWrites |
                                        Effects{Effect::Remote, Effect::Escape, Effect::Recovered}) &&
           (reaches(steps, {{Effect::Recall}, readsField}) ||
            reaches(steps, {durableWrites | Effects{Effect::Read, Effect::Remote}, touchesState}));
  }

  const DurableClass& type_;
  const Detachment& detachment_;
  /// The stored places that the job or its hand-off changes.
  std::set<const Place*> state_;
  std::vector<const ir::Function*> functions_;
};

} // namespace

Progress progressOf(const Detachment& detachment) {
  using Verdict = Progress::Verdict;
  const Job& job = detachment.job;
  if (job.form == Job::Form::Monitor || job.form == Job::Form::Sleep ||
      reaches(detachment.steps, {{Effect::Escape, Effect::Recovered}, anyStep, anyStep}))
    return {Verdict::NotApplicable};
  const auto anyButFailure = [](const Step& step) { return !step.isInCatch(); };
  Path checkpoint;
  if (job.repeated) {
    checkpoint = findFirst(job.round(), {durableWrites, savesPosition, anyButFailure});
    // A row in D1 outlasts a restart as the object's own storage does.
    const auto savesRow = [](const Step& it) {
      return it.place && it.access() != Effect::Read && savesPosition(it);
    };
    if (checkpoint.empty())
      checkpoint = findFirst(job.round(), {{Effect::Remote}, savesRow, anyButFailure});
    // A job in phases that saves between them has progress, even if one phase is a loop.
    if (const std::vector<Path> earlier = writesBetweenWaits(detachment, job.path);
        checkpoint.empty() && earlier.size() > 1)
      checkpoint = earlier[0];
  } else if (const std::vector<Path> between = writesBetweenWaits(detachment, {}); !between.empty()) {
    checkpoint = between[0];
  } else if (job.form == Job::Form::Named) {
    checkpoint =
        findFirst(detachment.steps, {durableWrites, [](const Step& step) { return step.loop != nullptr; }});
    if (!checkpoint.empty() && onlyReadsStream(*job.path.back()->callee))
      return {Verdict::NoFreshOperation, checkpoint};
  }
  // A model's tools, the callbacks of other code out of view, and the rounds of a stream come between steps.
  const auto isBetweenSteps = [](const Step& step) {
    return step.reach().hasAny(durableWrites) &&
           (step.timing == Timing::Handler || (step.loop && step.loop->form == Loop::Form::Stream));
  };
  for (const Path& way :
       findAll(detachment.steps, {durableWrites | Effects{Effect::Call}, isBetweenSteps, anyButFailure}))
    if (const Path rest = findFirst(std::array{way.back()}, {durableWrites, savesPosition, anyButFailure});
        checkpoint.empty() && !rest.empty())
      checkpoint = joined({way.begin(), way.end() - 1}, rest);
  return {checkpoint.empty() ? Verdict::NothingSaved : Verdict::Checkpointed, checkpoint};
}

Watchdog watchdogOf(const DurableClass& type, const Detachment& detachment) {
  return WatchdogFinder(type, detachment).find();
}

} // namespace durable
