#include "parsers/config/document.h"
#include "parsers/config/json_string.h"
#include "parsers/limits.h"
#include "parsers/recovery/parse.h"
#include "parsers/strict/parse.h"

#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

namespace durable::config {
namespace {

using syntax::Node;

/// An object is two levels of syntax: itself and the pair.
constexpr size_t maxDepth = 2 * limits::configNesting;

/// The grammar has comments but no trailing commas. Returns whether there were any.
bool blankTrailingCommas(const syntax::Tree& tree, std::string& text) {
  bool blanked = false;
  char previous = '[';
  char* comma = nullptr;
  for (const Node& node : tree.nodes) {
    if (node.extent > 1 || node.missing || node.span.begin == node.span.end)
      continue;
    const char first = text[node.span.begin];
    if (comma && (first == '}' || first == ']')) {
      *comma = ' ';
      blanked = true;
    }
    comma = nullptr;
    if (first == ',' && previous != ',' && previous != '[' && previous != '{')
      comma = &text[node.span.begin];
    previous = first;
  }
  return blanked;
}

/// The grammar has no `+` in an exponent. A zero in its place gives the same number.
void zeroExponentSigns(std::string& text) {
  for (size_t at = text.find('+', 2); at != std::string::npos; at = text.find('+', at + 1))
    if (llvm::toLower(text[at - 1]) == 'e' && llvm::isDigit(text[at - 2]) && llvm::isDigit(text[at + 1]))
      text[at] = '0';
}

/// Unclosed brackets do not nest in the tree, so they are counted in the text.
size_t deepestBrackets(std::string_view text) {
  size_t depth = 0;
  size_t deepest = 0;
  for (const char c : text) {
    if (c == '[' || c == '{')
      deepest = std::max(deepest, ++depth);
    else if ((c == ']' || c == '}') && depth > 0)
      --depth;
  }
  return deepest;
}

syntax::Tree parseDamaged(const SourceFile& file) {
  std::string text(file.text());
  zeroExponentSigns(text);
  // The grammar ends a comment only at a line feed.
  std::ranges::replace(text, '\r', '\n');
  auto tree = syntax::parseWithRecovery(text, syntax::Grammar::Json, maxDepth);
  if (tree.hasErrors && blankTrailingCommas(tree, text))
    if (auto repaired = syntax::parseWithRecovery(text, syntax::Grammar::Json, maxDepth);
        !repaired.isTooDeep && !repaired.hasErrors)
      tree = std::move(repaired);
  return tree;
}

class JsonReader {
public:
  JsonReader(const SourceFile& file, Document& document) : file_(file), document_(document) {}

  void readRoot(const syntax::Tree& tree) {
    if (tree.hasErrors) {
      explainError(tree);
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

  /// Error recovery says only roughly where the fault is; a strict parser stops on it and names it.
  void explainError(const syntax::Tree& tree) {
    std::string strict(file_.text());
    blankTrailingCommas(tree, strict);
    for (const Span comment : tree.comments)
      std::replace_if(
          &strict[comment.begin], &strict[comment.end], [](char c) { return c != '\n'; }, ' ');
    try {
      [[maybe_unused]] const nlohmann::json parsed = nlohmann::json::parse(strict);
    } catch (const nlohmann::json::parse_error& error) {
      // The message reads "PLACE - CAUSE", and may go on to quote the input.
      const llvm::StringRef cause =
          llvm::StringRef(error.what()).split(" - ").second.split("; last read").first;
      const auto end = static_cast<uint32_t>(std::min(error.byte, strict.size()));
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
  auto tree = syntax::parseStrictly(file.text(), syntax::Grammar::Json, maxDepth);
  if (!tree)
    tree = parseDamaged(file);
  if (tree->isTooDeep || (tree->hasErrors && deepestBrackets(file.text()) > maxDepth)) {
    document.error = Problem{{}, limits::tooDeep(limits::configNesting)};
    return document;
  }
  document.comments = tree->comments;
  JsonReader(file, document).readRoot(*tree);
  return document;
}

} // namespace durable::config
