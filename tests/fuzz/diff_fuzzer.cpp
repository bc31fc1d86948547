// The input is a patch and, after a form feed, the file that it is said to be of. Any line that the reader
// finds in the patch must be the file's.
// seeds: tests/fuzz/diffs
#include "tools/review/changes/diff.h"

#include <algorithm>
#include <cstdlib>

namespace {

using namespace durable;
using namespace durable::review;

void require(bool holds) {
  if (!holds)
    std::abort();
}

void checkLines(const FileDiff& diff, const SourceFile& file, uint32_t first, uint32_t last) {
  const std::span<const DiffLine> lines = diff.linesFor(file, first, last);
  require(lines.empty() || lines.size() == last - first + 1);
  for (uint32_t i = 0; i < lines.size(); ++i) {
    require(lines[i].number > 0 && lines[i].number == lines[0].number + i);
    require(lines[i].text == file.text(file.line(first + i)));
    require(!lines[i].isAdded() || diff.touches(file, first, last));
  }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view input(data, size);
  const size_t end = std::min(input.find('\f'), size);
  const FileDiff diff{.hunks = hunksIn(input.substr(0, end))};
  const SourceFile file("room.ts", std::string(input.substr(std::min(end + 1, size))));

  constexpr uint32_t mostLines = 24;
  for (uint32_t line = 1; line <= std::min(file.lineCount(), mostLines); ++line) {
    checkLines(diff, file, line, line);
    checkLines(diff, file, line, std::min(line + 2, file.lineCount()));
    diff.touches(file, line, line);
    diff.follow(line);
  }
  for (const Hunk& hunk : diff.hunks)
    for (const DiffLine& line : hunk.lines)
      require(line.isAdded() || (hunk.oldBegin <= line.oldNumber && line.oldNumber < hunk.oldEnd));
  return 0;
}
