#include "tools/review/changes/diff.h"

#include <algorithm>
#include <llvm/ADT/StringRef.h>
#include <tuple>

namespace durable::review {
namespace {

/// Reads "START" or "START,COUNT" after the sign. An empty range names the line before it.
uint32_t firstLineAfter(char sign, llvm::StringRef header) {
  llvm::StringRef range = header.split(sign).second;
  uint32_t start = 0;
  range.consumeInteger(10, start);
  // A malformed header must not make later sums overflow.
  return std::clamp(range.consume_front(",0") ? start + 1 : start, 1U, 1U << 30);
}

bool showsHunkAt(const SourceFile& file, const Hunk& hunk, uint32_t start) {
  for (uint32_t i = 0; i < hunk.lines.size(); ++i)
    if (start + i > file.lineCount() || file.text(file.line(start + i)) != hunk.lines[i].text)
      return false;
  return true;
}

/// The line nearest to the stated one at which the file has the hunk's text.
std::optional<uint32_t> startOf(const Hunk& hunk, const SourceFile& file) {
  const uint32_t stated = hunk.lines.front().number;
  for (uint32_t distance = 0; distance <= file.lineCount(); ++distance) {
    if (showsHunkAt(file, hunk, stated + distance))
      return stated + distance;
    if (distance < stated && showsHunkAt(file, hunk, stated - distance))
      return stated - distance;
  }
  return std::nullopt;
}

} // namespace

std::vector<Hunk> hunksIn(std::string_view patch) {
  std::vector<Hunk> hunks;
  for (llvm::StringRef rest = patch; !rest.empty();) {
    llvm::StringRef line;
    std::tie(line, rest) = rest.split('\n');
    line.consume_back("\r");
    if (line.take_front(3) == "@@ ") {
      const uint32_t oldBegin = firstLineAfter('-', line);
      hunks.push_back({oldBegin, oldBegin, firstLineAfter('+', line)});
    } else if (!hunks.empty() && line.take_front() == "-") {
      ++hunks.back().oldEnd;
    } else if (!hunks.empty() && (line.empty() || line[0] == '+' || line[0] == ' ')) {
      Hunk& hunk = hunks.back();
      llvm::StringRef text = line.substr(1);
      if (hunk.newEnd == 1)
        text.consume_front(byteOrderMark);
      hunk.lines.push_back({hunk.newEnd++, line.take_front() == "+" ? 0 : hunk.oldEnd++, text.str()});
    }
  }
  return hunks;
}

std::span<const DiffLine> FileDiff::linesFor(const SourceFile& file, uint32_t first, uint32_t last) const {
  const std::string_view wanted = file.text(file.line(first));
  for (const Hunk& hunk : hunks) {
    if (std::ranges::find(hunk.lines, wanted, &DiffLine::text) == hunk.lines.end())
      continue;
    const std::optional<uint32_t> start = startOf(hunk, file);
    if (start && *start <= first && last < *start + hunk.lines.size())
      return std::span(hunk.lines).subspan(first - *start, last - first + 1);
  }
  return {};
}

bool FileDiff::touches(const SourceFile& file, uint32_t first, uint32_t last) const {
  for (const Hunk& hunk : hunks) {
    if (hunk.lines.empty())
      continue;
    uint32_t number = startOf(hunk, file).value_or(hunk.lines.front().number);
    for (const DiffLine& line : hunk.lines) {
      if (line.isAdded() && first <= number && number <= last)
        return true;
      ++number;
    }
  }
  return lacksPatch;
}

std::optional<uint32_t> FileDiff::follow(uint32_t oldNumber) const {
  uint32_t number = oldNumber;
  for (const Hunk& hunk : hunks) {
    if (oldNumber < hunk.oldBegin)
      break;
    if (oldNumber < hunk.oldEnd) {
      const auto kept = std::ranges::find(hunk.lines, oldNumber, &DiffLine::oldNumber);
      return kept == hunk.lines.end() ? std::nullopt : std::optional(kept->number);
    }
    number = oldNumber - hunk.oldEnd + hunk.newEnd;
  }
  return number;
}

const FileDiff* Diff::find(const std::string& path) const {
  const auto found = files.find(path);
  return found == files.end() ? nullptr : &found->second;
}

} // namespace durable::review
