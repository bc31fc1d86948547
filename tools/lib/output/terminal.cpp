#include "tools/lib/output/terminal.h"

#include "parsers/text.h"

#include <array>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>

namespace durable::output {

std::string Painter::operator()(Style style, std::string_view text) const {
  constexpr std::array codes{"1", "1;31", "1;33", "1;36", "1;34", "1;32"};
  return enabled ? concat("\x1b[", codes[static_cast<size_t>(style)], "m", text, "\x1b[0m")
                 : std::string(text);
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }))
    return std::string(text);
  const auto* bytes = reinterpret_cast<const llvm::UTF8*>(text.data());
  std::string safe;
  for (size_t at = 0, size = 0; at < text.size(); at += size) {
    const bool isValid = llvm::isLegalUTF8Sequence(bytes + at, bytes + text.size()) != 0;
    size = isValid ? llvm::getNumBytesForUTF8(text[at]) : 1;
    const std::string_view character = isValid ? text.substr(at, size) : "\uFFFD";
    const bool isControl =
        character < " " || character == "\x7F" || (character >= "\u0080" && character <= "\u009F");
    const bool redirects = (character >= "\xE2\x80\xA8" && character <= "\xE2\x80\xAE") ||
                           (character >= "\xE2\x81\xA6" && character <= "\xE2\x81\xA9");
    safe += character == "\t" ? "    " : isControl || redirects ? "\uFFFD" : character;
  }
  return safe;
}

size_t displayWidth(std::string_view text) {
  // LLVM's tables are older than the rule that an emoji takes two columns.
  constexpr std::string_view emojiStart = "\xF0\x9F";
  constexpr size_t emojiBytes = 4;
  size_t total = 0;
  while (true) {
    const std::string_view plain = text.substr(0, text.find(emojiStart));
    const int width = llvm::sys::unicode::columnWidthUTF8(plain);
    total += width < 0 ? plain.size() : width;
    if (plain.size() + emojiBytes > text.size())
      return total;
    total += 2;
    text.remove_prefix(plain.size() + emojiBytes);
  }
}

} // namespace durable::output
