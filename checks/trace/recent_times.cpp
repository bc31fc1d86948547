#include "checks/trace/recent_times.h"

namespace durable {
namespace {

using Node = ir::Kind;

/// Whether both name one variable, or the same member of one.
bool isSameTarget(const ir::Node& a, const ir::Node& b) {
  if (a.kind != b.kind || a.text != b.text)
    return false;
  if (a.kind == Node::Member || a.kind == Node::Index)
    return isSameTarget(a[0], b[0]) && (a.kind == Node::Member || isSameTarget(a[1], b[1]));
  return a.kind == Node::This || a.kind == Node::String || (a.kind == Node::Name && a.variable == b.variable);
}

bool goesThrough(const ir::Node& target, const ir::Node& part) {
  return isSameTarget(target, part) || std::ranges::any_of(target.operands, [&](const ir::Node* it) {
           return it && goesThrough(*it, part);
         });
}

} // namespace

void RecentTimes::note(const ir::Node& target, const Value& value, const Activation& code,
                       const Guard* guards, const Loop* loop) {
  std::erase_if(entries_, [&](const Entry& it) { return goesThrough(*it.target, target); });
  constexpr size_t mostEntries = 16;
  if ((target.kind == Node::Member || target.kind == Node::Index) && entries_.size() < mostEntries &&
      !value.origins.has(Source::Remembered) && holdsWithin(value, Atom::Kind::Time))
    entries_.push_back({&target, value, code.steps.size(), guards, loop});
}

const Value* RecentTimes::find(const ir::Node& target, const Activation& code, const Guard* guards,
                               const Loop* loop) const {
  const auto entry =
      std::ranges::find_if(entries_, [&](const Entry& it) { return isSameTarget(*it.target, target); });
  if (entry == entries_.end() || entry->loop != loop)
    return nullptr;
  while (guards && guards != entry->guards)
    guards = guards->outer;
  const auto mayChangeIt = [](const Step* it) {
    return it->callee && it->callee->effects.has(Effect::Assign);
  };
  const size_t first = std::min(entry->nextStep, code.steps.size());
  return guards == entry->guards && std::ranges::none_of(std::span(code.steps).subspan(first), mayChangeIt)
             ? &entry->value
             : nullptr;
}

} // namespace durable
