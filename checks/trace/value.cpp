#include "checks/trace/value.h"

#include "checks/trace/member_index.h"
#include "parsers/text.h"

#include <cmath>

namespace durable {

using Kind = Atom::Kind;

bool Value::isNothing() const {
  return !open && std::ranges::all_of(atoms(), [](const Atom& atom) {
    return atom.kind == Kind::Nothing || atom.kind == Kind::Pending;
  });
}

std::optional<bool> Value::truth() const {
  const auto truthOf = [](const Atom& atom) -> std::optional<bool> {
    switch (atom.kind) {
    case Kind::Nothing: return false;
    case Kind::Boolean:
    case Kind::Number: return atom.number != 0;
    case Kind::String: return atom.isExactString() ? std::optional(!atom.text.empty()) : std::nullopt;
    case Kind::Object:
    case Kind::Closure:
    case Kind::Class: return true;
    // Code tests for these so that it also runs on a mock. Every runtime has them.
    case Kind::Context:
      return isOneOf(atom.member, {"waitUntil", "blockConcurrencyWhile", "acceptWebSocket", "getWebSockets"})
                 ? std::optional(true)
                 : std::nullopt;
    default: return std::nullopt;
    }
  };
  if (open || unstable || count == 0)
    return std::nullopt;
  const std::optional<bool> answer = truthOf(*first);
  const bool agree = std::ranges::all_of(atoms(), [&](const Atom& atom) { return truthOf(atom) == answer; });
  return agree ? answer : std::nullopt;
}

std::optional<double> Value::least(Kind kind) const {
  std::optional<double> best;
  for (const Atom& atom : atoms())
    if (atom.kind == kind && !std::isnan(atom.number))
      best = std::min(best.value_or(atom.number), atom.number);
  return best;
}

std::optional<double> Value::greatest(Kind kind) const {
  std::optional<double> best;
  for (const Atom& atom : atoms())
    if (atom.kind == kind && !std::isnan(atom.number))
      best = std::max(best.value_or(atom.number), atom.number);
  return best;
}

std::string_view Value::string() const {
  const Atom* atom = find(Kind::String);
  return atom ? atom->text : std::string_view();
}

const Value* Value::option(std::string_view name) const {
  for (const Atom& atom : atoms())
    if (atom.kind == Kind::Object)
      if (const Value* value = atom.object->slot(name); value && !value->isNothing())
        return value;
  return nullptr;
}

Value* Object::slot(std::string_view name) {
  const auto found = std::ranges::find_if(slots, [&](const Slot& it) { return isSameText(it.name, name); });
  return found == slots.end() ? nullptr : &found->value;
}

ClassValue::Found ClassValue::find(std::string_view name, bool isStatic, bool setter) const {
  for (const ClassValue* type = this; type && type->definition; type = type->base)
    for (const ir::Member* member : type->index->members(name))
      if (member->isStatic == isStatic && member->function && member->function->isSetter == setter)
        return {member, type};
  return {};
}

Sources sourcesOf(const Value& value) {
  Sources sources = value.origins.sources;
  for (const Atom& atom : value.atoms())
    if (atom.kind == Atom::Kind::Object)
      sources |= atom.object->contents.sources;
  return sources;
}

bool isMadeFrom(const Value& value, const Place& place) {
  // A key that is not known may be any, which is too little to claim anything on.
  const auto names = [&](Origins origins) {
    return (origins.has(Source::Remembered) || place.isOutside()) &&
           std::ranges::any_of(origins.placesLike(place), [&](const Place* it) {
             return it->overlaps(place) && it->isKnown() == place.isKnown();
           });
  };
  return names(value.origins) || std::ranges::any_of(value.atoms(), [&](const Atom& atom) {
           return atom.kind == Atom::Kind::Object && !atom.object->type && names(atom.object->contents);
         });
}

} // namespace durable
