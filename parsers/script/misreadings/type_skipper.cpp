#include "parsers/script/misreadings/type_skipper.h"

#include "parsers/script/misreadings/words.h"

#include <utility>

namespace durable::syntax {

bool TypeSkipper::startAt(size_t at) {
  if (at < std::max(end_, furthest_))
    return false;
  end_ = at;
  comments_.clear();
  hasSeenQuote_ = false;
  return true;
}

size_t TypeSkipper::next() {
  size_t at = skipSpace(text_, end_);
  while (characterAt(text_, at) == '/' && isAnyOf(characterAt(text_, at + 1), "/*")) {
    const std::string_view closer = text_[at + 1] == '/' ? "\n" : "*/";
    const size_t close = findText(text_, closer, at + 2);
    const size_t end = close == nowhere ? text_.size() : close + closer.size();
    if (at >= furthest_)
      comments_.push_back(text_.substr(at, end - at));
    at = skipSpace(text_, end);
  }
  furthest_ = std::max(furthest_, at);
  return at;
}

char TypeSkipper::peek() {
  return characterAt(text_, next());
}

bool TypeSkipper::isOnNewLine() {
  return isAnyOf('\n', text_.substr(end_, next() - end_));
}

bool TypeSkipper::isAtBoundary() {
  return next() == text_.size() || isAnyOf(peek(), ";,}") || (isOnNewLine() && !isAnyOf(peek(), "{="));
}

bool TypeSkipper::skip(std::string_view token) {
  const size_t at = next();
  if (isNameCharacter(token[0]) ? wordAt(text_, at) != token : !text_.substr(at).starts_with(token))
    return false;
  end_ = at + token.size();
  return true;
}

std::string_view TypeSkipper::skipWord() {
  const size_t at = next();
  const std::string_view word = wordAt(text_, at);
  if (!word.empty())
    end_ = at + word.size();
  return word;
}

/// The start may lie in a string, as in `"List<" + name + ">("`. The first quote then closes that string,
/// which shows in what follows it.
bool TypeSkipper::isOpeningQuote() {
  if (std::exchange(hasSeenQuote_, true))
    return true;
  const char first = characterAt(text_, end_ + 1);
  return first == '.' ? !isNameCharacter(characterAt(text_, end_ + 2))
                      : isNameCharacter(first) || isAnyOf(first, "@#~/");
}

bool TypeSkipper::skipString() {
  const char quote = text_[end_];
  for (++end_; end_ < text_.size() && text_[end_] != '\n';) {
    const char c = text_[end_];
    end_ = std::min(end_ + (c == '\\' ? 2 : 1), text_.size());
    if (c == quote)
      return true;
  }
  return false;
}

bool TypeSkipper::skipGroup() {
  constexpr std::string_view opening = "([{<`";
  constexpr std::string_view closing = ")]}>`";
  if (!isAnyOf(peek(), "([{<`'\""))
    return false;
  std::string awaited;
  do {
    const bool inTemplate = awaited.ends_with('`');
    if (!inTemplate)
      end_ = next();
    const std::string_view rest = text_.substr(end_);
    if (rest.empty())
      return false;
    const char c = rest[0];
    if (inTemplate) {
      const bool substitutes = rest.starts_with("${");
      if (substitutes)
        awaited += '}';
      else if (c == '`')
        awaited.pop_back();
      end_ += std::min<size_t>(substitutes || c == '\\' ? 2 : 1, rest.size());
      continue;
    }
    // Each of these shows that the start lay in a template, a comment or a string.
    if (rest.starts_with("${") || rest.starts_with("*/") || c == '\\' ||
        (isAnyOf(c, "'\"`") && !isOpeningQuote()))
      return false;
    if (c == '\'' || c == '"') {
      if (!skipString())
        return false;
      continue;
    }
    if (isAnyOf(c, opening))
      awaited += closing[opening.find(c)];
    else if (awaited.ends_with(c))
      awaited.pop_back();
    else if (isAnyOf(c, closing))
      return false;
    end_ += rest.starts_with("=>") ? 2 : 1;
  } while (!awaited.empty());
  return true;
}

/// A name, a literal or a group, with its prefixes and suffixes.
bool TypeSkipper::skipOperand() {
  while (true) {
    const char first = peek();
    if (isAnyOf(first, "|&-")) {
      end_ = next() + 1;
    } else if (const std::string_view word = skipWord(); !word.empty()) {
      if (!isOneOf(word, {"abstract", "asserts", "import", "infer", "keyof", "new", "readonly", "typeof",
                          "unique"}))
        break;
    } else if (!skipGroup()) {
      return false;
    } else if (first != '<' && !(first == '(' && skip("=>"))) {
      break;
    }
  }
  while (isAnyOf(peek(), "[<") && !isOnNewLine())
    if (!skipGroup())
      return false;
  return true;
}

bool TypeSkipper::skipType() {
  bool isConditional = false;
  while (skipOperand()) {
    if (skip("||") || skip("&&"))
      return false;
    if (skip("extends"))
      isConditional = true;
    else if (!(skip("|") || skip("&") || skip(".") || (!isOnNewLine() && skip("is")) ||
               (isConditional && (skip("?") || skip(":")))))
      return true;
  }
  return false;
}

bool TypeSkipper::skipTypeArguments() {
  if (!skip("<"))
    return false;
  while (skipType()) {
    const bool hasComma = skip(",");
    if (skip(">"))
      return true;
    if (!hasComma)
      break;
  }
  return false;
}

} // namespace durable::syntax
