#include "tools/lib/fix/diff.h"

#include "parsers/text.h"

namespace durable::fix {
namespace {

using Lines = std::vector<std::string_view>;

constexpr size_t contextLines = 3;

/// Each with its line end. Only LF ends a line in a patch.
Lines linesOf(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

struct Range {
  size_t begin;
  size_t end;
};

/// Lines of the old text, and those of the new text that take their place.
struct Difference {
  Range removed;
  Range added;
};

size_t lineEndsIn(std::string_view text) {
  return std::ranges::count(text, '\n');
}

/// The replacements say where the texts differ, so no search for common lines is needed.
std::vector<Difference> differencesOf(const FileChange& change, const Lines& before, const Lines& after) {
  std::vector<Difference> found;
  const std::string_view old = change.before;
  Difference next{};
  size_t offset = 0;
  for (const Replacement& replacement : change.replacements) {
    const size_t kept = lineEndsIn(old.substr(offset, replacement.offset - offset));
    const size_t oldLine = next.removed.end + kept;
    const size_t newLine = next.added.end + kept;
    next = {{oldLine, oldLine + lineEndsIn(old.substr(replacement.offset, replacement.length))},
            {newLine, newLine + lineEndsIn(replacement.text)}};
    offset = replacement.offset + replacement.length;
    if (found.empty() || oldLine >= found.back().removed.end)
      found.push_back(next);
    found.back().removed.end = std::min(next.removed.end + 1, before.size());
    found.back().added.end = std::min(next.added.end + 1, after.size());
  }
  for (auto& [removed, added] : found) {
    for (; removed.begin < removed.end && added.begin < added.end &&
           before[removed.begin] == after[added.begin];
         ++added.begin)
      ++removed.begin;
    for (; removed.begin < removed.end && added.begin < added.end &&
           before[removed.end - 1] == after[added.end - 1];
         --added.end)
      --removed.end;
  }
  return found;
}

void print(std::string& out, char mark, const Lines& lines, Range range) {
  for (size_t i = range.begin; i < range.end; ++i)
    (out += mark) += concat(lines[i], lines[i].ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

std::string header(Range range) {
  return concat(std::to_string(range.begin + 1), ",", std::to_string(range.end - range.begin));
}

/// As git writes it: quoted if it has a control character, and closed by a tab if it has a space.
std::string patchName(std::string_view prefix, std::string_view name) {
  std::string escaped;
  for (const unsigned char c : name) {
    if (c < ' ' || c == '"' || c == '\\' || c == 0x7F)
      escaped += {'\\', static_cast<char>('0' + c / 64), static_cast<char>('0' + c / 8 % 8),
                  static_cast<char>('0' + c % 8)};
    else
      escaped += static_cast<char>(c);
  }
  return escaped != name ? concat("\"", prefix, escaped, "\"")
                         : concat(prefix, name, contains(name, " ") ? "\t" : "");
}

} // namespace

std::string unifiedDiff(const FileChange& change, std::string_view name) {
  const Lines before = linesOf(change.before);
  const Lines after = linesOf(change.after);
  const std::vector<Difference> differences = differencesOf(change, before, after);
  std::string out = concat("--- ", patchName("a/", name), "\n+++ ", patchName("b/", name), "\n");
  for (size_t first = 0, last = 0; first < differences.size(); first = ++last) {
    while (last + 1 < differences.size() &&
           differences[last + 1].removed.begin - differences[last].removed.end <= 2 * contextLines)
      ++last;
    const size_t above = std::min(contextLines, differences[first].removed.begin);
    const size_t below = std::min(contextLines, before.size() - differences[last].removed.end);
    const Range shown{differences[first].removed.begin - above, differences[last].removed.end + below};
    out += concat("@@ -", header(shown), " +",
                  header({differences[first].added.begin - above, differences[last].added.end + below}),
                  " @@\n");
    size_t line = shown.begin;
    for (size_t i = first; i <= last; ++i) {
      print(out, ' ', before, {line, differences[i].removed.begin});
      print(out, '-', before, differences[i].removed);
      print(out, '+', after, differences[i].added);
      line = differences[i].removed.end;
    }
    print(out, ' ', before, {line, shown.end});
  }
  return out;
}

} // namespace durable::fix
