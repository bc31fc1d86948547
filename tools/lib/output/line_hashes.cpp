#include "tools/lib/output/line_hashes.h"

#include "parsers/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <map>
#include <nlohmann/json.hpp>

namespace durable::output {
namespace {

/// Stray bytes become U+FFFD, as when Node.js reads the file.
std::string asValidUtf8(const std::string& text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace)).get<std::string>();
}

/// The text as it is hashed: UTF-16 with no spaces or tabs, one LF after each line, and a mark at the end.
std::u16string hashedUnits(const SourceFile& file) {
  std::string text(file.hadByteOrderMark() ? byteOrderMark : "");
  for (uint32_t number = 1; number <= file.lineCount(); ++number)
    text += concat(number == 1 ? "" : "\n", file.text(file.line(number)));
  llvm::SmallVector<llvm::UTF16> wide;
  llvm::convertUTF8ToUTF16String(asValidUtf8(text), wide);
  std::u16string units(wide.begin(), wide.end());
  std::erase_if(units, [](char16_t unit) { return unit == u' ' || unit == u'\t'; });
  return units + u'\xFFFF';
}

} // namespace

std::vector<std::string> lineHashes(const SourceFile& file) {
  constexpr size_t unitsHashed = 100;
  constexpr uint64_t radix = 37;
  const std::u16string units = hashedUnits(file) + std::u16string(unitsHashed, u'\0');
  std::vector<std::string> hashes;
  std::map<uint64_t, unsigned> timesSeen;
  for (size_t start = 0; hashes.size() < file.lineCount(); start = units.find(u'\n', start) + 1) {
    uint64_t hash = 0;
    for (const char16_t unit : std::u16string_view(units).substr(start, unitsHashed))
      hash = hash * radix + unit;
    hashes.push_back(concat(llvm::utohexstr(hash, true), ":", std::to_string(++timesSeen[hash])));
  }
  return hashes;
}

} // namespace durable::output
