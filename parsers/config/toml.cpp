#include "parsers/config/document.h"
#include "parsers/limits.h"

#include <algorithm>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>

#define TOML_MAX_NESTED_VALUES durable::limits::configNesting
#include <toml++/impl/preprocessor.h>
// toml++ assumes things that bad input makes false, such as that a key follows `[`, and then checks them.
#undef TOML_ASSERT_ASSUME
#define TOML_ASSERT_ASSUME(condition) static_assert(true)
#include <toml++/toml.h>

namespace durable::config {
namespace {

class Reader {
public:
  explicit Reader(const SourceFile& file) : file_(file) {}

  /// toml++ counts columns in code points.
  Span spanOf(const toml::source_region& region) const {
    const auto offsetOf = [&](toml::source_position position) {
      const Span line = file_.line(position.line);
      uint32_t offset = line.begin;
      for (uint32_t column = 1; column < position.column && offset < line.end; ++column)
        offset += llvm::getNumBytesForUTF8(file_.text()[offset]);
      return std::min(offset, line.end);
    };
    const uint32_t begin = offsetOf(region.begin);
    return {begin, std::max(begin, offsetOf(region.end))};
  }

  Value read(const toml::node& node) const {
    Value value;
    value.span = spanOf(node.source());
    if (const auto* table = node.as_table()) {
      value.type = Value::Type::Object;
      for (const auto& [key, member] : *table) {
        Value& item = value.items.emplace_back(read(member));
        item.key = key.str();
        item.keySpan = spanOf(key.source());
      }
      std::ranges::stable_sort(value.items, {}, [](const Value& item) { return item.keySpan.begin; });
    } else if (const auto* array = node.as_array()) {
      value.type = Value::Type::Array;
      for (const toml::node& element : *array)
        value.items.push_back(read(element));
    } else if (node.is_string()) {
      value.type = Value::Type::String;
      value.text = node.as_string()->get();
    } else if (node.is_boolean()) {
      value.type = Value::Type::Boolean;
      value.boolean = node.as_boolean()->get();
    } else if (node.is_number()) {
      value.type = Value::Type::Number;
      value.number = node.value_or(0.0);
    } else {
      value.type = Value::Type::Date;
      value.text = file_.text(value.span);
    }
    return value;
  }

private:
  const SourceFile& file_;
};

/// The end of the string that opens at `at`, in valid TOML.
size_t endOfString(std::string_view text, size_t at) {
  const char quote = text[at];
  const std::string triple(3, quote);
  const std::string_view delimiter =
      std::string_view(triple).substr(0, text.substr(at).starts_with(triple) ? 3 : 1);
  for (at += delimiter.size(); at < text.size() && !text.substr(at).starts_with(delimiter); ++at)
    if (quote == '"' && text[at] == '\\')
      ++at;
  // The contents of a multi-line string may end in quotes.
  return std::min(text.find_first_not_of(quote, at), text.size());
}

/// toml++ drops comments.
std::vector<Span> commentsIn(std::string_view text) {
  std::vector<Span> found;
  for (size_t at = 0, end = 0; (at = text.find_first_of("#\"'", end)) != std::string_view::npos;) {
    end = text[at] == '#' ? std::min(text.find_first_of("\r\n", at), text.size()) : endOfString(text, at);
    if (text[at] == '#')
      found.push_back({static_cast<uint32_t>(at), static_cast<uint32_t>(end)});
  }
  return found;
}

/// toml++ limits the nesting of values, but not that of a dotted key, whose tables it frees by recursion.
std::optional<Span> overlongKey(const SourceFile& file) {
  for (uint32_t number = 1; number <= file.lineCount(); ++number) {
    const llvm::StringRef line = file.text(file.line(number));
    const llvm::StringRef key = line.take_until([](char c) { return c == '=' || c == '#'; });
    if (key.count('.') > limits::configNesting && (line.contains('=') || line.ltrim().consume_front("[")))
      return file.line(number);
  }
  return std::nullopt;
}

} // namespace

Document readToml(const SourceFile& file) {
  Document document;
  if (const std::optional<Span> key = overlongKey(file)) {
    document.error = Problem{*key, limits::tooDeep(limits::configNesting)};
    return document;
  }
  const Reader reader(file);
  const toml::parse_result parsed = toml::parse(file.text());
  if (parsed) {
    document.root = reader.read(parsed.table());
    document.comments = commentsIn(file.text());
    return document;
  }
  std::string message(parsed.error().description());
  if (message.starts_with("Error "))
    message[0] = 'e';
  if (message.ends_with("(TOML_MAX_NESTED_VALUES)"))
    message = limits::tooDeep(limits::configNesting);
  document.error = Problem{reader.spanOf(parsed.error().source()), message};
  return document;
}

} // namespace durable::config
