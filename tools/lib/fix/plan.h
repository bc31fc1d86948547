#pragma once

#include "checks/run/analysis.h"

/// Works out what fixing a report would do to its files, and then writes, shows or exports that.
namespace durable::fix {

/// Offsets count the bytes of the file as it was read, with its byte order mark.
struct Replacement {
  uint32_t offset;
  uint32_t length;
  std::string text;
};

struct FileChange {
  std::string path;
  std::string before;
  std::string after;
  /// In order. They turn `before` into `after`.
  std::vector<Replacement> replacements;
  /// How many fixes made the change.
  size_t fixes = 0;
};

struct Plan {
  /// By path.
  std::vector<FileChange> changes;
  /// The findings that are left with only unsafe fixes.
  size_t unsafeLeft = 0;
  /// A file, and why its fixes were given up.
  std::vector<std::pair<std::string, std::string>> refused;
};

/// Fixes the report's findings in memory, and then those that the fixes held up or brought about, until none
/// is left. Findings that were filtered out of the report are not fixed, and `spared` files are not edited.
Plan planFixes(llvm::vfs::FileSystem& fileSystem, const Analysis& analysis, const Report& report,
               bool allowsUnsafe, const std::set<std::string>& spared = {});

/// Removes the fixes that would edit one of the files, and returns the files that they would have edited.
std::set<std::string> withholdFixes(std::vector<Finding>& findings, const std::set<std::string>& files);

} // namespace durable::fix
