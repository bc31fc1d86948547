#include "parsers/script/misreadings/masks.h"
#include "parsers/script/misreadings/refused_types.h"
#include "parsers/script/misreadings/type_skipper.h"
#include "parsers/script/misreadings/words.h"

#include <vector>

namespace durable::syntax {
namespace {

/// Makes a plain name of the keyword at `at`.
void maskKeyword(std::string& text, size_t at) {
  text[at] = '_';
}

/// The grammars take these words for keywords even where what follows shows them to be names.
void maskKeywordsUsedAsNames(std::string& text) {
  forEachWord(text, {"abstract", "accessor", "as", "in", "instanceof", "satisfies", "using"},
              [&](std::string_view word, size_t at, size_t next) {
                const bool isOperator = !isOneOf(word, {"abstract", "accessor", "using"});
                if (isAnyOf(text[next], isOperator ? "=:?,;)]}" : "=:?,;)]}.(<") ||
                    (word == "in" && next == at + 2 && text[next] == '(' && startsLine(text, at)))
                  maskKeyword(text, at);
              });
  forEachWord(text, {"any", "boolean", "never", "number", "object", "string", "symbol", "unknown"},
              [&](std::string_view, size_t at, size_t next) {
                if (text[next] == '.')
                  maskKeyword(text, at);
              });
}

/// `export { a as null, type }`: any word may be a name there.
void maskKeywordsInSpecifiers(std::string& text) {
  for (const std::string_view keyword : {"import", "export"}) {
    TypeSkipper skipper(text);
    forEachWord(text, {keyword}, [&](std::string_view, size_t, size_t open) {
      if (text[open] != '{' || !skipper.startAt(open + 1))
        return;
      do {
        // `a`, `type a`, `a as b` or `type a as b`
        std::vector<size_t> words;
        for (size_t at = skipper.next(); !skipper.skipWord().empty(); at = skipper.next())
          words.push_back(at);
        if (words.empty() || !isAnyOf(skipper.peek(), ",}"))
          return;
        maskKeyword(text, words.back());
        if (words.size() >= 3)
          maskKeyword(text, words[words.size() - 3]);
      } while (skipper.skip(","));
    });
  }
}

/// The JavaScript grammar refuses a reserved word as the name of an attribute or an element.
void maskKeywordsInJsx(std::string& text) {
  forEachWord(text, {"case", "class", "default", "for", "if", "in", "switch", "this", "var"},
              [&](std::string_view word, size_t at, size_t next) {
                const std::string_view before = std::string_view(text).substr(0, at);
                const bool isElement = before.ends_with('<') || before.ends_with("</");
                const bool hasValue =
                    next == at + word.size() && text[next] == '=' && isAnyOf(text[next + 1], "\"'{");
                if (isElement || hasValue || text.compare(next, 2, "/>") == 0)
                  maskKeyword(text, at);
              });
}

/// The grammar knows only some orders of a member's modifiers. These mean nothing to the analysis.
void maskMemberModifiers(std::string& text) {
  forEachWord(text, {"accessor", "declare", "override"}, [&](std::string_view word, size_t at, size_t next) {
    const bool precedesName = next > at + word.size() && !startsLine(text, next) &&
                              (isNameCharacter(text[next]) || isAnyOf(text[next], "#['\"")) &&
                              !isOneOf(wordAt(text, next), {"as", "in", "instanceof", "of", "satisfies"});
    if (precedesName &&
        (word == "accessor" || isOneOf(wordBefore(text, at), {"abstract", "readonly", "static"})))
      blank(text, at, at + word.size());
  });
  // `static [key: string]: T`
  forEachWord(text, {"static"}, [&](std::string_view word, size_t at, size_t next) {
    const size_t open = wordAt(text, next) == "readonly" ? skipSpace(text, next + 8) : next;
    if (text[open] == '[' && text[open + 1 + wordAt(text, open + 1).size()] == ':')
      blank(text, at, at + word.size());
  });
}

/// `@(any.expression)`, `@a.#b` and `@a().b()`. Lowering does not look inside a decorator.
void maskDecoratorExpressions(std::string& text) {
  TypeSkipper skipper(text);
  forEachText(text, "@", [&](size_t at) {
    if (at > 0 && !isAnyOf(text[at - 1], whitespace))
      return;
    if (text[at + 1] == '(' && skipper.startAt(at + 1) && skipper.skipGroup())
      blank(text, at + 1, skipper.end(), '_');
    for (++at; isNameCharacter(text[at]) || isAnyOf(text[at], ".#"); ++at)
      text[at] = text[at] == '#' ? '_' : text[at];
    while (text[at] == '(' && skipper.startAt(at) && skipper.skipGroup() &&
           isAnyOf(text[skipper.end()], ".(")) {
      blank(text, at, skipper.end(), '_');
      for (at = skipper.end(); isNameCharacter(text[at]) || text[at] == '.';)
        ++at;
    }
  });
}

/// `import defer * as a`, `import source a`, `import.defer("x")` and `export import a = b.c`.
void maskImportForms(std::string& text) {
  forEachWord(text, {"import"}, [&](std::string_view, size_t at, size_t next) {
    const bool isCall = text[next] == '.';
    const std::string_view word = wordAt(text, isCall ? next + 1 : next);
    const size_t end = next + word.size() + (isCall ? 1 : 0);
    const size_t after = skipSpace(text, end);
    const bool precedesBinding =
        text[after] == '*' || (isNameCharacter(text[after]) && wordAt(text, after) != "from");
    if (isOneOf(word, {"defer", "source"}) && (isCall || precedesBinding))
      blank(text, next, end);
    else if (text[after] == '=' && wordBefore(text, at) == "export")
      text.replace(at, 6, "const ");
  });
}

/// `export ... from "x" with { ... }`, and the older `assert { ... }`.
void maskImportAttributes(std::string& text) {
  for (const std::string_view keyword : {"with", "assert"}) {
    TypeSkipper skipper(text);
    forEachWord(text, {keyword}, [&](std::string_view, size_t at, size_t open) {
      if (!isAnyOf(characterBefore(text, at), "'\"") || text[open] != '{' || !skipper.startAt(open + 1))
        return;
      // In the text of JSX, the braces would hold an expression.
      if ((skipper.skipWord().empty() && !skipper.skipGroup()) || !skipper.skip(":"))
        return;
      while (skipper.skipGroup() || skipper.skip(",") || skipper.skip(":") || !skipper.skipWord().empty())
        if (skipper.skip("}"))
          return blank(text, at, skipper.end());
    });
  }
}

/// Places where JavaScript inserts a semicolon and the grammars do not.
void maskOmittedSemicolons(std::string& text) {
  // Before a line that starts with a name such as `in_progress`.
  forEachText(text, "in", [&](size_t at) {
    if (startsLine(text, at) && !isOneOf(wordAt(text, at), {"in", "instanceof", "infer", "interface"}))
      maskKeyword(text, at);
  });
  // `a ? () => { return } : b`
  forEachWord(text, {"break", "continue", "return"}, [&](std::string_view, size_t at, size_t next) {
    if (text[next] == '}' && text[next - 1] == ' ' && characterBefore(text, at) != '.' &&
        text[skipSpace(text, next + 1)] == ':')
      text[next - 1] = ';';
  });
  // At a comment that holds a line end.
  forEachText(text, "*/ ", [&](size_t at) {
    if (startsLine(text, at))
      text[at + 2] = '\n';
  });
  // Between a field and a generator method.
  TypeSkipper skipper(text);
  forEachText(text, " *", [&](size_t at) {
    if (!startsLine(text, at + 1) || !(isNameCharacter(text[at + 2]) || text[at + 2] == '[') ||
        !skipper.startAt(at + 2))
      return;
    const size_t above = skipSpaceBack(text, at);
    const size_t line = above == 0 ? 0 : text.rfind('\n', above - 1) + 1;
    if (!isAnyOf(characterBefore(text, at), ",{/") && !contains({&text[line], above - line}, "//") &&
        (!skipper.skipWord().empty() || skipper.skipGroup()) && skipper.peek() == '(' &&
        skipper.skipGroup() && isAnyOf(skipper.peek(), "{:"))
      text[at] = ';';
  });
}

/// The grammars refuse any escape in a template type, a malformed one in a tagged template, and a zero byte.
void maskEscapes(std::string& text) {
  for (size_t at = text.find('\\'); at != nowhere && at + 1 < text.size(); at = text.find('\\', at + 2))
    // In JSX and in comments a backslash escapes nothing, so what may be a delimiter there stays.
    if (isNameCharacter(text[at + 1]) || isAnyOf(text[at + 1], "`\\."))
      blank(text, at, at + 2, '_');
  std::ranges::replace(text, '\0', '\1');
}

/// `a?.5:1` is a conditional.
void maskFractionsAfterQuestionMarks(std::string& text) {
  forEachText(text, "?.", [&](size_t at) {
    if (isAnyOf(text[at + 2], "0123456789"))
      text[at + 1] = '1';
  });
}

} // namespace

void maskRefused(std::string& text, Grammar grammar) {
  maskEscapes(text);
  if (grammar == Grammar::JavaScript)
    maskKeywordsInJsx(text);
  else
    maskRefusedTypes(text);
  maskMemberModifiers(text);
  maskDecoratorExpressions(text);
  maskImportForms(text);
  maskImportAttributes(text);
  maskKeywordsInSpecifiers(text);
  maskKeywordsUsedAsNames(text);
  maskOmittedSemicolons(text);
  maskFractionsAfterQuestionMarks(text);
  // JSX refuses a bare `&`. `|` parses wherever it does, and lowering groups by the original operators.
  if (grammar != Grammar::TypeScript)
    std::ranges::replace(text, '&', '|');
}

} // namespace durable::syntax
