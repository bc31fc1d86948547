#include "checks/trace/origins.h"

#include "parsers/text.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/StringRef.h>

namespace durable {

bool Place::sharesKeyWith(const Place& other) const {
  if (source != other.source || owner != other.owner)
    return false;
  const auto mayCover = [](std::string_view pattern, std::string_view text) {
    const size_t known = pattern.find(wildcard);
    return pattern.empty() || (known != std::string_view::npos && text.starts_with(pattern.substr(0, known)));
  };
  return key == other.key || (isStored() && (mayCover(key, other.key) || mayCover(other.key, key)));
}

bool Place::overlaps(const Place& other) const {
  return sharesKeyWith(other) && (member.empty() || other.member.empty() || member == other.member);
}

std::string Place::describe() const {
  std::string text = concat(key, key.empty() || member.empty() ? "" : ".", member);
  std::replace(text.begin(), text.end(), wildcard, '*');
  return text.empty() ? "*" : text;
}

bool Origins::mentions(const Place& place) const {
  return std::ranges::any_of(places(), [&](const Place* own) { return own->overlaps(place); });
}

const Place& OriginTable::place(Source source, const void* owner, std::string_view key,
                                std::string_view member) {
  const Place*& found =
      places_[llvm::hash_combine(source, owner, llvm::StringRef(key), llvm::StringRef(member))];
  if (!found) {
    found = arena_.make<Place>(source, owner, arena_.keep(key), arena_.keep(member),
                               static_cast<uint32_t>(singletons_.size()));
    std::vector<const Place*> alone{found};
    singletons_.push_back(intern(alone));
  }
  return *found;
}

const Place& OriginTable::memberOf(const Place& whole, std::string_view member) {
  return place(whole.source, whole.owner, whole.key, member);
}

Origins OriginTable::of(const Place& place) {
  return {{place.source}, singletons_[place.id]};
}

/// A value that depends on very many places keeps the first few, stored ones before fields.
const Places* OriginTable::intern(std::vector<const Place*>& places) {
  constexpr size_t mostPlaces = 16;
  std::ranges::sort(places, {}, [](const Place* place) { return std::pair(place->source, place->id); });
  places.erase(std::unique(places.begin(), places.end()), places.end());
  places.resize(std::min(places.size(), mostPlaces));
  const Places*& found = lists_[llvm::hash_combine_range(places.begin(), places.end())];
  if (!found)
    found = arena_.make<Places>(arena_.copy(places));
  return found;
}

Origins OriginTable::join(Origins a, Origins b) {
  const Sources sources = a.sources | b.sources;
  if (!a.list || !b.list || a.list == b.list)
    return {sources, a.list ? a.list : b.list};
  const Places*& joined = joins_[{a.list, b.list}];
  if (!joined) {
    std::vector<const Place*> both(a.list->begin(), a.list->end());
    both.insert(both.end(), b.list->begin(), b.list->end());
    joined = intern(both);
  }
  return {sources, joined};
}

Origins OriginTable::narrow(Origins origins, std::string_view member) {
  if (isOneOf(member, {"length", "size"}))
    return origins.sources.empty() ? origins : origins.with(Source::Counted);
  if (!origins.list || member.empty())
    return origins;
  std::vector<const Place*> narrowed;
  for (const Place* whole : origins.places())
    narrowed.push_back(&memberOf(*whole, member));
  return {origins.sources, narrowed.size() == 1 ? singletons_[narrowed[0]->id] : intern(narrowed)};
}

} // namespace durable
