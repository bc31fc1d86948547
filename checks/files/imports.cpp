#include "checks/files/imports.h"

#include "parsers/text.h"

#include <algorithm>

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

std::vector<std::string_view> importedSpecifiers(std::string_view text) {
  std::vector<std::string_view> specifiers;
  for (const std::string_view keyword : {"from", "import", "require"})
    for (size_t at = findName(text, keyword); at != none; at = findName(text, keyword, at + 1))
      if (const std::string_view specifier = stringAfter(text, at + keyword.size());
          !specifier.empty() && !(keyword == "from" && endsWithTypeList(text.substr(0, at))))
        specifiers.push_back(specifier);
  return specifiers;
}

} // namespace

std::set<std::string> withImports(Resolver& resolver, std::vector<std::string> scripts) {
  std::set<std::string> all;
  while (!scripts.empty()) {
    const std::string& path = resolver.files().canonical(scripts.back());
    scripts.pop_back();
    if (!all.insert(path).second)
      continue;
    const Files::Contents contents = resolver.files().peek(path);
    for (const std::string_view specifier : importedSpecifiers(contents.file->text()))
      if (const std::string& found = resolver.locate(path, specifier); !found.empty())
        scripts.push_back(found);
  }
  return all;
}

} // namespace durable
