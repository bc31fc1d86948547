#include "checks/facts/claims.h"
#include "checks/facts/paths.h"
#include "checks/facts/recovery.h"
#include "checks/fixes/fixes.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

using Kind = Atom::Kind;

/// One failure leaves a guard against running twice set. `exit` is the `await` whose rejection skips the
/// reset, or the `return` that does after a failure.
Finding skipFinding(const DurableClass& type, const Occurrence& set, const Place& flag, const Guard& check,
                    const Step& exit, const Step& reset) {
  const Step& raise = set.step();
  const bool isCaught = exit.is(Effect::Return) || exit.is(Effect::Throw);
  return {
      .at = sourceOfValue(set.path).at,
      .message = concat(isCaught ? "one failure" : "one rejected `await`", " leaves ",
                        ticked(flag.describe()), " set, and later calls are turned away ",
                        !raise.keepsPromise() && type.isDurable(*raise.place) ? "for good, since it is stored"
                                                                              : "until the object restarts"),
      .label = "set here",
      .help = "reset it in a `finally` block",
      .evidence = Story()
                      .at(check.at, "turns calls away while it is set")
                      .at(exit, isCaught ? "after a failure, this skips the reset"
                                         : "if this rejects, the reset is skipped")
                      .at(reset, "this would reset it"),
      .fixes = raise.keepsPromise() || flag.member != raise.place->member || check.branch->owner != exit.owner
                   ? fixes::Fixes()
                   : fixes::resetInFinally(raise),
  };
}

/// SQLite has no booleans, so a stored flag may be a 1, and it may be one column of a row.
std::optional<Mark> storedFlagOf(const Step& write) {
  for (const Mark& mark : marksBy(write))
    if ((write.has(Trait::OnRows) ? !write.filter.empty() && !mark.cell.member.empty()
                                  : mark.cell.member == write.place->member) &&
        (mark.isFlag() || (mark.value.constant() && mark.value.least() == 1.0)))
      return mark;
  return std::nullopt;
}

/// Whether the check passes again once the flag holds this value.
bool letsIn(const Guard& check, const Mark& flag, const Value& value) {
  if (flag.step->has(Trait::AddsKey) || flag.value.has(Kind::Boolean))
    return value.truth() == false;
  return check.anyTest([&](const Comparison& test, bool holds) {
    const bool passes = test.operation.empty() ? value.truth() == true
                                               : std::ranges::equal(test.right.atoms(), value.atoms());
    return test.left.origins.mentions(flag.cell) && holds == passes;
  });
}

/// The flag is raised past its own check, success always lowers it, and a rejection does not.
std::optional<Finding> skippedReset(const DurableClass& type, const Occurrence& set, const Mark& flag) {
  const Guard* check = checkAgainst(flag, set.path);
  const auto level = check ? std::ranges::find(set.path, check->branch->owner, &Step::owner) : set.path.end();
  if (level == set.path.end())
    return std::nullopt;
  // A stored phase moves on to another, and need not let calls in again.
  const bool isDurable = type.isDurable(flag.cell);
  const auto lowers = [&](const Step& step) {
    const std::optional<Change> change =
        step.place == flag.step->place ? changeBy(step, flag.cell) : std::nullopt;
    const bool movesOn =
        change && isDurable && change->value.constant() && change->value.string() != flag.value.string();
    return change && (movesOn || step.is(Effect::Delete) || letsIn(*check, flag, change->value));
  };
  const Search toReset{stateChanges, lowers, anyStep};
  const auto followsSuccess = [](const Step& it) {
    return (it.isWaitedFor() || rejectionBefore(it)) && !it.isInCatch();
  };
  // A helper that checks and raises it tells its caller whether to go on.
  const bool tellsCaller = level != set.path.begin() && check->branch->owner->result.has(Kind::Boolean) &&
                           !reaches(stepsAfter(**level), toReset);
  const Step* from = tellsCaller ? level[-1] : *level;
  const auto asksHelper = [&](const Value& it) { return tellsCaller && it.origins.mentions(flag.cell); };
  const Path reset = findFirst(stepsAfter(*from), {stateChanges, lowers, followsSuccess});
  if (reset.empty())
    return std::nullopt;
  const Step* rejection = rejectionBefore(*reset[0]);
  if (rejection && reaches(stepsAfter(*reset[0]), toReset))
    return std::nullopt;
  // Only a rejection on the way to the reset skips it.
  const Step* exit = rejection ? nullptr : Paths(type, Scenario::Any, toReset, asksHelper).exitAfter(*from);
  // The failure may be caught, and still lead past the reset.
  if (exit && !exit->is(Effect::Reject) &&
      Paths(type, Scenario::Succeeding, toReset, asksHelper).mustAfter(*from))
    rejection = Paths(type, Scenario::Rejecting, toReset, asksHelper).exitAfter(*from);
  if (exit && exit->is(Effect::Reject) && std::ranges::count(exit->value.atoms(), from, promisedStep) == 0 &&
      std::ranges::any_of(stepsBefore(*reset[0]),
                          [&](const Step* it) { return it->is(Effect::Await) && it->at == exit->at; }))
    rejection = exit;
  const auto callerMends = [&](const Step* call) {
    return reaches(stepsAfter(*call), Paths::in(type, Scenario::Rejecting).within(toReset));
  };
  if (rejection && std::none_of(set.path.begin(), std::ranges::find(set.path, from), callerMends))
    return skipFinding(type, set, flag.cell, *check, *rejection, *reset.back());
  return std::nullopt;
}

