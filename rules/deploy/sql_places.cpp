#include "rules/deploy/sql_places.h"

#include "parsers/sql/tokens.h"
#include "parsers/text.h"

#include <llvm/ADT/StringRef.h>

namespace durable::rules {
namespace {

std::vector<const SourceFile*> filesWithSql(const Project& project, const DurableClass& type) {
  std::vector<const SourceFile*> files;
  for (const ir::Module* module : type.modules()) {
    files.push_back(module->file.get());
    for (const ir::Variable* variable : module->variables)
      if (contains(variable->importedFrom, ".sql"))
        if (const std::string path =
                project.resolver().locateSql(module->file->path(), variable->importedFrom);
            !path.empty())
          files.push_back(project.files().read(path).file.get());
  }
  std::ranges::sort(files, {}, &SourceFile::path);
  return files;
}

/// The line of the text that holds the offset, without the space around it.
std::string_view lineAround(std::string_view text, size_t offset) {
  const size_t begin = text.rfind('\n', offset) + 1;
  return trim(text.substr(begin, text.find('\n', offset) - begin));
}

} // namespace

Location placeInSql(const Project& project, const DurableClass& type, const storage::Judged& statement,
                    std::string_view word) {
  constexpr size_t none = std::string_view::npos;
  const std::string_view text = statement.text;
  const std::vector<sql::Token> tokens = sql::tokenize(text);
  const auto token =
      std::ranges::find_if(tokens, [&](const sql::Token& it) { return it.isName() && it.text == word; });
  const std::string_view first = lineAround(text, 0);
  const std::string_view line = token == tokens.end() ? first : lineAround(text, token->begin);
  const size_t inLine = token == tokens.end() ? 0 : text.data() + token->begin - line.data();
  const size_t length = token == tokens.end() ? line.size() : token->end - token->begin;
  const std::vector<const SourceFile*> files = filesWithSql(project, type);
  // A name that is put in, or other line ends, leave only parts of the text to be found.
  for (const std::string_view start : {text, first, line})
    for (const SourceFile* file : files)
      if (const size_t from = findText(file->text(), start); from != none)
        if (const size_t at = findText(file->text(), line, from); at != none)
          return {file, {static_cast<uint32_t>(at + inLine), static_cast<uint32_t>(at + inLine + length)}};
  return statement.at;
}

Location placeInTableDefinition(const DurableClass& type, std::string_view table, std::string_view column) {
  Location found;
  for (const ir::Module* module : type.modules())
    ir::walk(module->body, [&](const ir::Node& node) {
      if (node.kind != ir::Kind::Call || !node.optional(2) ||
          !llvm::StringRef(node[1].text).equals_insensitive(table) || node[1].kind != ir::Kind::String)
        return;
      ir::walk(&node[2], [&](const ir::Node& part) {
        if (!found && (part.kind == ir::Kind::Property || part.kind == ir::Kind::String) &&
            (wordsOf(part.text) == wordsOf(column) || llvm::StringRef(part.text).equals_insensitive(column)))
          found = module->at(part.span);
      });
    });
  return found;
}

} // namespace durable::rules
