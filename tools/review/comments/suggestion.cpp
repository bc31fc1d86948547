#include "tools/review/comments/suggestion.h"

#include "checks/fixes/edits.h"
#include "tools/lib/output/terminal.h"

#include <algorithm>
#include <llvm/ADT/StringExtras.h>

namespace durable::review {
namespace {

/// GitLab's search for quick actions, such as `/close`, does not skip every kind of code block.
bool canCarry(llvm::StringRef line) {
  std::string untabbed = line.str();
  std::erase(untabbed, '\t');
  const bool isQuickAction = line.size() > 1 && line[0] == '/' && llvm::isAlpha(line[1]);
  return !isQuickAction && output::printable(untabbed) == untabbed;
}

std::optional<Suggestion> suggest(const Finding& finding, const Fix& fix, const FileDiff& diff) {
  constexpr size_t longest = 16'000;
  const SourceFile& file = *finding.at.file;
  uint32_t first = finding.at.begin().line;
  uint32_t last = first;
  for (const Edit& edit : fix.edits) {
    if (edit.at.file != &file)
      return std::nullopt;
    first = std::min(first, edit.at.begin().line);
    last = std::max(last, edit.at.end().line);
  }
  const std::span<const DiffLine> shown = diff.linesFor(file, first, last);
  if (shown.empty())
    return std::nullopt;

  const std::string edited = fixes::textAfter(file, fix.edits);
  const llvm::StringRef lines = llvm::StringRef(edited)
                                    .drop_front(file.line(first).begin)
                                    .drop_back(file.text().size() - file.line(last).end);
  Suggestion suggestion{&fix, shown.front().number, shown.back().number};
  for (llvm::StringRef line : llvm::split(lines, '\n')) {
    line.consume_back("\r");
    if (!canCarry(line) || lines.size() > longest)
      return std::nullopt;
    suggestion.text += line.str() + "\n";
  }
  return suggestion;
}

} // namespace

std::optional<Suggestion> suggestionFor(const Finding& finding, const FileDiff& diff) {
  for (const Fix& fix : finding.fixes)
    if (std::optional<Suggestion> suggestion = suggest(finding, fix, diff))
      return suggestion;
  return std::nullopt;
}

} // namespace durable::review