/// Callers share a promise in a field, which clears the field as it succeeds and not if it rejects.
std::optional<Finding> keptRejection(const DurableClass& type, const Step& keep) {
  const Step* call = promisedStep(*keep.value.find(Kind::Pending));
  const Guard* check =
      keep.findGuard([&](const Guard& it) { return it.condition.origins.mentions(*keep.place); });
  if (!call || !call->callee || !check || keep.value.find(Kind::Pending)->flag)
    return std::nullopt;
  const auto clears = [&](const Step& it) { return it.place == keep.place && it.value.isNothing(); };
  const Search toReset{{Effect::Assign}, clears, anyStep};
  const std::vector<Path> resets = findAll(joined({call}, stepsAfter(keep)), toReset);
  if (resets.size() != 1 || resets[0].back()->isInCatch())
    return std::nullopt;
  const Step& reset = *resets[0].back();
  const auto asksAboutIt = [&](const Value& it) { return it.origins.mentions(*keep.place); };
  const auto rejectsCall = [&](const Step& it) { return &it == call || passesRejectionOn(it); };
  for (const Path& remote : findAll(std::array{call}, {{Effect::Remote}, anyStep, rejectsCall}))
    if (const Step* exit = Paths(type, Scenario::Any, toReset, asksAboutIt)
                               .exitAfter(reset.owner == keep.owner ? keep : *remote[1]);
        exit && exit->is(Effect::Reject) && (reset.owner == keep.owner || reset.owner == call->callee))
      return skipFinding(type, type.occurrence(keep), *keep.place, *check, *exit, reset);
  return std::nullopt;
}

void checkReset(const DurableClass& type, const Mark& flag, Context& context) {
  // What is stored may be put right by a later wake.
  if (type.isDurable(flag.cell) && (std::ranges::any_of(type.entries(), &EntryPoint::isWake) ||
                                    type.startUp().code->effects.hasAny(durableWrites)))
    return;
  for (const Occurrence& set : type.occurrences(*flag.step, anyStep))
    if (std::optional<Finding> stuck = skippedReset(type, set, flag))
      return context.report(std::move(*stuck));
}

void checkResets(const DurableClass& type, Context& context) {
  for (const Step* raise : joined(type.steps(Effect::Assign), type.steps(Effect::Write))) {
    if (raise->keepsPromise() && raise->keepsInField())
      if (std::optional<Finding> stuck = keptRejection(type, *raise))
        context.report(std::move(*stuck));
    if (raise->place && raise->place->isStored() == raise->is(Effect::Write))
      for (const Mark& flag : marksBy(*raise))
        if (flag.isFlag() ||
            (!raise->has(Trait::Mutates) && flag.value.constant() && flag.value.least() > 0.0))
          checkReset(type, flag, context);
  }
}

