#pragma once

#include <string_view>

/// What the flags that a date turns on do to a Worker.
namespace durable {

struct FlagEffect {
  std::string_view flag;
  /// One line, without a full stop.
  std::string_view meaning;
  /// Pieces of code that it may change, with `|` between them. `'` stands for either quote.
  std::string_view signs = {};
  /// It matters only to a Worker whose config has this key.
  std::string_view configKey = {};
};

/// Null for a flag that has no published description.
const FlagEffect* effectOf(std::string_view flag);
bool isForPython(std::string_view flag);
/// On or off, it changes nothing.
bool isObsolete(std::string_view flag);

} // namespace durable
