#include "checks/files/resolution/patterns.h"

#include "parsers/text.h"

namespace durable::resolution {

std::string PatternMap::Match::fill(std::string_view target) const {
  if (!contains(entry->key, "*"))
    return concat(target, rest);
  std::string filled;
  for (const char& character : target)
    filled += character == '*' ? rest : std::string_view(&character, 1);
  return filled;
}

PatternMap::PatternMap(const config::Value& map) {
  for (const config::Value& entry : map.items) {
    entries_[entry.key] = &entry;
    if (const size_t star = entry.key.find('*'); star != std::string::npos)
      shapes_.emplace(star, entry.key.size() - star - 1);
    else if (entry.key.ends_with('/'))
      shapes_.emplace(entry.key.size(), 0);
  }
}

PatternMap::Match PatternMap::find(std::string_view name) const {
  if (const auto exact = entries_.find(name); exact != entries_.end())
    return {exact->second};
  for (const auto& [before, after] : shapes_) {
    if (before + after > name.size())
      continue;
    const std::string_view prefix = name.substr(0, before);
    auto found = entries_.find(concat(prefix, "*", name.substr(name.size() - after)));
    if (found == entries_.end() && after == 0 && prefix.ends_with('/'))
      found = entries_.find(prefix);
    if (found != entries_.end())
      return {found->second, name.substr(before, name.size() - before - after)};
  }
  return {};
}

bool isRelative(std::string_view specifier) {
  return isOneOf(specifier.substr(0, specifier.find('/')), {".", ".."});
}

} // namespace durable::resolution
