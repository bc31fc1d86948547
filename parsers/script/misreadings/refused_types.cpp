#include "parsers/script/misreadings/refused_types.h"

#include "parsers/script/misreadings/type_skipper.h"
#include "parsers/script/misreadings/words.h"

#include <utility>
#include <vector>

namespace durable::syntax {
namespace {

/// The rest of `interface A<T> extends B { ... }`, or of a declaration of the same build.
bool skipToEndOfBody(TypeSkipper& skipper) {
  if (skipper.peek() != '{' && !skipper.skipType())
    return false;
  while (skipper.skip(",") || skipper.skip("implements"))
    if (!skipper.skipType())
      return false;
  return skipper.peek() == '{' && skipper.skipGroup();
}

bool skipTypeParameters(TypeSkipper& skipper) {
  return skipper.peek() != '<' || skipper.skipGroup();
}

/// `<T>(a: A): B`, with no body.
bool skipSignature(TypeSkipper& skipper) {
  return skipTypeParameters(skipper) && skipper.peek() == '(' && skipper.skipGroup() && skipper.skip(":") &&
         skipper.skipType() && skipper.isAtBoundary();
}

bool skipTypeDeclaration(TypeSkipper& skipper) {
  const bool isDefault = skipper.skip("export") && skipper.skip("default");
  const bool isAmbient = skipper.skip("declare");
  const std::string_view keyword = skipper.skipWord();
  if (keyword == "type")
    return !skipper.skipWord().empty() && skipTypeParameters(skipper) && skipper.skip("=") &&
           skipper.skipType() && skipper.isAtBoundary();
  if (keyword == "function")
    return isDefault && skipSignature(skipper);
  if (keyword == "abstract")
    return isAmbient && skipper.skip("class") && skipToEndOfBody(skipper);
  return (keyword == "interface" ||
          (isAmbient && isOneOf(keyword, {"class", "global", "module", "namespace"}))) &&
         skipToEndOfBody(skipper);
}

/// One gap of the grammar in a type can cost the whole file, so declarations that exist only for the type
/// checker are not shown to it. One with unmatched brackets stays, and is reported.
void maskTypeDeclarations(std::string& text) {
  TypeSkipper skipper(text);
  for (size_t at = skipSpace(text, 0); at < text.size();) {
    if (isOneOf(wordAt(text, at), {"declare", "export", "interface", "type"}) && skipper.startAt(at) &&
        skipTypeDeclaration(skipper)) {
      blank(text, at, skipper.end());
      // Something must keep the statements on either side apart. This is the shortest declaration.
      const std::string_view standIn = std::string_view("type _=0;").substr(0, skipper.end() - at);
      text.replace(at, standIn.size(), standIn);
    }
    at = skipSpace(text, std::min(text.find_first_of("\n;{}", at), text.size() - 1) + 1);
  }
}

/// In an object type without semicolons, `<T>(a: A): B` reads as type arguments for the line above.
void maskGenericCallSignatures(std::string& text) {
  TypeSkipper skipper(text);
  forEachText(text, "<", [&](size_t at) {
    if (!startsLine(text, at) || characterBefore(text, at) == '?' || !skipper.startAt(at) ||
        !skipSignature(skipper))
      return;
    if (!skipper.skip(";"))
      skipper.skip(",");
    blank(text, at, skipper.end());
  });
}

/// `import("x").T[]` and `typeof import("x")` are errors in many places.
void maskImportTypes(std::string& text) {
  TypeSkipper skipper(text);
  forEachWord(text, {"import"}, [&](std::string_view, size_t at, size_t open) {
    if (text[open] != '(' || !isAnyOf(text[skipSpace(text, open + 1)], "'\"") || !skipper.startAt(open) ||
        !skipper.skipGroup())
      return;
    const size_t end = skipper.end();
    if (wordBefore(text, at) == "typeof" ||
        (skipper.skip(".") && !isOneOf(skipper.skipWord(), {"then", "catch", "finally"})))
      blank(text, at, end, '_');
  });
}

/// `<in out T>`
void maskVariance(std::string& text) {
  forEachWord(text, {"in", "out"}, [&](std::string_view word, size_t at, size_t next) {
    if (isAnyOf(characterBefore(text, at), "<,") && isNameCharacter(text[next]) &&
        !isOneOf(wordAt(text, next), {"in", "as", "satisfies", "instanceof", "extends"}))
      blank(text, at, at + word.size());
  });
}

/// `export type * from`
void maskTypeStarExports(std::string& text) {
  forEachWord(text, {"type"}, [&](std::string_view word, size_t at, size_t next) {
    if (text[next] == '*' && wordBefore(text, at) == "export")
      blank(text, at, at + word.size());
  });
}

/// `[a as T, b] = c`
void maskCastsInPatterns(std::string& text) {
  TypeSkipper skipper(text);
  forEachWord(text, {"as"}, [&](std::string_view, size_t at, size_t next) {
    if (!skipper.startAt(next) || !skipper.skipType())
      return;
    std::vector<std::pair<size_t, size_t>> casts{{at, skipper.end()}};
    while (skipper.skip(",") || skipper.skip(".")) {
      skipper.skipWord();
      if (const size_t cast = skipper.next(); skipper.skip("as") && skipper.skipType())
        casts.emplace_back(cast, skipper.end());
    }
    if (skipper.skip("]") && skipper.peek() == '=')
      for (const auto& [begin, end] : casts)
        blank(text, begin, end);
  });
}

/// `export default abstract class {}`, with no name.
void maskAnonymousAbstractClasses(std::string& text) {
  forEachWord(text, {"abstract"}, [&](std::string_view word, size_t at, size_t next) {
    if (wordBefore(text, at) == "default" && wordAt(text, next) == "class" &&
        isOneOf(wordAt(text, skipSpace(text, next + 5)), {"", "extends", "implements"}))
      blank(text, at, at + word.size());
  });
}

/// In `asserts is T`, the first word is a parameter.
void maskPredicatesOnAsserts(std::string& text) {
  forEachWord(text, {"asserts"}, [&](std::string_view, size_t at, size_t next) {
    if (wordAt(text, next) == "is" && !isOneOf(wordAt(text, skipSpace(text, next + 2)), {"", "is"}))
      text[at] = '_';
  });
}

} // namespace

void maskRefusedTypes(std::string& text) {
  maskTypeDeclarations(text);
  maskGenericCallSignatures(text);
  maskImportTypes(text);
  maskVariance(text);
  maskTypeStarExports(text);
  maskCastsInPatterns(text);
  maskAnonymousAbstractClasses(text);
  maskPredicatesOnAsserts(text);
}

} // namespace durable::syntax
