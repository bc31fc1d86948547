#include "parsers/strict/scanner.h"

#include "parsers/text.h"

#include <array>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace durable::syntax {
namespace {

constexpr size_t nowhere = std::string_view::npos;

bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

/// Beyond ASCII, all but the first bytes of the UTF-8 ranges that hold a kind of space.
constexpr std::array<bool, 256> nameBytes = [] {
  std::array<bool, 256> all{};
  for (size_t byte = 0; byte < all.size(); ++byte)
    all[byte] = byte >= 0x80 || isNameCharacter(static_cast<char>(byte));
  for (const size_t first : {0xC2, 0xE1, 0xE2, 0xE3, 0xEF})
    all[first] = false;
  return all;
}();

bool continuesName(char c) {
  return nameBytes[static_cast<unsigned char>(c)];
}

bool isUtf8(llvm::StringRef text) {
  const llvm::UTF8* start = text.bytes_begin();
  return llvm::isLegalUTF8String(&start, text.bytes_end()) != 0;
}

} // namespace

Scanner::Scanner(std::string_view text) : text_(text) {
  continueAt(text.starts_with("#!") ? endOfLine(0) : 0);
}

void Scanner::restore(const State& state) {
  constexpr size_t mostPasses = 8;
  rescanned_ += token_.end() - std::min(token_.end(), state.token.begin);
  token_ = state.token;
  previousEnd_ = state.previousEnd;
  comments_.resize(state.comments);
  hasFailed_ = state.hasFailed;
  if (rescanned_ > mostPasses * text_.size())
    fail();
}

Token Scanner::peek() {
  const State before = save();
  advance();
  const Token next = token_;
  restore(before);
  return next;
}

void Scanner::fail() {
  hasFailed_ = true;
  token_ = {{}, token_.end()};
}

void Scanner::continueAt(size_t offset) {
  if (hasFailed_ || offset > text_.size())
    return fail();
  previousEnd_ = static_cast<uint32_t>(offset);
  token_.startsLine = false;
  const size_t begin = skipSpaceAndComments(offset);
  const char first = at(begin);
  size_t end = begin + 1;
  if (begin == text_.size()) {
    token_.kind = Token::Kind::End;
  } else if (isDigit(first) || (first == '.' && isDigit(at(end)))) {
    token_.kind = Token::Kind::Number;
    end = endOfNumber(begin);
  } else if (continuesName(first) || (first == '#' && continuesName(at(end)))) {
    bool isAscii = llvm::isASCII(first);
    for (; continuesName(at(end)); ++end)
      isAscii &= llvm::isASCII(text_[end]);
    token_.kind =
        isAscii || isUtf8(text_.substr(begin, end - begin)) ? Token::Kind::Name : Token::Kind::Invalid;
  } else {
    const bool isQuote = first == '"' || first == '\'';
    const size_t last = isQuote ? endOfString(begin) : begin + lengthOfPunctuator(begin);
    // It may yet turn out to be the text of a JSX element, so this is no failure.
    token_.kind = last == begin ? Token::Kind::Invalid
                  : isQuote     ? Token::Kind::String
                                : Token::Kind::Punctuator;
    end = std::max(end, last);
  }
  token_.begin = static_cast<uint32_t>(begin);
  token_.text = text_.substr(begin, end - begin);
}

size_t Scanner::skipSpaceAndComments(size_t offset) {
  while (true) {
    const char c = at(offset);
    if (c == ' ' || c == '\t' || c == '\n' || c == '\r') {
      token_.startsLine |= c == '\n' || c == '\r';
      ++offset;
      continue;
    }
    if (c != '/' || (at(offset + 1) != '/' && at(offset + 1) != '*'))
      return offset;
    size_t end = 0;
    if (at(offset + 1) == '/') {
      end = endOfLine(offset);
    } else if (const size_t close = findText(text_, "*/", offset + 2); close != nowhere) {
      end = close + 2;
      token_.startsLine |= text_.substr(0, end).find('\n', offset) != nowhere;
    } else {
      rescanned_ += text_.size() - offset;
      return offset;
    }
    comments_.push_back({static_cast<uint32_t>(offset), static_cast<uint32_t>(end)});
    offset = end;
  }
}

