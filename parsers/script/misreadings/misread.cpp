#include "parsers/script/misreadings/masks.h"
#include "parsers/script/misreadings/type_skipper.h"
#include "parsers/script/misreadings/words.h"

#include <unordered_set>

namespace durable::syntax {
namespace {

/// The grammars know a line's end only by its line feed.
void maskLoneCarriageReturns(std::string& text) {
  forEachText(text, "\r", [&](size_t at) {
    if (text[at + 1] != '\n')
      text[at] = '\n';
  });
}

/// `using x = ...` reads as an assignment. `await using` is masked whole: the wait comes at disposal.
void maskUsing(std::string& text) {
  forEachWord(text, {"using"}, [&](std::string_view word, size_t at, size_t name) {
    const size_t length = wordAt(text, name).size();
    const size_t after = skipSpace(text, name + length);
    if (length == 0 || startsLine(text, name) || !(isAnyOf(text[after], "=:") || wordAt(text, after) == "of"))
      return;
    const size_t gap = skipSpaceBack(text, at, " \t");
    const size_t begin = wordEndingAt(text, gap) == "await" ? gap - 5 : at;
    blank(text, begin, at + word.size());
    text.replace(begin, 5, "const");
  });
}

/// A `get`, `set` or `static` that ends its line reads as a field, and not as part of the next member.
void maskLineEndsAfterModifiers(std::string& text) {
  forEachWord(text, {"get", "set", "static"}, [&](std::string_view word, size_t at, size_t next) {
    if (!startsLine(text, next) || !(isNameCharacter(text[next]) || text[next] == '#'))
      return;
    const size_t line = text.rfind('\n', at) + 1;
    const bool startsMember = isAnyOf(characterBefore(text, at), "{;}") || wordBefore(text, at) == "static";
    if (startsMember && !contains({&text[line], at - line}, "//"))
      blank(text, at + word.size(), next);
  });
}

/// sql<Row>`...` and `f(await get<A<B, C>>(k))` read as comparisons.
void maskTypeArguments(std::string& text, Grammar grammar) {
  // In JSX, `see<b>(this)</b>` has the same look.
  std::unordered_set<std::string> elements;
  if (grammar == Grammar::Tsx)
    forEachText(text, "</", [&](size_t at) { elements.emplace(wordAt(text, at + 2)); });
  TypeSkipper skipper(text);
  forEachText(text, "<", [&](size_t open) {
    if (open == 0 || !isNameCharacter(text[open - 1]) || !skipper.startAt(open) ||
        !skipper.skipTypeArguments())
      return;
    const std::string_view rest = std::string_view(text).substr(skipper.end());
    const std::string name(wordAt(text, open + 1));
    // The line end of a comment would part a method's name from its parameters.
    const bool isCall = (rest.starts_with('(') || rest.starts_with("?.(")) && skipper.comments().empty();
    if (!(isCall || rest.starts_with('`')) || (!name.empty() && elements.contains(name)))
      return;
    for (const std::string_view comment : skipper.comments()) {
      const size_t begin = comment.data() - text.data();
      blank(text, open, begin);
      open = begin + comment.size();
    }
    blank(text, open, skipper.end());
  });
}

/// `a as B.C.D | E` reads as `(a as B.C).D | E`.
void maskQualifiedCasts(std::string& text) {
  forEachWord(text, {"as", "satisfies"}, [&](std::string_view, size_t, size_t next) {
    if (text[next] != '|' && (startsLine(text, next) || !isNameCharacter(text[next])))
      return;
    for (size_t at = next;; at = skipSpace(text, at + 1)) {
      // The outer loop comes to these, and reading on from here too would take quadratic time.
      if (isOneOf(wordAt(text, at), {"as", "satisfies"}))
        return;
      for (; isNameCharacter(text[at]) || (text[at] == '.' && isNameCharacter(text[at + 1])); ++at)
        text[at] = text[at] == '.' ? '_' : text[at];
      at = skipSpace(text, at);
      if (text[at] != '|' || text[at + 1] == '|')
        return;
    }
  });
}

/// `++a!.b` reads as `(++a)!.b`, and `new a!.B()` as `(new a)!.B()`. The assertion means nothing at run time.
void maskNonNullAssertions(std::string& text) {
  forEachText(text, "!", [&](size_t at) {
    const std::string_view next = std::string_view(text).substr(skipSpace(text, at + 1), 2);
    if (at == 0 || !(isAnyOf(characterAt(next, 0), ".[(") || next == "++" || next == "--"))
      return;
    const std::string_view word = wordEndingAt(text, at);
    if (word.empty() ? isAnyOf(text[at - 1], ")]")
                     : !isOneOf(word, {"return", "typeof", "await", "case", "else", "void", "yield", "throw",
                                       "in", "of", "do", "default"}))
      text[at] = ' ';
  });
}

} // namespace

void maskMisread(std::string& text, Grammar grammar) {
  maskLoneCarriageReturns(text);
  maskUsing(text);
  maskLineEndsAfterModifiers(text);
  if (grammar == Grammar::JavaScript)
    return;
  maskNonNullAssertions(text);
  maskTypeArguments(text, grammar);
  maskQualifiedCasts(text);
}

bool maskJoinedStatements(std::string& text, const Tree& tree) {
  bool hasMasked = false;
  for (const Node& node : tree.nodes) {
    const bool isOperand = node.field == Field::function || node.field == Field::object;
    const bool isDefinition = node.type == Type::function_expression ||
                              node.type == Type::generator_function || node.type == Type::class_;
    const bool endsStatement =
        (node.type == Type::arrow_function && isOperand) ||
        (isDefinition && (isOperand || tree.hasErrors) && wordBefore(text, node.span.begin) == "default");
    if (endsStatement && isAnyOf(text[node.span.end], whitespace)) {
      text[node.span.end] = ';';
      hasMasked = true;
    }
  }
  return hasMasked;
}

} // namespace durable::syntax
