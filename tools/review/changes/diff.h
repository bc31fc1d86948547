#pragma once

#include "parsers/source_file.h"

#include <map>
#include <optional>
#include <span>

namespace durable::review {

/// A line of the new file that a diff shows.
struct DiffLine {
  uint32_t number = 0;
  /// 0 if it was added.
  uint32_t oldNumber = 0;
  std::string text;

  bool isAdded() const { return oldNumber == 0; }
};

struct Hunk {
  uint32_t oldBegin = 0;
  /// The first line after the hunk, in each file.
  uint32_t oldEnd = 0;
  uint32_t newEnd = 0;
  std::vector<DiffLine> lines;
};

/// Reads the unified diff of one file.
std::vector<Hunk> hunksIn(std::string_view patch);

struct FileDiff {
  std::string oldPath;
  std::vector<Hunk> hunks;
  /// The file changed, but the forge does not show how.
  bool lacksPatch = false;

  /// The diff's lines for lines `first` to `last` of the file. Empty unless one hunk shows them all. Hunks
  /// are found by their text, so the file may be from a merge commit, in which they have moved.
  std::span<const DiffLine> linesFor(const SourceFile& file, uint32_t first, uint32_t last) const;
  /// Whether any of these lines of the file was added or changed. Without a patch, any may have been.
  bool touches(const SourceFile& file, uint32_t first, uint32_t last) const;
  /// Where a line of the old file is now. Nothing if it was changed or removed.
  std::optional<uint32_t> follow(uint32_t oldNumber) const;
};

struct Diff {
  /// By path in the repository. A deleted file is under its old path.
  std::map<std::string, FileDiff> files;
  /// The forge does not list all changed files.
  bool isCutShort = false;

  const FileDiff* find(const std::string& path) const;
};

} // namespace durable::review
