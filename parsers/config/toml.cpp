#include "parsers/config/document.h"
#include "parsers/limits.h"

#include <algorithm>
#include <llvm/Support/ConvertUTF.h>

#define TOML_MAX_NESTED_VALUES durable::limits::configNesting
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

  Value read(const toml::node& node) {
    Value value;
    value.span = spanOf(node.source());
    if (const auto* table = node.as_table()) {
      value.type = Value::Type::Object;
      for (const auto& [key, member] : *table) {
        Value& item = value.items.emplace_back(read(member));
        item.key = key.str();
        item.keySpan = spanOf(key.source());
        quoted_.push_back(item.keySpan);
      }
      std::ranges::stable_sort(value.items, {}, [](const Value& item) { return item.keySpan.begin; });
    } else if (const auto* array = node.as_array()) {
      value.type = Value::Type::Array;
      for (const toml::node& element : *array)
        value.items.push_back(read(element));
    } else if (node.is_string()) {
      value.type = Value::Type::String;
      value.text = node.as_string()->get();
      quoted_.push_back(value.span);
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

  /// toml++ drops comments: each is a `#` outside the keys and strings that were read.
  std::vector<Span> comments() {
    std::ranges::sort(quoted_, {}, &Span::begin);
    std::vector<Span> found;
    const std::string_view text = file_.text();
    auto next = quoted_.begin();
    for (size_t at = text.find('#'); at != std::string_view::npos; at = text.find('#', at)) {
      while (next != quoted_.end() && next->end <= at)
        ++next;
      if (next != quoted_.end() && next->begin <= at) {
        at = next->end;
        continue;
      }
      const size_t end = std::min(text.find_first_of("\r\n", at), text.size());
      found.push_back({static_cast<uint32_t>(at), static_cast<uint32_t>(end)});
      at = end;
    }
    return found;
  }

private:
  const SourceFile& file_;
  std::vector<Span> quoted_;
};

} // namespace

Document readToml(const SourceFile& file) {
  Document document;
  Reader reader(file);
  const toml::parse_result parsed = toml::parse(file.text());
  if (parsed) {
    document.root = reader.read(parsed.table());
    document.comments = reader.comments();
    return document;
  }
  std::string message(parsed.error().description());
  if (message.starts_with("Error "))
    message[0] = 'e';
  document.error = Problem{reader.spanOf(parsed.error().source()), message};
  return document;
}

} // namespace durable::config