size_t Scanner::endOfLine(size_t offset) const {
  for (; offset < text_.size() && text_[offset] != '\n' && text_[offset] != '\r'; ++offset)
    if (text_[offset] == '\xE2' && isOneOf(text_.substr(offset, 3), {"\u2028", "\u2029"}))
      break;
  return offset;
}

size_t Scanner::endOfNumber(size_t offset) const {
  const bool isHex = at(offset + 1) == 'x' || at(offset + 1) == 'X';
  bool mayTakePoint = !isHex;
  for (;; ++offset) {
    const char c = at(offset);
    const bool signsExponent =
        !isHex && (c == '+' || c == '-') && (at(offset - 1) == 'e' || at(offset - 1) == 'E');
    if (!continuesName(c) && !signsExponent && !(c == '.' && mayTakePoint))
      return offset;
    mayTakePoint &= isDigit(c) || c == '_';
  }
}

/// The offset itself if the string is not closed.
size_t Scanner::endOfString(size_t offset) const {
  for (size_t end = offset + 1; end < text_.size() && text_[end] != '\n'; ++end) {
    if (text_[end] == text_[offset])
      return end + 1;
    if (text_[end] == '\\')
      end += at(end + 1) == '\r' && at(end + 2) == '\n' ? 2 : 1;
  }
  return offset;
}

/// Zero if there is nowhere here.
size_t Scanner::lengthOfPunctuator(size_t offset) const {
  const char c = text_[offset];
  const char next = at(offset + 1);
  const auto withEquals = [&](size_t length) { return at(offset + length) == '=' ? length + 1 : length; };
  switch (c) {
  case '(':
  case ')':
  case '[':
  case ']':
  case '{':
  case '}':
  case ',':
  case ';':
  case ':':
  case '>':
  case '`':
  case '~':
  case '@': return 1;
  case '.': return next == '.' && at(offset + 2) == '.' ? 3 : 1;
  case '=': return next == '>' ? 2 : withEquals(withEquals(1));
  case '!': return withEquals(withEquals(1));
  case '?': return next == '?' ? withEquals(2) : next == '.' && !isDigit(at(offset + 2)) ? 2 : 1;
  case '+':
  case '-': return next == c ? 2 : withEquals(1);
  case '*':
  case '&':
  case '|':
  case '<': return withEquals(next == c ? 2 : 1);
  case '/': return next == '*' ? 0 : withEquals(1);
  case '%':
  case '^': return withEquals(1);
  default: return 0;
  }
}

void Scanner::widenAngle() {
  size_t length = 1;
  while (length < 3 && at(token_.begin + length) == '>')
    ++length;
  token_.text = text_.substr(token_.begin, at(token_.begin + length) == '=' ? length + 1 : length);
}

void Scanner::skipRegex() {
  bool isInClass = false;
  size_t end = token_.begin + 1;
  for (; at(end) != '/' || isInClass; end += at(end) == '\\' ? 2 : 1) {
    if (end >= text_.size() || text_[end] == '\n')
      return fail();
    isInClass = text_[end] == '[' || (isInClass && text_[end] != ']');
  }
  while (continuesName(at(end + 1)))
    ++end;
  continueAt(end + 1);
}

bool Scanner::skipTemplateText() {
  for (size_t end = token_.end(); !hasFailed_ && end < text_.size(); end += text_[end] == '\\' ? 2 : 1)
    if (const bool opens = text_[end] == '$' && at(end + 1) == '{'; opens || text_[end] == '`') {
      continueAt(end + (opens ? 2 : 1));
      return opens;
    }
  rescanned_ += hasFailed_ ? 0 : text_.size() - token_.end();
  fail();
  return false;
}

void Scanner::skipJsxText() {
  State beforeText = save();
  while (beforeText.comments > 0 && comments_[beforeText.comments - 1].begin >= previousEnd_)
    --beforeText.comments;
  beforeText.token = {{}, previousEnd_};
  restore(beforeText);
  continueAt(text_.find_first_of("<{}", previousEnd_));
}

void Scanner::skipJsxString() {
  const size_t close = text_.find(at(token_.begin), token_.begin + 1);
  continueAt(close == nowhere ? nowhere : close + 1);
}

} // namespace durable::syntax
