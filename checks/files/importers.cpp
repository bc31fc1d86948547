#include "checks/files/importers.h"

#include "parsers/text.h"

#include <unordered_set>

namespace durable {
namespace {

constexpr size_t none = std::string_view::npos;

/// The contents of the string that comes next, past spaces, an opening bracket and comments.
std::string_view stringAfter(std::string_view text, size_t at) {
  for (; (at = text.find_first_not_of(" \t\r\n(", at)) != none && text[at] == '/';) {
    const bool isBlock = text.substr(at).starts_with("/*");
    at = std::min(findText(text, isBlock ? "*/" : "\n", at), text.size()) + (isBlock ? 2 : 1);
  }
  if (at == none || (text[at] != '"' && text[at] != '\'' && text[at] != '`'))
    return {};
  const size_t end = text.find_first_of("\"'`\n", at + 1);
  return end == none ? "" : text.substr(at + 1, end - at - 1);
}

/// Whether the text ends with `import type { ... } ` or `export type { ... } `.
bool endsWithTypeList(std::string_view text) {
  const size_t close = text.find_last_not_of(' ');
  if (close == none || close == 0 || text[close] != '}')
    return false;
  const size_t open = text.find_last_of("{}", close - 1);
  return open != none && text[open] == '{' && text.substr(0, open).ends_with("port type ");
}

} // namespace

std::vector<std::string_view> importedSpecifiers(std::string_view text) {
  std::vector<std::string_view> specifiers;
  for (const std::string_view keyword : {"from", "import", "require"})
    for (size_t at = findName(text, keyword); at != none; at = findName(text, keyword, at + 1))
      if (const std::string_view specifier = stringAfter(text, at + keyword.size());
          !specifier.empty() && !(keyword == "from" && endsWithTypeList(text.substr(0, at))))
        specifiers.push_back(specifier);
  return specifiers;
}

Importers::Importers(Resolver& resolver, const std::set<std::string>& targets) : resolver_(resolver) {
  for (const std::string& target : targets)
    answers_[target] = true;
}

const std::vector<std::string>& Importers::importsOf(const std::string& path) {
  return imports_.get(path, [&] {
    const Files::Contents contents = resolver_.files().peek(path);
    std::vector<std::string> imported;
    for (const std::string_view specifier : importedSpecifiers(contents.file->text()))
      if (const std::string& found = resolver_.locate(path, specifier); !found.empty())
        imported.push_back(found);
    return imported;
  });
}

std::optional<bool> Importers::known(const std::string& path) {
  const std::lock_guard lock(mutex_);
  const auto found = answers_.find(path);
  return found == answers_.end() ? std::nullopt : std::optional(found->second);
}

bool Importers::contains(const std::string& path) {
  std::vector<const std::string*> visited{&path};
  std::unordered_set<std::string_view> seen{path};
  std::optional<bool> answer = known(path);
  for (size_t i = 0; !answer && i < visited.size(); ++i)
    for (const std::string& next : importsOf(*visited[i])) {
      const std::optional<bool> reaches = known(next);
      if (reaches == true)
        answer = true;
      else if (!reaches && seen.insert(next).second)
        visited.push_back(&next);
    }
  // A search that finds nothing rules out everything on its way.
  const std::lock_guard lock(mutex_);
  for (size_t i = 0; i < (answer ? 1 : visited.size()); ++i)
    answers_[*visited[i]] = answer.value_or(false);
  return answer.value_or(false);
}

} // namespace durable
