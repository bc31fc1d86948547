#pragma once

#include "parsers/source_file.h"

#include <optional>

namespace durable::config {

/// A JSON or TOML value that remembers where it was written.
struct Value {
  /// `Unknown` is for a config that is code: the value is there, but only running it would tell what it is.
  enum class Type : uint8_t { Absent, Null, Boolean, Number, String, Date, Array, Object, Unknown };

  Type type = Type::Absent;
  Span span;
  /// For a member of an object.
  std::string key;
  Span keySpan;
  bool boolean = false;
  double number = 0;
  /// A string's contents, or a TOML date as written.
  std::string text;
  /// An array's elements or an object's members, in the order written.
  std::vector<Value> items;

  explicit operator bool() const { return type != Type::Absent; }
  bool is(Type wanted) const { return type == wanted; }
  /// The member, or an absent value. Of duplicate keys the last wins, as in Wrangler. Unknown if an
  /// unknown spread may set it.
  const Value& operator[](std::string_view name) const;
  /// The value itself if it is unknown, or else an unknown element or spread in it. Null if there is none.
  const Value* unknownPart() const;
  /// From the key to the end of the value.
  Span entrySpan() const;
};

struct Document {
  Value root;
  std::vector<Span> comments;
  std::optional<Problem> error;
};

/// JSON with comments and trailing commas.
Document readJson(const SourceFile& file);
/// TOML 1.1.
Document readToml(const SourceFile& file);

} // namespace durable::config
