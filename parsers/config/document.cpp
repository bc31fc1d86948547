#include "parsers/config/document.h"

namespace durable::config {

const Value& Value::operator[](std::string_view name) const {
  static const Value absent;
  if (is(Type::Unknown))
    return *this;
  if (is(Type::Object))
    for (auto item = items.rbegin(); item != items.rend(); ++item)
      if (item->key == name || (item->key.empty() && item->is(Type::Unknown)))
        return *item;
  return absent;
}

const Value* Value::unknownPart() const {
  for (const Value& item : items)
    if (item.key.empty() && item.is(Type::Unknown))
      return &item;
  return is(Type::Unknown) ? this : nullptr;
}

Span Value::entrySpan() const {
  const bool keyComesFirst = keySpan.end > 0 && keySpan.begin <= span.begin;
  return keyComesFirst ? Span{keySpan.begin, span.end} : span;
}

} // namespace durable::config
