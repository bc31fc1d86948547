#include "parsers/name_filter.h"

#include "parsers/text.h"

#include <utility>

namespace durable {

NameFilter::Key NameFilter::keyOf(std::string_view text) {
  constexpr unsigned multiplier = 31;
  Key key;
  uint16_t hash = 0;
  for (size_t i = 0; i <= text.size(); ++i)
    if (i < text.size() && isNameCharacter(text[i]))
      hash = hash * multiplier + static_cast<unsigned char>(text[i]);
    else if (hash != 0)
      key.push_back(std::exchange(hash, 0));
  return key;
}

NameFilter::NameFilter(std::string_view text) {
  for (const uint16_t hash : keyOf(text))
    bits_[hash % bits_.size()] = true;
}

bool NameFilter::mayHave(const Key& name) const {
  return std::ranges::all_of(name, [&](uint16_t hash) { return bits_[hash % bits_.size()]; });
}

} // namespace durable
