#include "parsers/limits.h"
#include "parsers/recovery/misreadings.h"
#include "parsers/recovery/parse.h"
#include "parsers/script/lowering.h"
#include "parsers/strict/parse.h"
#include "parsers/text.h"

namespace durable::ir {
namespace {

std::string_view extensionOf(std::string_view path) {
  return path.substr(std::min(path.rfind('.'), path.size()));
}

syntax::Grammar grammarFor(std::string_view path) {
  if (isOneOf(extensionOf(path), {".ts", ".mts", ".cts"}))
    return syntax::Grammar::TypeScript;
  return extensionOf(path) == ".tsx" ? syntax::Grammar::Tsx : syntax::Grammar::JavaScript;
}

/// Empty if the tree is within the limits.
std::string refusalOf(const syntax::Tree& tree) {
  if (tree.isTooDeep)
    return limits::tooDeep(limits::scriptNesting);
  if (tree.isAbandoned)
    return concat("recovering from its syntax errors passed the limit of ",
                  std::to_string(limits::parserAllocations / 1000),
                  ",000 steps (it may not be JavaScript or TypeScript)");
  const size_t classes = std::ranges::count(tree.nodes, syntax::Type::class_body, &syntax::Node::type);
  return classes > limits::classesInFile
             ? concat("it has more than the limit of ", std::to_string(limits::classesInFile), " classes")
             : "";
}

std::unique_ptr<Module> lowerTree(std::shared_ptr<const SourceFile> file, const syntax::Tree& tree) {
  auto module = std::make_unique<Module>();
  module->file = std::move(file);
  if (std::string why = refusalOf(tree); why.empty())
    Lowering(*module).lowerModule(tree);
  else
    module->problems.push_back({{}, std::move(why)});
  return module;
}

} // namespace

bool isScriptPath(std::string_view path) {
  return isOneOf(extensionOf(path), {".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"});
}

std::unique_ptr<Module> lower(std::shared_ptr<const SourceFile> file) {
  const auto tree = syntax::parseStrictly(file->text(), grammarFor(file->path()), limits::scriptNesting);
  return tree ? lowerTree(std::move(file), *tree) : lowerWithRecovery(std::move(file));
}

std::unique_ptr<Module> lowerWithRecovery(std::shared_ptr<const SourceFile> file) {
  const syntax::Grammar grammar = grammarFor(file->path());
  std::string text = syntax::maskMisreadings(file->text(), grammar);
  auto tree = syntax::parseWithRecovery(text, grammar, limits::scriptNesting);
  if (tree.hasErrors && !tree.isAbandoned) {
    const std::string firstTry = text;
    syntax::maskAfterErrors(text);
    if (text != firstTry)
      tree = syntax::parseWithRecovery(text, grammar, limits::scriptNesting);
  }
  return lowerTree(std::move(file), tree);
}

} // namespace durable::ir
