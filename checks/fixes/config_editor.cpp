#include "checks/fixes/config_editor.h"

#include "checks/files/cache/saved_documents.h"
#include "checks/fixes/edits.h"
#include "parsers/text.h"

namespace durable::fixes {
namespace {

using config::Environment;
using config::Value;

std::string onOneLine(std::string_view item) {
  std::string line;
  for (const char c : item)
    if (c != '\t')
      line += c == '\n' ? ' ' : c;
  return line;
}

} // namespace

uint32_t ConfigEditor::endOf(const Value& value) {
  uint32_t end = value.span.end;
  for (const Value& item : value.items)
    end = std::max(end, endOf(item));
  return end;
}

std::string ConfigEditor::quotedLike(const Value& model, std::string_view contents) const {
  const std::string_view quote = text(model.span).starts_with('\'') ? "'" : "\"";
  return concat(quote, contents, quote);
}

std::string ConfigEditor::entry(std::string_view key, std::string_view value) const {
  const Value& model = lastBasicSetting(config_.document.root);
  const bool isTight = model && model.keySpan.end + 1 == model.span.begin;
  return isToml() ? concat(key, isTight ? "=" : " = ", value)
                  : concat("\"", key, isTight ? "\":" : "\": ", value);
}

Edit ConfigEditor::append(const Value& list, std::string_view item) const {
  if (!list.items.empty()) {
    const Value& last = list.items.back();
    return addAfter(list.is(Value::Type::Object) ? last.entrySpan() : last.span, item);
  }
  const uint32_t closing = list.span.end - 1;
  const std::string_view indent = indentAt(closing);
  const std::string line = onNewLine(list.span.begin, concat(indent, indentStep()), item);
  if (startsLine(closing))
    return insert(file().line(file().position(closing).line - 1).end, line);
  return contains(item, "\n") && !isToml() ? insert(closing, concat(line, onNewLine(closing, indent, "")))
                                           : insert(closing, onOneLine(item));
}

Edit ConfigEditor::addBeside(const Value& table, const Value& neighbour, std::string_view entry) const {
  if (!isToml() || text(table.span).starts_with('{'))
    return addAfter(neighbour.entrySpan(), entry);
  // What comes before the key is its indentation, and the `env.name.` of a dotted key.
  const Span line = lineOf(neighbour.keySpan.begin);
  return insert(lineOf(neighbour.span.end).end,
                onNewLine(line.begin, text({line.begin, neighbour.keySpan.begin}), entry));
}

bool ConfigEditor::achieves(const Fix& fix, const Environment& environment,
                            const std::function<bool(const Environment&)>& wanted,
                            cache::Store* store) const {
  const auto edited = cache::readWranglerConfig(
      store, std::make_shared<SourceFile>(file().path(), textAfter(file(), fix.edits)));
  const auto same = std::ranges::find(edited->environments, environment.name, &Environment::name);
  return same != edited->environments.end() && wanted(*same);
}

/// On a line of its own if `previous` has one.
Edit ConfigEditor::addAfter(Span previous, std::string_view item) const {
  const uint32_t next = nextCode(previous.end);
  const bool hasComma = file().text().substr(next).starts_with(',');
  const std::optional<uint32_t> end = endOfLineAfter(hasComma ? next + 1 : previous.end);
  if (!startsLine(previous.begin) || !end)
    return insert(previous.end, concat(", ", onOneLine(item)));
  const std::string line = onNewLine(previous.begin, indentAt(previous.begin), item);
  if (hasComma)
    return insert(*end, concat(line, ","));
  return replace({previous.end, *end}, concat(",", text({previous.end, *end}), line));
}

std::string_view ConfigEditor::indentStep() const {
  const std::string_view step = indentAt(config_.document.root.items[0].keySpan.begin);
  return step.empty() ? "  " : step;
}

std::string ConfigEditor::onNewLine(uint32_t near, std::string_view indent, std::string_view item) const {
  std::string lines;
  for (const char c : concat("\n", item)) {
    if (c == '\n')
      lines += concat(lineEndAt(near), indent);
    else if (c == '\t')
      lines += indentStep();
    else
      lines += c;
  }
  return lines;
}

const Value& lastBasicSetting(const Value& table) {
  for (const std::string_view key : {"compatibility_flags", "compatibility_date", "main"})
    if (table[key] && !table[key].is(Value::Type::Null))
      return table[key];
  return table["name"];
}

} // namespace durable::fixes
