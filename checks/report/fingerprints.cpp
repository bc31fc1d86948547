#include "checks/report/fingerprints.h"

#include "checks/files/paths.h"
#include "parsers/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace durable {
namespace {

/// What a formatter leaves alone: names and numbers, without punctuation, spacing or comments. Only the
/// start counts, so that editing the body of a callback does not make a new finding.
std::string wordsIn(Location at, std::span<const Span> comments) {
  const std::string_view text = at.file->text().substr(0, at.span.end);
  std::string words;
  auto comment = std::ranges::lower_bound(comments, at.span.begin, {}, &Span::begin);
  for (size_t offset = at.span.begin; offset < text.size() && words.size() < identityCodeLength;) {
    const std::string_view rest = text.substr(offset);
    const std::string_view word =
        rest.substr(0, std::ranges::find_if_not(rest, isNameCharacter) - rest.begin());
    if (comment != comments.end() && comment->begin <= offset) {
      offset = std::max<size_t>(offset, (comment++)->end);
      continue;
    }
    if (rest.starts_with("=>") || word == "function")
      break;
    if (!word.empty())
      words += concat(words.empty() ? "" : " ", word);
    offset += std::max<size_t>(word.size(), 1);
  }
  return words;
}

std::string enclosingNames(const ir::Module& module, Span span) {
  std::string names;
  const auto add = [&](const auto& definition) {
    if (definition.span.contains(span) && !definition.name.empty())
      names += concat(names.empty() ? "" : ".", definition.name);
  };
  for (const ir::Class* definition : module.classes)
    add(*definition);
  for (const ir::Function* function : module.functions)
    add(*function);
  return names;
}

} // namespace

bool hasScope(const ir::Module& module, std::string_view scope) {
  const auto opensIt = [&](const auto* definition) {
    return !definition->name.empty() && scope.ends_with(definition->name) &&
           enclosingNames(module, definition->span) == scope;
  };
  return scope.empty() || std::ranges::any_of(module.classes, opensIt) ||
         std::ranges::any_of(module.functions, opensIt);
}

Identity identityOf(const Project& project, const Finding& finding, std::string_view folder) {
  const std::string& path = finding.at.file->path();
  Identity identity{paths::relative(path, folder), std::string(finding.rule)};
  std::span<const Span> comments;
  if (ir::isScriptPath(path)) {
    const ir::Module& module = project.files().module(path);
    identity.scope = enclosingNames(module, finding.at.span);
    comments = module.comments;
  } else if (const auto worker = std::ranges::find(project.workers(), path, &Worker::path);
             worker != project.workers().end()) {
    comments = worker->config->document.comments;
  }
  identity.code = wordsIn(finding.at, comments);
  return identity;
}

void assignFingerprints(const Project& project, std::vector<Finding>& findings) {
  std::map<Identity, size_t> copies;
  for (Finding& finding : findings) {
    const Identity identity = identityOf(project, finding, project.rootOf(finding.at.file->path()));
    const std::string text = concat(identity.rule, "\n", identity.path, "\n", identity.scope, "\n",
                                    identity.code, "\n", std::to_string(copies[identity]++));
    const std::string digits = llvm::utohexstr(llvm::xxHash64(text), true);
    finding.fingerprint = std::string(2 * sizeof(uint64_t) - digits.size(), '0') + digits;
  }
}

} // namespace durable
