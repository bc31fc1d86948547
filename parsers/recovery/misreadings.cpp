#include "parsers/recovery/misreadings.h"

#include "parsers/text.h"

#include <algorithm>

namespace durable::syntax {
namespace {

constexpr size_t none = std::string::npos;
constexpr std::string_view space = " \t\r\n";

void fill(std::string& text, size_t begin, size_t end, char with) {
  std::replace_if(
      &text[begin], &text[end], [](char c) { return c != '\n' && c != '\r'; }, with);
}

size_t skipSpace(std::string_view text, size_t from) {
  return std::min(text.find_first_not_of(space, from), text.size());
}

char before(std::string_view text, size_t at) {
  const size_t previous = at == 0 ? none : text.find_last_not_of(space, at - 1);
  return previous == none ? '\0' : text[previous];
}

std::string_view nameBefore(std::string_view text, size_t end) {
  size_t begin = end;
  while (begin > 0 && isNameCharacter(text[begin - 1]))
    --begin;
  return text.substr(begin, end - begin);
}

template <typename Rewrite>
void forEachName(std::string& text, std::string_view name, Rewrite rewrite) {
  for (size_t at = findName(text, name); at != none; at = findName(text, name, at + name.size()))
    rewrite(at, skipSpace(text, at + name.size()));
}

/// The `<` that opens the type arguments closing at `close`, if that is what they are.
size_t typeArgumentsOpening(std::string_view text, size_t close) {
  constexpr size_t longest = 4000;
  int angles = 0;
  int braces = 0;
  for (size_t at = close; at > 0 && close - at < longest; --at) {
    const char c = text[at];
    if (c == '`' || (c == '{' && (--braces < 0 || text[at - 1] == '$')))
      return none;
    braces += c == '}' ? 1 : 0;
    angles += c == '>' && text[at - 1] != '=' ? 1 : 0;
    if (c == '<' && --angles == 0)
      return braces == 0 && isNameCharacter(text[at - 1]) && text[at + 1] != '/' ? at : none;
  }
  return none;
}

/// The same, for a list made only of names, which cannot run into a string, a comment or a statement.
size_t plainTypeArgumentsOpening(std::string_view text, size_t close) {
  constexpr size_t longest = 200;
  int angles = 0;
  int brackets = 0;
  for (size_t at = close; at > 0 && close - at < longest; --at) {
    const char c = text[at];
    brackets += c == ']' ? 1 : c == '[' ? -1 : 0;
    if (brackets < 0 || (c == '|' && text[at - 1] == '|') ||
        (!isNameCharacter(c) && std::string_view(" ,.|[]<>").find(c) == none))
      return none;
    angles += c == '>' ? 1 : 0;
    if (c == '<' && --angles == 0)
      return brackets == 0 && isNameCharacter(text[at - 1]) ? at : none;
  }
  return none;
}

/// sql<Row>`...` and `f(await get<A<B, C>>(k))` read as comparisons, and `a + f<T>()` as `(a + f)<T>()`.
void maskTypeArguments(std::string& text, Grammar grammar) {
  const auto isElement = [&](size_t open) {
    const size_t nameEnd = text.find_first_of(" >", open);
    return grammar == Grammar::Tsx &&
           contains(text, concat("</", text.substr(open + 1, nameEnd - open - 1), ">"));
  };
  for (size_t close = text.find('>'); close != none; close = text.find('>', close + 1)) {
    const size_t open = text[close + 1] == '`'   ? typeArgumentsOpening(text, close)
                        : text[close + 1] == '(' ? plainTypeArgumentsOpening(text, close)
                                                 : none;
    if (open != none && !isElement(open))
      std::fill(&text[open], &text[close + 1], ' ');
  }
}

/// `using x = ...` reads as an assignment. `await using` is masked whole: the wait comes at disposal.
void maskUsing(std::string& text) {
  forEachName(text, "using", [&](size_t at, size_t name) {
    size_t end = name;
    while (end < text.size() && isNameCharacter(text[end]))
      ++end;
    const std::string_view next = std::string_view(text).substr(skipSpace(text, end), 3);
    if (end == name || name != at + 6 || !(next.starts_with('=') || next.starts_with(':') || next == "of "))
      return;
    text.replace(at, 5, "const");
    if (at >= 6 && text.compare(at - 6, 6, "await ") == 0)
      fill(text, at - 6, at, ' ');
  });
}

/// `a || b!.c()` reads as `(a || b)!.c()`. The assertion means nothing at run time.
void maskNonNullAssertions(std::string& text) {
  for (size_t at = text.find('!', 1); at != none; at = text.find('!', at + 1)) {
    const std::string_view word = nameBefore(text, at);
    const bool followsValue = word.empty()
                                  ? text[at - 1] == ')' || text[at - 1] == ']'
                                  : !isOneOf(word, {"return", "typeof", "await", "case", "else", "void",
                                                    "yield", "throw", "in", "of", "do", "default"});
    if (followsValue && text[at + 1] != '=' && text[at + 1] != '!' && !isNameCharacter(text[at + 1]))
      text[at] = ' ';
  }
}

/// `export type * from` is an error.
void maskTypeStarExports(std::string& text) {
  for (size_t at = findText(text, "export type *"); at != none; at = findText(text, "export type *", at + 1))
    fill(text, at + 7, at + 11, ' ');
}

/// `import("x").T[]` and `typeof import("x")` are errors in many type positions.
void maskImportTypes(std::string& text) {
  forEachName(text, "import", [&](size_t at, size_t open) {
    const size_t quote = text[open] == '(' ? skipSpace(text, open + 1) : text.size();
    if (text[quote] != '"' && text[quote] != '\'')
      return;
    const size_t endQuote = text.find(text[quote], quote + 1);
    const size_t close = endQuote == none ? text.size() : skipSpace(text, endQuote + 1);
    if (text[close] != ')')
      return;
    const std::string_view next = std::string_view(text).substr(skipSpace(text, close + 1), 7);
    const bool isCall = next.starts_with(".then") || next.starts_with(".catch") || next.starts_with(".final");
    const bool afterTypeof = at >= 7 && text.compare(at - 7, 7, "typeof ") == 0;
    if (afterTypeof || (next.starts_with('.') && !isCall))
      std::fill(&text[at], &text[close + 1], '_');
  });
}

/// `export ... from "x" with { ... }` is an error.
void maskImportAttributes(std::string& text) {
  forEachName(text, "with", [&](size_t at, size_t open) {
    const char quote = before(text, at);
    const size_t close = text[open] == '{' ? text.find('}', open) : none;
    if ((quote == '"' || quote == '\'') && close != none)
      fill(text, at, close + 1, ' ');
  });
}

/// `<in out T>` is an error.
void maskVariance(std::string& text) {
  for (const std::string_view keyword : {"in", "out"})
    forEachName(text, keyword, [&](size_t at, size_t next) {
      const char opener = before(text, at);
      if ((opener == '<' || opener == ',') && next > at + keyword.size() && isNameCharacter(text[next]) &&
          text.compare(next, 3, "in ") != 0 && text.compare(next, 3, "as ") != 0)
        fill(text, at, at + keyword.size(), ' ');
    });
}

/// `import defer *` is an error, and so is `accessor` after another modifier.
void maskNewModifiers(std::string& text) {
  for (const std::string_view keyword : {"defer", "accessor"})
    forEachName(text, keyword, [&](size_t at, size_t next) {
      const bool followsModifier =
          at > 0 && isOneOf(nameBefore(text, at - 1), {"import", "static", "abstract", "override"});
      if (followsModifier && (text[next] == '*' || text[next] == '#' || isNameCharacter(text[next])))
        fill(text, at, at + keyword.size(), ' ');
    });
}

/// A bare `&` in JSX text or attributes is an error. `|` parses wherever `&` does, and lowering reads
/// operators from the original text. `&&` stays, since `||` binds differently.
void maskAmpersands(std::string& text) {
  for (size_t at = text.find('&'); at != none; at = text.find('&', at + 1))
    if (text[at + 1] == '&')
      ++at;
    else
      text[at] = '|';
}

} // namespace

std::string maskMisreadings(std::string_view original, Grammar grammar) {
  std::string text(original);
  maskUsing(text);
  if (grammar != Grammar::JavaScript) {
    maskTypeArguments(text, grammar);
    maskNonNullAssertions(text);
    maskTypeStarExports(text);
    maskImportTypes(text);
  }
  return text;
}

void maskAfterErrors(std::string& text) {
  maskImportAttributes(text);
  maskVariance(text);
  maskNewModifiers(text);
  maskAmpersands(text);
}

} // namespace durable::syntax
