#include "parsers/limits.h"
#include "parsers/script/lowering.h"
#include "parsers/script/misreadings/masks.h"
#include "parsers/syntax/parse.h"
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
    return "reading it passed the limit of the parser's effort (it may not be JavaScript or TypeScript)";
  const size_t classes = std::ranges::count(tree.nodes, syntax::Type::class_body, &syntax::Node::type);
  return classes > limits::classesInFile
             ? concat("it has more than the limit of ", std::to_string(limits::classesInFile), " classes")
             : "";
}

syntax::Tree parseScript(const SourceFile& file) {
  const syntax::Grammar grammar = grammarFor(file.path());
  std::string text(file.text());
  const auto parse = [&](syntax::OnError onError) {
    return syntax::parse(text, grammar, limits::scriptNesting, onError);
  };
  syntax::maskMisread(text, grammar);
  syntax::Tree tree = parse(syntax::OnError::Stop);
  if (tree.hasErrors) {
    syntax::maskRefused(text, grammar);
    tree = parse(syntax::OnError::Recover);
  }
  if (syntax::maskJoinedStatements(text, tree))
    tree = parse(syntax::OnError::Recover);
  return tree;
}

} // namespace

bool isScriptPath(std::string_view path) {
  return isOneOf(extensionOf(path), {".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"});
}

std::unique_ptr<Module> lower(std::shared_ptr<const SourceFile> file) {
  const syntax::Tree tree = parseScript(*file);
  auto module = std::make_unique<Module>();
  module->file = std::move(file);
  if (std::string why = refusalOf(tree); why.empty())
    Lowering(*module).lowerModule(tree);
  else
    module->problems.push_back({{}, std::move(why)});
  return module;
}

} // namespace durable::ir
