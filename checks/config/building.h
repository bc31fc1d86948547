#pragma once

#include "parsers/config/document.h"

#include <algorithm>

/// Puts config values together.
namespace durable::config {

inline Value unknownAt(Span span = {}) {
  return {.type = Value::Type::Unknown, .span = span};
}

inline Value stringAt(Span span, std::string_view text) {
  return {.type = Value::Type::String, .span = span, .text = std::string(text)};
}

inline Value containerAt(Span span, Value::Type type = Value::Type::Object) {
  return {.type = type, .span = span};
}

/// Adds a member, unless it is absent or null. It keeps the key that it was written with, if any.
inline void addMember(Value& object, std::string_view key, Value member) {
  if (!member || member.is(Value::Type::Null))
    return;
  member.key = key;
  if (member.keySpan == Span())
    member.keySpan = member.span;
  object.items.push_back(std::move(member));
}

/// An object's members, without those that a later one of the same key replaces.
inline std::vector<const Value*> membersOf(const Value& object) {
  std::vector<const Value*> members;
  for (auto item = object.items.rbegin(); item != object.items.rend(); ++item)
    if (!item->key.empty() && std::ranges::count(members, item->key, &Value::key) == 0)
      members.push_back(&*item);
  return {members.rbegin(), members.rend()};
}

} // namespace durable::config
