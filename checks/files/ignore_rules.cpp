#include "checks/files/ignore_rules.h"

#include "checks/files/paths.h"
#include "parsers/text.h"

#include <llvm/Support/GlobPattern.h>
#include <optional>
#include <span>

namespace durable {
namespace {

/// One segment of a pattern. Nothing stands for `**`.
using Segment = std::optional<llvm::GlobPattern>;

/// LLVM's matcher tries every way to share a name out among the stars.
constexpr size_t mostStarsInName = 4;

/// After a mismatch only the latest `**` needs to take in one more folder, so this does not recurse.
bool matches(std::span<const Segment> pattern, llvm::StringRef path) {
  std::span<const Segment> afterStars;
  llvm::StringRef retryFrom;
  while (!path.empty()) {
    const auto [first, rest] = path.split('/');
    if (!pattern.empty() && !pattern[0]) {
      if (pattern.size() == 1)
        return true;
      pattern = afterStars = pattern.subspan(1);
      retryFrom = rest;
    } else if (!pattern.empty() && pattern[0]->match(first)) {
      pattern = pattern.subspan(1);
      path = rest;
    } else if (!afterStars.empty()) {
      pattern = afterStars;
      path = retryFrom;
      retryFrom = retryFrom.split('/').second;
    } else {
      return false;
    }
  }
  return pattern.empty();
}

} // namespace

struct IgnoreRules::Pattern {
  std::string folder;
  /// The segments point into this.
  std::string text;
  std::vector<Segment> segments;
  bool negated = false;
  bool foldersOnly = false;
  bool anchored = false;
};

void IgnoreRules::add(std::string_view folder, std::string_view lines) {
  for (llvm::StringRef line : split(lines, '\n')) {
    if (line.front() == '#')
      continue;
    auto pattern = std::make_shared<Pattern>();
    pattern->folder = folder;
    pattern->negated = line.consume_front("!");
    pattern->foldersOnly = line.consume_back("/");
    pattern->anchored = line.contains('/');
    pattern->text = line.str();
    bool valid = true;
    for (const std::string_view text : split(pattern->text, '/')) {
      auto glob = llvm::GlobPattern::create(text);
      if (!glob) {
        llvm::consumeError(glob.takeError());
        valid = false;
      } else {
        valid &= llvm::StringRef(text).count('*') <= mostStarsInName;
        pattern->segments.push_back(text == "**" ? Segment() : Segment(std::move(*glob)));
      }
    }
    if (valid)
      patterns_.push_back(std::move(pattern));
  }
}

bool IgnoreRules::ignores(std::string_view path, bool isFolder) const {
  const std::string_view name = paths::name(path);
  for (auto last = patterns_.rbegin(); last != patterns_.rend(); ++last) {
    const Pattern& pattern = **last;
    if ((pattern.foldersOnly && !isFolder) || path.size() <= pattern.folder.size() ||
        !paths::isWithin(path, pattern.folder))
      continue;
    const size_t below = pattern.folder == "/" ? 1 : pattern.folder.size() + 1;
    if (matches(pattern.segments, pattern.anchored ? path.substr(below) : name))
      return !pattern.negated;
  }
  return false;
}

bool isExcluded(const Exclusions& exclusions, std::string_view path) {
  for (std::string_view entry = path; !paths::parent(entry).empty(); entry = paths::parent(entry))
    if (exclusions(paths::parent(entry)).ignores(entry, entry.size() < path.size()))
      return true;
  return false;
}

} // namespace durable
