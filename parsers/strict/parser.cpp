#include "parsers/strict/parser.h"

#include "parsers/strict/parse.h"

#include <llvm/ADT/StringSwitch.h>

namespace durable::syntax {

bool isReserved(std::string_view word) {
  return llvm::StringSwitch<bool>(word)
      .Cases("break", "case", "catch", "class", "const", "continue", "debugger", "default", "delete", true)
      .Cases("do", "else", "enum", "export", "extends", "false", "finally", "for", "function", "if", true)
      .Cases("import", "in", "instanceof", "new", "null", "return", "super", "switch", "this", "throw", true)
      .Cases("true", "try", "typeof", "var", "void", "while", "with", "await", "yield", true)
      .Default(false);
}

std::optional<Tree> parseStrictly(std::string_view text, Grammar grammar, size_t maxDepth) {
  return StrictParser(text, grammar, maxDepth).parse();
}

StrictParser::StrictParser(std::string_view text, Grammar grammar, size_t maxDepth)
    : text_(text), scanner_(text), isJson_(grammar == Grammar::Json),
      hasTypes_(grammar != Grammar::JavaScript), hasJsx_(grammar != Grammar::TypeScript),
      maxDepth_(maxDepth) {}

std::optional<Tree> StrictParser::parse() {
  constexpr size_t bytesPerNode = 8;
  nodes_.reserve(text_.size() / bytesPerNode);
  if (isJson_ && text_.starts_with("#!"))
    fail();
  while (!isAtEnd())
    isJson_ ? jsonValue() : statement();
  if (isTooDeep_)
    return Tree{.isTooDeep = true};
  if (scanner_.hasFailed())
    return std::nullopt;
  nodes_.push_back({{0, static_cast<uint32_t>(text_.size())}, static_cast<uint32_t>(nodes_.size() + 1)});
  std::optional<std::vector<Node>> ordered = inSourceOrder();
  return ordered ? Tree{std::move(*ordered), scanner_.takeComments()} : Tree{.isTooDeep = true};
}

/// Puts each node before its descendants. Nothing if the tree is too deep, as a long chain of calls makes it.
std::optional<std::vector<Node>> StrictParser::inSourceOrder() const {
  std::vector<Node> ordered(nodes_.size());
  std::vector<size_t> ancestorStarts;
  for (size_t index = nodes_.size(); index-- > 0;) {
    while (!ancestorStarts.empty() && ancestorStarts.back() > index)
      ancestorStarts.pop_back();
    if (ancestorStarts.size() > maxDepth_)
      return std::nullopt;
    const size_t start = index + 1 - nodes_[index].extent;
    ordered[start + ancestorStarts.size()] = nodes_[index];
    ancestorStarts.push_back(start);
  }
  return ordered;
}

void StrictParser::restore(const Checkpoint& checkpoint) {
  scanner_.restore(checkpoint.scanner);
  nodes_.resize(checkpoint.nodes);
}

void StrictParser::finish(Mark start, Type type) {
  nodes_.push_back({{start.begin, scanner_.previousEnd()},
                    static_cast<uint32_t>(nodes_.size() - start.firstNode + 1),
                    type});
}

void StrictParser::erase(Mark start) {
  nodes_.resize(start.firstNode);
  finish(start, Type::erased);
}

void StrictParser::leaf(Type type) {
  nodes_.push_back({{token().begin, token().end()}, 1, type});
  advance();
}

void StrictParser::label(Field field) {
  if (!scanner_.hasFailed())
    nodes_.back().field = field;
}

/// The name of a variable.
void StrictParser::name(Type type) {
  if (!token().isName() || isReserved(token().text))
    fail();
  leaf(type);
}

void StrictParser::skipName() {
  if (!token().isName())
    fail();
  advance();
}

void StrictParser::endStatement() {
  if (!accept(";") && !token().startsLine && !is("}") && !isAtEnd())
    fail();
}

/// Tells a keyword such as `type` or `async` from a variable of that name.
bool StrictParser::isFollowedByName() {
  const Token next = scanner_.peek();
  return next.isName() && !next.startsLine && next.text != "in" && next.text != "instanceof" &&
         next.text != "as" && next.text != "satisfies";
}

} // namespace durable::syntax