void checkStoredFlag(const DurableClass& type, const Detachment& job, Context& context) {
  const Occurrence restart = watchdogOf(type, job).restart;
  if (!restart)
    return;
  const Path resumed =
      joined({restart.path.begin(), restart.path.end() - 1}, findFirst(std::array{&restart.step()}, {waits}));

  const auto outsideJob = [&](const Step& step) { return step.startsNow() && &step != &restart.step(); };
  for (const Path& set : findAll(joined(stepsBefore(job.start.path), job.steps), {{Effect::Write}})) {
    const Step& write = *set.back();
    const std::optional<Mark> flag = storedFlagOf(write);
    // What the job writes once it has done its work is an outcome, not a flag.
    const bool isOutcome = std::ranges::count(job.steps, set[0]) > 0 && !comesBefore(set, job.job.path);
    const Guard* check = isOutcome || !flag ? nullptr : checkAgainst(*flag, resumed);
    const auto sets = [&](const Step& it) {
      return it.place && it.place->overlaps(*write.place) && it.place->key == write.place->key;
    };
    const Search releases{durableWrites, sets, outsideJob};
    // A check that also asks a field, which a restart clears, may let the watchdog in.
    if (check && !check->condition.origins.has(Source::Field) &&
        !reaches(stepsOf(*restart.entry->code), releases) &&
        !reaches(stepsOf(*type.startUp().code), releases))
      context.report({
          .at = sourceOfValue(type.occurrence(write).path).at,
          .message =
              concat(ticked(write.place->describe()),
                     " is in storage, so after a restart it turns away the watchdog that should resume ",
                     job.subject()),
          .label = "set here",
          .help = "keep this guard in a field, which a restart clears, or store a lease that expires",
          .evidence = Story()
                          .reaching(type.occurrence(write))
                          .at(check->at, "the flag of the run that was cut off is still set"),
          .overrules = {{"missing-watchdog", job.at}},
      });
  }
}

/// The flag waits for the answer to one detached call. That is too little to be a job, which would need a
/// watchdog.
void checkFlagOfLoneCall(const DurableClass& type, std::span<const Step* const> work, Context& context) {
  const Path call = findFirst(work, {{Effect::Remote}, [&](const Step& it) { return !isQuick(type, it); }});
  for (const Occurrence& start : call.empty() ? std::vector<Occurrence>() : type.occurrences(*work[0]))
    for (const Path& set :
         findAll(start.entry->isAskedFor() ? stepsBefore(start.path) : Path(), {{Effect::Write}}))
      for (const Mark& mark : marksBy(*set.back())) {
        const Search changes{durableWrites,
                             [&](const Step& it) { return !it.place || changeBy(it, mark.cell); }};
        const auto mayRelease = [&](const EntryPoint& it) {
          return (it.isWake() || it.role == Role::StartUp) && reaches(stepsOf(*it.code), changes);
        };
        const Guard* check = mark.isFlag() ? checkAgainst(mark, start.path) : nullptr;
        if (check && !check->condition.origins.has(Source::Field) && reaches(work, changes) &&
            std::ranges::none_of(type.entries(), mayRelease) && !type.isPartlyOutOfView()) {
          const Path way = branchOff(start.path, set);
          context.report({
              .at = type.siteOf(way).at,
              .message = concat("a deploy or restart during ", describeOperation(*call.back()),
                                " leaves the mark in ", ticked(set.back()->place->describe()),
                                " set for good, and later calls are turned away"),
              .label = "set here",
              .help = "store the time with the mark, and let a call in once the mark is too old",
              .evidence = Story()
                              .reaching({start.entry, way})
                              .at(check->at, "turns calls away while it is set")
                              .at(*call.back(), "nothing takes this up again"),
          });
          return;
        }
      }
}

void checkStuckBusyFlag(const DurableClass& type, Context& context) {
  checkResets(type, context);
  const std::vector<const Detachment*> jobs = handedOffJobs(type, context.jobLimits());
  for (const Detachment* job : jobs)
    checkStoredFlag(type, *job, context);
  for (const std::vector<const Step*>& work : detachedWork(type))
    if (!Jobs::of(type, context.jobLimits()).startedBy(work) &&
        std::ranges::none_of(jobs, [&](const Detachment* it) { return it->steps[0] == work[0]; }))
      checkFlagOfLoneCall(type, work, context);
}

} // namespace

Rule stuckBusyFlag() {
  return {.name = "stuck-busy-flag",
          .summary = "A guard against running twice stays set.",
          .thresholds = jobThresholds(),
          .checkClass = checkStuckBusyFlag};
}

} // namespace durable::rules
