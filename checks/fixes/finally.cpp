#include "checks/fixes/fixes.h"
#include "checks/fixes/try_wrapper.h"
#include "parsers/text.h"

#include <iterator>

namespace durable::fixes {
namespace {

using ir::Kind;
using ir::Node;

/// What the site's statement gives a value to, if that is all it does.
const Node* targetOf(const Site& site) {
  const Node& statement = site.statement();
  if (!site.block())
    return nullptr;
  if (statement.kind == Kind::Declare)
    return statement[0].kind == Kind::Name ? &statement[0] : nullptr;
  const bool assigns = statement.kind == Kind::Discard && statement[0].kind == Kind::Assign;
  return assigns && statement[0].text.empty() ? &statement[0][0] : nullptr;
}

size_t positionOf(Nodes statements, const NodeFilter& wanted) {
  return std::ranges::find_if(statements,
                              [&](const Node* statement) {
                                return statement->kind == Kind::Discard && wanted((*statement)[0]);
                              }) -
         statements.begin();
}

bool awaits(Nodes statements) {
  return anyDirectly(statements, [](const Node& node) {
    return node.kind == Kind::Await || (node.kind == Kind::ForEach && node.text == "await");
  });
}

/// Whether a `break` or a `continue` may lead out of the statements.
bool jumpsOut(Nodes statements, bool isInLoop = false) {
  return std::ranges::any_of(statements, [&](const Node* node) {
    return node && (isKind(*node, {Kind::Break, Kind::Continue})
                        ? !isInLoop || !node->text.empty()
                        : jumpsOut(node->operands, isInLoop || isKind(*node, {Kind::While, Kind::ForEach})));
  });
}

/// The steps that the statements take, of the call in which `first` is.
std::vector<const Step*> stepsIn(Nodes statements, const Step& first) {
  const Span span{statements.front()->span.begin, statements.back()->span.end};
  std::vector<const Step*> steps;
  std::ranges::copy_if(first.owner->steps, std::back_inserter(steps),
                       [&](const Step* step) { return span.contains(step->at.span); });
  return steps;
}

/// Whether some of the work may go on after the statements have failed, and so still need its flag or timer.
bool mayOutliveFailure(Nodes statements, const Step& first) {
  const auto combines = [](const Node& node) {
    return node.kind == Kind::Member && node[0].text == "Promise" &&
           isOneOf(node.text, {"all", "any", "race"});
  };
  const auto runsAlongside = [](const Step& step) {
    const bool isAwaitedLater = step.consumer && step.consumer.span.begin >= step.at.span.end;
    return step.reach().hasAny(waits) &&
           (!step.isWaitedFor() || isAwaitedLater || step.has(Trait::Concurrent) || step.has(Trait::Raced));
  };
  return anyWithin(statements, combines) ||
         !findFirst(stepsIn(statements, first),
                    {waits | Effects{Effect::Call, Effect::Promise, Effect::Timeout}, runsAlongside, anyStep})
              .empty();
}

/// Whether nothing is lost if the timer does not fire after a failure. One that saves a buffer or releases a
/// lock may be all that tidies up then.
bool isDispensable(const Site& site, const Step& timer) {
  constexpr Effects lasting =
      durableWrites | waits | Effects{Effect::Assign,     Effect::Arm,     Effect::Disarm,
                                      Effect::ClearTimer, Effect::Inherit, Effect::Escape};
  if (!timer.callee || timer.callee->effects.hasAny(lasting))
    return false;
  if (timer.is(Effect::Interval))
    return true;
  const std::string_view code = site.text(site.function().span);
  return !containsName(code, "addEventListener") && !containsName(code, "onabort") &&
         !anyWithin(std::array{timer.callee->function->body}, [](const Node& node) {
           return node.kind == Kind::Call && !isCallOf(node, "abort") &&
                  !(node[0].kind == Kind::Member && node[0][0].text == "console");
         });
}

} // namespace

Fixes clearInFinally(const Step& timer, const TimerFate& fate) {
  const std::optional<Site> site = Site::of(timer);
  const Node* handle = site ? targetOf(*site) : nullptr;
  if (!handle || handle->kind != Kind::Name || !handle->variable ||
      handle->variable->owner != &site->function())
    return {};
  const Node& statement = site->statement();
  if ((statement.kind == Kind::Declare ? statement[1] : statement[0][1]).span != timer.at.span)
    return {};
  const auto isHandle = [&](const Node& node) {
    return node.kind == Kind::Name && node.variable == handle->variable;
  };
  const auto clears = [&](const Node& node) {
    return (isCallOf(node, "clearInterval") || isCallOf(node, "clearTimeout")) && node.optional(1) &&
           isHandle(node[1]);
  };
  const Nodes rest = site->after();
  const TryWrapper wrapper(*site);
  const std::string clear =
      concat(timer.is(Effect::Interval) ? "clearInterval(" : "clearTimeout(", handle->text, ")");
  const size_t position = positionOf(rest, clears);
  const bool endsWithWork = position < rest.size();

  std::optional<Edit> edit;
  bool changesTypes = false;
  if (endsWithWork) {
    // Clearing twice is harmless, so the `try` may also reach past a clear that stays where it is.
    const std::optional<Edit> wide =
        handle->variable->reassigned ? std::nullopt : wrapper.addCleanUp(position + 1, clear);
    edit = wrapper.moveCleanUp(position);
    changesTypes = wrapper.changesTypes(position);
    if (wide && (!edit || changesTypes)) {
      edit = wide;
      changesTypes = false;
    }
  } else if (fate.verdict == TimerFate::Verdict::ClearSkipped ? anyDirectly(rest, clears) : awaits(rest)) {
    edit = wrapper.addCleanUp(rest.size(), clear);
  }
  if (!edit)
    return {};
  // With no clear at the end of the work, with an early return of a promise or a stream, or with a handle
  // that is passed on, the timer may be meant to outlive the function.
  const Nodes work = rest.first(position);
  const auto handsBack = [](const Node& node) {
    return node.kind == Kind::Return && anyWithin(node.operands, [](const Node& part) {
             return isKind(part, {Kind::Call, Kind::New, Kind::Name, Kind::This});
           });
  };
  const auto passesOn = [&](const Node& node) {
    return !clears(node) &&
           std::ranges::any_of(node.operands, [&](const Node* it) { return it && isHandle(*it); });
  };
  const bool isSafe = endsWithWork && !work.empty() && !changesTypes && !anyDirectly(work, handsBack) &&
                      !anyWithin(work, passesOn) && isDispensable(*site, timer) &&
                      !mayOutliveFailure(work, timer);
  return {{concat("Clear the ", timer.is(Effect::Interval) ? "interval" : "timer", " in a `finally` block"),
           isSafe,
           {*edit}}};
}

Fixes resetInFinally(const Step& assignment) {
  const std::optional<Site> site = Site::of(assignment);
  const Node* flag = site ? targetOf(*site) : nullptr;
  if (!flag || site->statement().kind == Kind::Declare)
    return {};
  const auto resets = [&](const Node& node) {
    return node.kind == Kind::Assign && site->text(node[0].span) == site->text(flag->span) &&
           (node[1].kind == Kind::Nothing || (node[1].kind == Kind::Boolean && node[1].number == 0));
  };
  const Nodes rest = site->after();
  const size_t position = positionOf(rest, resets);
  const TryWrapper wrapper(*site);
  const std::optional<Edit> edit = position < rest.size() ? wrapper.moveCleanUp(position) : std::nullopt;
  if (!edit)
    return {};
  // An early way out may leave the flag set on purpose, and after an early reset it may be someone else's.
  const Nodes work = rest.first(position);
  const bool leavesEarly =
      anyDirectly(work, [](const Node& node) { return node.kind == Kind::Return; }) || jumpsOut(work);
  const auto isOnFlag = [&](const Step& step) { return step.place == assignment.place; };
  const bool isSafe = !leavesEarly &&
                      findFirst(stepsIn(work, assignment), {{Effect::Assign}, isOnFlag, anyStep}).empty() &&
                      !mayOutliveFailure(work, assignment) && !wrapper.changesTypes(position);
  return {{"Reset the flag in a `finally` block", isSafe, {*edit}}};
}

} // namespace durable::fixes
