#include "tools/lib/output/markdown.h"

#include "parsers/text.h"
#include "tools/lib/output/terminal.h"

#include <llvm/ADT/StringExtras.h>
#include <utility>

namespace durable::output::markdown {
namespace {

std::string oneLine(std::string_view text) {
  constexpr size_t longest = 600;
  std::string line = printable(text);
  if (line.size() <= longest)
    return line;
  size_t end = longest;
  while ((line[end] & 0xC0) == 0x80)
    --end;
  return line.substr(0, end) + "…";
}

std::string ticksLongerThanAnyIn(std::string_view text, size_t fewest) {
  size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    fewest = std::max(fewest, run + 1);
  }
  return std::string(fewest, '`');
}

std::string span(std::string_view line) {
  const std::string ticks = ticksLongerThanAnyIn(line, 1);
  const std::string_view padding = ticks.size() > 1 ? " " : "";
  return line.empty() ? "" : concat(ticks, padding, line, padding, ticks);
}

/// `www.` starts a link, and `GH-12` or `PROJECT-12` is a reference.
bool isPlain(llvm::StringRef word) {
  for (size_t i = 0; i < word.size(); ++i) {
    const bool isReference = word[i] == '-' && i > 0 && i + 1 < word.size() && llvm::isAlpha(word[i - 1]) &&
                             llvm::isDigit(word[i + 1]);
    if (isReference || (llvm::isASCII(word[i]) && !llvm::isAlnum(word[i]) &&
                        !llvm::StringRef("-,.;'\"()/?=").contains(word[i])))
      return false;
  }
  return !word.contains_insensitive("www.");
}

/// Alternates between plain text and code. Neighbouring pieces of code are joined, or their ticks would meet.
class Line {
public:
  void addCode(llvm::StringRef text) { pending_ += text; }
  void addPlain(llvm::StringRef text) {
    if (!text.empty())
      done_ += span(std::exchange(pending_, "")) + text.str();
  }
  void addWords(llvm::StringRef text) {
    while (!text.empty()) {
      const llvm::StringRef spaced = text.take_front(text.find_first_not_of(' ', text.find(' ')));
      const llvm::StringRef word = spaced.rtrim(' ').rtrim(",.;:)");
      const llvm::StringRef rest = spaced.drop_front(word.size());
      if (isPlain(word))
        addPlain(word);
      else
        addCode(word);
      addPlain(rest);
      text = text.drop_front(spaced.size());
    }
  }
  std::string finish() const { return done_ + span(pending_); }

private:
  std::string done_;
  std::string pending_;
};

} // namespace

std::string code(std::string_view text) {
  return span(oneLine(text));
}

std::string prose(std::string_view message) {
  const std::string text = oneLine(message);
  Line line;
  bool isTicked = false;
  for (const llvm::StringRef piece : llvm::split(text, '`')) {
    // Empty ticks must still keep the words on either side of them apart.
    if (isTicked)
      line.addCode(piece.empty() ? " " : piece);
    else
      line.addWords(piece);
    isTicked = !isTicked;
  }
  return line.finish();
}

std::string fenced(std::string_view language, std::string_view text) {
  const std::string ticks = ticksLongerThanAnyIn(text, 3);
  return concat(ticks, language, "\n", text, ticks, "\n");
}

std::string within(size_t room, const std::vector<std::string>& blocks) {
  std::string text;
  size_t count = 0;
  for (; count < blocks.size() && text.size() + blocks[count].size() <= room; ++count)
    text += blocks[count];
  return count == blocks.size() ? text
                                : concat(text, "- … and ", std::to_string(blocks.size() - count), " more\n");
}

} // namespace durable::output::markdown
