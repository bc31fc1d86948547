#include "checks/report/fingerprints.h"

#include "checks/project/paths.h"
#include "parsers/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace durable {
namespace {

/// What a formatter leaves alone: names and numbers, without punctuation, spacing or comments. Only the
/// start counts, so that editing the body of a callback does not make a new finding.
std::string wordsIn(Location at, std::span<const Span> comments) {
  constexpr size_t enough = 32;
  std::string words;
  auto comment = std::ranges::lower_bound(comments, at.span.begin, {}, &Span::begin);
  for (uint32_t offset = at.span.begin; offset < at.span.end && words.size() < enough; ++offset) {
    const std::string_view rest = at.file->text().substr(offset);
    if (comment != comments.end() && comment->begin == offset)
      offset = (comment++)->end - 1;
    else if (rest.starts_with("=>") || rest.starts_with("function"))
      break;
    else if (isNameCharacter(rest[0]))
      words += rest[0];
  }
  return words;
}

std::string enclosingNames(const ir::Module& module, Span span) {
  std::string names;
  for (const ir::Class* definition : module.classes)
    if (definition->span.contains(span))
      names += concat(definition->name, ".");
  for (const ir::Function* function : module.functions)
    if (function->span.contains(span) && !function->name.empty())
      names += concat(function->name, ".");
  return names;
}

} // namespace

void assignFingerprints(const Project& project, std::vector<Finding>& findings) {
  std::map<std::string, size_t> copies;
  for (Finding& finding : findings) {
    const std::string& path = finding.at.file->path();
    std::string identity = concat(finding.rule, "\n", paths::relative(path, project.rootOf(path)), "\n");
    if (ir::isScriptPath(path)) {
      const ir::Module& module = project.files().module(path);
      identity += concat(enclosingNames(module, finding.at.span), "\n", wordsIn(finding.at, module.comments));
    } else {
      identity += wordsIn(finding.at, {});
    }
    const size_t copy = copies[identity]++;
    const std::string digits =
        llvm::utohexstr(llvm::xxHash64(concat(identity, "\n", std::to_string(copy))), true);
    finding.fingerprint = std::string(2 * sizeof(uint64_t) - digits.size(), '0') + digits;
  }
}

} // namespace durable
