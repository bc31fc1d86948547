#pragma once

#include "parsers/config/document.h"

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
  for (const Value& item : object.items) {
    std::erase_if(members, [&](const Value* earlier) { return earlier->key == item.key; });
    if (!item.key.empty())
      members.push_back(&item);
  }
  return members;
}

} // namespace durable::config
