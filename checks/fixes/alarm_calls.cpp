#include "checks/facts/alarms.h"
#include "checks/fixes/fixes.h"
#include "checks/fixes/site.h"
#include "parsers/text.h"

#include <cmath>

namespace durable::fixes {
namespace {

using ir::Kind;
using ir::Node;

/// The text of an operand, in parentheses unless its own operator is one of those that bind tightly enough.
std::string operand(const Site& site, const Node& node, std::initializer_list<std::string_view> tight) {
  const std::string_view text = site.text(node.span);
  const bool isLoose = node.kind == Kind::Binary
                           ? !isOneOf(node.text, tight)
                           : node.kind == Kind::Logical || node.kind == Kind::Conditional ||
                                 node.kind == Kind::Assign || node.kind == Kind::Sequence;
  return isLoose ? concat("(", text, ")") : std::string(text);
}

/// Which unit makes a round time of it: 86400 is a day or 86.4 s, and 2592000 is 30 days or 43.2 minutes.
bool looksLikeSeconds(double delay) {
  const auto isMultipleOf = [&](double unit) { return std::fmod(delay, unit) == 0; };
  if (isMultipleOf(1000))
    return isMultipleOf(24 * 60 * 60) && !isMultipleOf(60 * 1000);
  return delay < 100 || isMultipleOf(60);
}

} // namespace

Fixes makeEpochMilliseconds(const DurableClass& type, const Path& arm) {
  const Step& set = *arm.back();
  const Step& source = sourceOfValue(arm);
  const std::optional<Site> site = Site::of(source);
  const Node* call = site ? site->enclosing(Kind::Call) : nullptr;
  if (!call || call->span != source.at.span ||
      std::ranges::count(call->operands, Kind::Spread, &Node::kind) > 0)
    return {};
  // The same line may serve a caller that passes a true time.
  const auto servesOthers = [&](const Step* other) {
    return !isInThePast(*other) ||
           other->value.has(Atom::Kind::EpochSeconds) != set.value.has(Atom::Kind::EpochSeconds);
  };
  for (const Step* other : type.steps(Effect::Arm))
    if (servesOthers(other) && std::ranges::count(type.occurrence(*other).path, source.at, &Step::at) > 0)
      return {};
  const bool isDirect = &source == &set;
  const size_t position = isDirect ? 0
                                   : std::ranges::find(source.arguments, set.value.first, &Value::first) -
                                         source.arguments.begin();
  const Node* time = call->optional(position + 1);
  if (!time || (time->kind == Kind::New && !time->optional(1)))
    return {};
  if (time->kind == Kind::New)
    time = time->optional(1);

  // None is safe: the unit is a guess, and the program has so far run with an alarm that fires at once.
  const auto rewrite = [&](std::string title, std::string text) {
    return Fix{std::move(title), false, {site->replace(time->span, std::move(text))}};
  };
  const std::string scaled = concat(operand(*site, *time, {"*"}), " * 1000");
  if (set.value.has(Atom::Kind::EpochSeconds))
    return {rewrite("Multiply the time by 1000", scaled)};
  Fixes readings{rewrite("Add `Date.now()`, taking the delay as milliseconds",
                         concat("Date.now() + ", operand(*site, *time, {"*", "/", "+", "-"}))),
                 rewrite("Add `Date.now()`, taking the delay as seconds", concat("Date.now() + ", scaled))};
  if (looksLikeSeconds(set.value.least().value_or(0)))
    std::ranges::reverse(readings);
  return readings;
}

Fixes renameCallback(const Step& schedule, std::string_view meant) {
  const std::optional<Site> site = Site::of(schedule);
  const Node* call =
      site && !meant.empty() && !meant.starts_with('#') ? site->enclosing(Kind::Call) : nullptr;
  for (const Node* name : call ? call->operands : Nodes())
    if (name->kind == Kind::String && name->text == schedule.name)
      return {{concat("Write ", meant),
               false,
               {site->replace({name->span.begin + 1, name->span.end - 1}, std::string(meant))}}};
  return {};
}

Fixes passDate(const Step& schedule) {
  const std::optional<Site> site = Site::of(schedule);
  const Node* call = site ? site->enclosing(Kind::Call) : nullptr;
  const Node* time = call && schedule.value.has(Atom::Kind::Time) ? call->optional(1) : nullptr;
  // In a helper, other callers may pass a true delay.
  if (!time || time->kind != Kind::Binary || !isCallOf(*call, "schedule"))
    return {};
  return {{"Pass a `Date`",
           false,
           {site->replace(time->span, concat("new Date(", site->text(time->span), ")"))}}};
}

Fixes deleteAlarmFirst(const Step& wipe) {
  const std::optional<Site> site = Site::of(wipe);
  const Node* call = site ? site->enclosing(Kind::Call) : nullptr;
  if (!call || !isCallOf(*call, "deleteAll") || (*call)[0].kind != Kind::Member ||
      !isPlainPath((*call)[0][0]) || expressionOf(site->statement()) != call || !site->block() ||
      !site->startsLine(site->statement().span.begin))
    return {};
  // With the same `await` or `void`, and the same `?.`.
  const uint32_t begin = site->statement().span.begin;
  std::string_view lead = site->text({begin, (*call)[0].span.end});
  lead.remove_suffix((*call)[0].text.size());
  // An object that is only being reset may count on its alarm going on.
  return {{"Delete the alarm first",
           false,
           {site->insertAbove(site->compose(site->indentAt(begin), "$0deleteAlarm();\n", {lead}))}}};
}

Fixes callBaseAlarm(const DurableClass& type, const EntryPoint& handler) {
  // The class's own alarms would still overwrite the base's, and moving them to its scheduler takes a design.
  if (!displacingArms(type).empty())
    return {};
  const ir::Function* function = handler.code->function;
  if (!function || !function->isAsync || function->isArrow || function->body->operands.empty())
    return {};
  const std::optional<Site> site = Site::at(*handler.code->module, (*function->body)[0].span);
  const bool isMethod = std::ranges::any_of(handler.code->module->classes, [&](const ir::Class* it) {
    return std::ranges::any_of(it->members, [&](const ir::Member& member) {
      return member.function == function && !member.isField;
    });
  });
  if (!isMethod || !site || &site->function() != function || site->block() != function->body ||
      !site->startsLine(site->statement().span.begin))
    return {};
  // The handler then also runs each time that the base sets the alarm for itself.
  return {{"Call `super.alarm()` first",
           false,
           {site->insertAbove(
               site->compose(site->indentAt(site->statement().span.begin), "await super.alarm();\n"))}}};
}

} // namespace durable::fixes
