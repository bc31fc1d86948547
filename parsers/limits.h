#pragma once

#include <string>

/// What the readers refuse, set well above real code. docs/limits.md lists these.
namespace durable::limits {

constexpr size_t fileBytes = size_t{4} * 1024 * 1024;
constexpr size_t scriptNesting = 1000;
constexpr size_t configNesting = 128;
/// Bindings, classes and flags: in one environment, and in all of a config's, which inherit many of them.
constexpr size_t entriesInEnvironment = 2500;
constexpr size_t entriesInConfig = 250'000;
constexpr size_t classesInFile = 1000;
/// Counted from a file's first syntax error. 15,000 lines of code take a sixth of this; noise takes far more.
constexpr size_t parserAllocations = 600'000;
/// How much text the parser may look through, counting what it reads again.
constexpr size_t parserLookahead = 8 * fileBytes;

inline std::string tooDeep(size_t limit) {
  return "it nests deeper than the limit of " + std::to_string(limit) + " levels";
}

} // namespace durable::limits
