#include "tools/lib/http/log.h"

#include "parsers/text.h"
#include "tools/lib/output/terminal.h"

#include <llvm/ADT/StringExtras.h>
#include <ostream>

namespace durable::http {
namespace {

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  llvm::SmallVector<llvm::StringRef> pieces;
  llvm::StringRef(text).split(pieces, from);
  return llvm::join(pieces, to);
}

} // namespace

std::string Log::withoutToken(std::string_view text) const {
  return token_.empty() ? std::string(text) : replaced(text, token_, "***");
}

std::string Log::harmless(std::string_view text) const {
  // `##[command]` counts anywhere in a line, and `::command::` after any white space, Unicode's too.
  std::string safe = replaced(withoutToken(text), "##[", "## [");
  bool mayBeIndent = true;
  for (size_t i = 0; i < safe.size(); ++i) {
    const std::string_view rest = std::string_view(safe).substr(i);
    if (mayBeIndent && rest.starts_with("::") && !rest.starts_with("::: "))
      safe.insert(i + 1, 1, ' ');
    mayBeIndent = safe[i] == '\n' || (mayBeIndent && (safe[i] == ' ' || !llvm::isASCII(safe[i])));
  }
  return safe;
}

std::string Log::harmlessJson(std::string_view json) const {
  return replaced(withoutToken(json), "##[", "##\\u005b");
}

void Log::print(std::string_view text) const {
  out_ << harmless(text) << std::flush;
}

void Log::printAnnotations(std::string_view commands) const {
  out_ << withoutToken(commands) << std::flush;
}

void Log::say(std::string_view message) const {
  err_ << "durable-tidy: " << harmless(output::printable(message)) << "\n";
}

} // namespace durable::http
