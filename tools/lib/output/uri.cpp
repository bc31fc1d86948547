#include "tools/lib/output/uri.h"

#include <llvm/ADT/StringExtras.h>

namespace durable::output {

std::string percentEncoded(std::string_view text, std::string_view kept) {
  std::string encoded;
  for (const char c : text)
    if (llvm::isAlnum(c) || llvm::StringRef("-._~").contains(c) || llvm::StringRef(kept).contains(c))
      encoded += c;
    else
      encoded += "%" + llvm::toHex(llvm::StringRef(&c, 1));
  return encoded;
}

} // namespace durable::output
