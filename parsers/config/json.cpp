#include "parsers/config/document.h"
#include "parsers/config/json_string.h"
#include "parsers/limits.h"
#include "parsers/syntax/parse.h"

#include <algorithm>
#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

namespace durable::config {
namespace {

using syntax::Node;

/// An object is two levels of syntax: itself and the pair.
constexpr size_t maxDepth = 2 * limits::configNesting;

/// A config as plain JSON of the same length. The grammar has no trailing commas, and `explainError` needs
/// the comments gone too.
struct PlainJson {
  std::string text;
  std::vector<Span> comments;
  /// Unclosed brackets do not nest in a tree, so they are counted here.
  size_t deepestBrackets = 0;

  explicit PlainJson(std::string_view original) : text(original) {
    size_t depth = 0;
    char previous = '[';
    char* trailingComma = nullptr;
    for (size_t at = 0; at < text.size(); ++at) {
      blankCommentAt(at);
      const char c = text[at];
      if (llvm::isSpace(c))
        continue;
      if (c == '"') {
        at = closingQuote(at);
      } else if (c == '[' || c == '{') {
        deepestBrackets = std::max(deepestBrackets, ++depth);
      } else if (c == ']' || c == '}') {
        depth -= depth > 0 ? 1 : 0;
        if (trailingComma)
          *trailingComma = ' ';
      } else if (c == '+' && llvm::toLower(previous) == 'e' && llvm::isDigit(text[at + 1])) {
        // The grammar has no `+` in an exponent. A zero in its place gives the same number.
        text[at] = '0';
      }
      trailingComma = c == ',' && previous != ',' && previous != '[' && previous != '{' ? &text[at] : nullptr;
      previous = c;
    }
  }

private:
  size_t closingQuote(size_t at) const {
    for (++at; at < text.size() && text[at] != '"';)
      at += text[at] == '\\' ? 2 : 1;
    return at;
  }

  /// An unclosed comment keeps its opening, which is then reported.
  void blankCommentAt(size_t at) {
    if (text[at] != '/' || (text[at + 1] != '/' && text[at + 1] != '*'))
      return;
    const bool isLine = text[at + 1] == '/';
    const size_t close = isLine ? text.find_first_of("\r\n", at) : text.find("*/", at + 2);
    const size_t end = close == std::string::npos ? text.size() : close + (isLine ? 0 : 2);
    const bool isClosed = isLine || close != std::string::npos;
    std::fill(&text[isClosed ? at : at + 2], &text[end], ' ');
    comments.push_back({static_cast<uint32_t>(at), static_cast<uint32_t>(end)});
  }
};

class JsonReader {
public:
  JsonReader(const SourceFile& file, Document& document) : file_(file), document_(document) {}

  void readRoot(const syntax::Tree& tree, const std::string& plainText) {
    if (tree.hasErrors) {
      explainError(plainText);
      return;
    }
    for (const Node& node : tree.root()) {
      if (document_.root)
        fail(node.span, "unexpected text after the end of the JSON value");
      document_.root = read(node);
    }
    if (!document_.root)
      fail({}, "the file is empty");
  }

private:
  void fail(Span span, std::string message) {
    if (!document_.error)
      document_.error = Problem{span, std::move(message)};
  }

  /// tree-sitter says only roughly where the fault is; nlohmann/json stops on it and names it.
  void explainError(const std::string& plainText) {
    try {
      [[maybe_unused]] const nlohmann::json parsed = nlohmann::json::parse(plainText);
    } catch (const nlohmann::json::parse_error& error) {
      // The message reads "PLACE - CAUSE", and may go on to quote the input.
      const llvm::StringRef cause =
          llvm::StringRef(error.what()).split(" - ").second.split("; last read").first;
      const auto end = static_cast<uint32_t>(std::min(error.byte, plainText.size()));
      fail({end > 0 ? end - 1 : 0, end}, cause.str());
    } catch (const nlohmann::json::out_of_range&) {
      fail({}, "a number is too large");
    }
    fail({}, "invalid JSON");
  }

  Value read(const Node& node) {
    Value value;
    value.span = node.span;
    if (node.type == syntax::Type::array || node.type == syntax::Type::object) {
      value.type = node.type == syntax::Type::array ? Value::Type::Array : Value::Type::Object;
      for (const Node& item : node)
        if (item.isCode())
          value.items.push_back(item.type == syntax::Type::pair ? readPair(item) : read(item));
      return value;
    }
    const std::string_view text = file_.text(node.span);
    const auto isPlain = [](char c) { return llvm::isPrint(c) && c != '\\'; };
    if (node.type == syntax::Type::string && std::ranges::all_of(text, isPlain)) {
      value.type = Value::Type::String;
      value.text = text.substr(1, text.size() - 2);
      return value;
    }
    const auto scalar = nlohmann::json::parse(text, nullptr, false);
    if (scalar.is_discarded()) {
      fail(node.span,
           node.type == syntax::Type::string ? "invalid escape or character in a string" : "invalid number");
    } else if (scalar.is_string()) {
      value.type = Value::Type::String;
      value.text = scalar.get<std::string>();
    } else if (scalar.is_number()) {
      value.type = Value::Type::Number;
      value.number = scalar.get<double>();
    } else {
      value.type = node.type == syntax::Type::null ? Value::Type::Null : Value::Type::Boolean;
      value.boolean = node.type == syntax::Type::true_;
    }
    return value;
  }

  Value readPair(const Node& pair) {
    const Value key = read(*pair.child(syntax::Field::key));
    Value value = read(*pair.child(syntax::Field::value));
    value.key = key.text;
    value.keySpan = key.span;
    return value;
  }

  const SourceFile& file_;
  Document& document_;
};

} // namespace

std::string jsonString(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Document readJson(const SourceFile& file) {
  Document document;
  PlainJson plain(file.text());
  const syntax::Tree tree =
      plain.deepestBrackets > maxDepth
          ? syntax::Tree{.isTooDeep = true}
          : syntax::parse(plain.text, syntax::Grammar::Json, maxDepth, syntax::OnError::Stop);
  if (tree.isTooDeep) {
    document.error = Problem{{}, limits::tooDeep(limits::configNesting)};
    return document;
  }
  document.comments = std::move(plain.comments);
  JsonReader(file, document).readRoot(tree, plain.text);
  return document;
}

} // namespace durable::config
