#include "checks/fixes/lingering.h"

#include "checks/facts/stray_timeouts.h"
#include "checks/facts/unsettled_waits.h"

namespace durable::fixes {
namespace {

constexpr Effects timerStarts{Effect::Interval, Effect::Timeout};

bool isBrief(const Step& timer) {
  return !timer.value.open && timer.value.greatest().value_or(0) < longTimeoutSeconds * 1000;
}

/// A clear that some other event may reach is not enough, since that event need never come.
bool endsWithItsCall(const DurableClass& type, const Step& timer) {
  const TimerFate fate = fateOf(type, timer);
  return fate.verdict == TimerFate::Verdict::Cleared && fate.clear && fate.clear->owner == timer.owner &&
         fate.clear->index > timer.index;
}

bool timerMayLinger(const DurableClass& type, const Step& timer) {
  // A clear may have the handle of only the first of a chain.
  if (!renewalOf(timer).empty() || (timer.callee && timer.callee->effects.hasAny(timerStarts)))
    return true;
  // A callback out of view may renew it too.
  const bool firesOnce = timer.is(Effect::Timeout) && (timer.callee || timer.has(Trait::Unclearable));
  return !(firesOnce && isBrief(timer)) && !endsWithItsCall(type, timer);
}

/// A loop that goes on until it is told to stop, or that polls, rather than working through something.
bool repeatsWithNoEnd(const Step& step) {
  const bool sleeps = step.reach().has(Effect::Sleep);
  // What is awaited out of view may be the next chunk of a stream.
  if (!step.reach().hasAny(waits) && !step.has(Trait::OfUnresolved))
    return false;
  if (step.has(Trait::Recursive))
    return true;
  for (const Loop* loop = step.loop; loop; loop = loop->outer) {
    const bool awaitsSignal = loop->subject.truth() == true ||
                              loop->subject.origins.hasAny({Source::Field, Source::Sockets, Source::Remote});
    if (loop->form == Loop::Form::Stream ||
        (loop->form == Loop::Form::While && !loop->bound && (sleeps || awaitsSignal)))
      return true;
  }
  return false;
}

} // namespace

bool isWhollyInView(const DurableClass& type, Resolver& resolver) {
  const Framework* framework = type.type().framework;
  if (!type.exceededLimit().empty() || type.isPartlyOutOfView() || (framework && framework->isLibrary()))
    return false;
  return std::ranges::all_of(type.modules(), [&](const ir::Module* module) {
    return module->problems.empty() && std::ranges::all_of(module->variables, [&](const ir::Variable* it) {
             const std::string_view from = it->importedFrom;
             return from.empty() || it->reads == 0 || from.starts_with("cloudflare:") ||
                    !resolver.locate(module->file->path(), from).empty();
           });
  });
}

bool mayLinger(const DurableClass& type) {
  const auto has = [&](Effect effect, const StepFilter& wanted) {
    return std::ranges::any_of(type.steps(effect), [&](const Step* step) { return wanted(*step); });
  };
  const auto lingers = [&](const Step& timer) { return timerMayLinger(type, timer); };
  const Search endless{waits | Effects{Effect::Call, Effect::Promise, Effect::Reject}, repeatsWithNoEnd,
                       anyStep};
  const auto loops = [&](const EntryPoint& entry) {
    return !findFirst(stepsOf(*entry.code), endless).empty();
  };
  return has(Effect::LibraryTimer, anyStep) || has(Effect::Interval, lingers) ||
         has(Effect::Timeout, lingers) || has(Effect::Sleep, std::not_fn(isBrief)) ||
         std::ranges::any_of(type.entries(), loops) || !unsettledWaits(type).empty();
}

} // namespace durable::fixes
