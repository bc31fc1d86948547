#include "parsers/config/document.h"

namespace durable::config {

const Value& Value::operator[](std::string_view name) const {
  static const Value absent;
  if (is(Type::Object))
    for (auto item = items.rbegin(); item != items.rend(); ++item)
      if (item->key == name)
        return *item;
  return absent;
}

Span Value::entrySpan() const {
  const bool keyComesFirst = keySpan.end > 0 && keySpan.begin <= span.begin;
  return keyComesFirst ? Span{keySpan.begin, span.end} : span;
}

} // namespace durable::config
