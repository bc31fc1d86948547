#pragma once

#include "checks/project/deploys/definitions.h"

namespace durable {

/// What is the same in every string that an expression gives, such as `room:*`.
struct Shape {
  /// With a `wildcard` for each part that varies.
  std::string pattern;
  /// The names and keys that the varying parts go by on their way here.
  std::set<std::string> parts;
  /// One of those may be put together by code that is out of view, and so have any shape.
  bool isOpen = false;
  /// The function that is given one of them by callers out of view, if any.
  std::string helper;
  /// One of them is new each time.
  bool isRandom = false;
  std::vector<Location> literals;
  /// The variables and members that hold a varying part on its way here, by its place in the pattern.
  std::vector<std::pair<size_t, Code>> holders;

  bool isFixed() const;
  /// "`room:*`", "`*`".
  std::string describe() const;
  /// Whether, given the same input, the two certainly give different strings.
  bool differsFrom(const Shape& other) const;
  /// The word of the other that is a varying part here, as `chat` is if `chat:*` becomes `*:*`, provided that
  /// the code tests or sets that part by the word. Empty if there is none.
  std::string wordThatVariesNow(const Shape& other, Resolver& resolver) const;
};

/// One for each way that the code may go.
std::vector<Shape> shapesOf(Definitions& definitions, Code code);

/// Whether some string fits both patterns, as far as their two ends show.
bool mayMatch(std::string_view pattern, std::string_view other);
std::string withStars(std::string pattern);

} // namespace durable
