#include "checks/trace/origins.h"

#include "checks/trace/hash.h"
#include "parsers/text.h"

#include <array>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/SmallVector.h>

namespace durable {
namespace {

constexpr auto comesFirst = [](const Place* a, const Place* b) {
  return std::pair(a->source, a->id) < std::pair(b->source, b->id);
};

} // namespace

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
  return std::ranges::any_of(placesLike(place), [&](const Place* own) { return own->overlaps(place); });
}

bool Origins::names(const Place& member) const {
  return std::ranges::any_of(placesLike(member), [&](const Place* own) {
    return own->sharesKeyWith(member) && own->member == member.member;
  });
}

void Origins::noteUse() const {
  for (const Place* place : places())
    place->isUsed = true;
}

/// The integer keys are hashes, which are wide enough to stand for what was hashed.
struct OriginTable::Tables {
  llvm::DenseMap<size_t, const Place*> places;
  /// By the place's id.
  std::vector<const PlaceList*> singletons;
  llvm::DenseMap<size_t, const PlaceList*> lists;
  llvm::DenseMap<std::pair<const PlaceList*, const PlaceList*>, const PlaceList*> joined;
  llvm::DenseMap<size_t, const PlaceList*> narrowed;
};

OriginTable::OriginTable(Arena& arena) : arena_(arena), tables_(std::make_unique<Tables>()) {}

OriginTable::~OriginTable() = default;

void OriginTable::close() {
  tables_.reset();
}

const Place& OriginTable::place(Source source, const void* owner, std::string_view key,
                                std::string_view member) {
  const Place*& found = tables_->places[mix(source, owner, key, member)];
  if (!found) {
    found = arena_.make<Place>(source, owner, arena_.keep(key), arena_.keep(member),
                               static_cast<uint32_t>(tables_->singletons.size()));
    std::array only{found};
    tables_->singletons.push_back(intern(only));
  }
  return *found;
}

const Place& OriginTable::memberOf(const Place& whole, std::string_view member) {
  const Place& part = place(whole.source, whole.owner, whole.key, member);
  part.isShared = whole.isShared;
  return part;
}

const Place& OriginTable::shared(const void* owner, std::string_view name) {
  const Place& variable = place(Source::Field, owner, name);
  variable.isShared = true;
  return variable;
}

Origins OriginTable::of(const Place& place) {
  const Origins origins{{place.source}, tables_->singletons[place.id]};
  return place.isOutside() ? origins : origins.with(Source::Remembered);
}

const PlaceList* OriginTable::intern(std::span<const Place*> places) {
  places = places.first(std::unique(places.begin(), places.end()) - places.begin());
  const size_t own = std::ranges::find_if(places, &Place::isOutside) - places.begin();
  const auto inside = places.first(std::min(own, mostPlaces));
  const auto outside = places.subspan(own, std::min(places.size() - own, mostOutsidePlaces));
  const auto hashOf = [](Places it) { return llvm::hash_combine_range(it.data(), it.data() + it.size()); };
  const size_t hash = mix(size_t{hashOf(inside)}, size_t{hashOf(outside)});
  if (const PlaceList* known = tables_->lists.lookup(hash))
    return known;
  PlaceList& made = *arena_.make<PlaceList>();
  made.onlyInside = outside.empty() ? &made : inside.empty() ? nullptr : intern(inside);
  made.inside = !outside.empty() && made.onlyInside ? made.onlyInside->inside : arena_.copy(inside);
  made.outside = arena_.copy(outside);
  return tables_->lists[hash] = &made;
}

const PlaceList* OriginTable::joinLists(const PlaceList& a, const PlaceList& b) {
  const PlaceList*& joined = tables_->joined[{&a, &b}];
  if (!joined) {
    std::array<const Place*, 2 * (mostPlaces + mostOutsidePlaces)> both{};
    auto* end = std::ranges::merge(a.inside, b.inside, both.data(), comesFirst).out;
    joined = intern({both.data(), std::ranges::merge(a.outside, b.outside, end, comesFirst).out});
  }
  return joined;
}

Origins OriginTable::narrow(Origins origins, std::string_view member) {
  if (member == "length" || member == "size")
    return origins.sources.empty() ? origins : origins.with(Source::Counted);
  if (!origins.list || member.empty())
    return origins;
  const PlaceList*& narrowed = tables_->narrowed[mix(origins.list, member)];
  if (!narrowed) {
    origins.noteUse();
    llvm::SmallVector<const Place*, mostPlaces> members;
    for (const Places part : {origins.places(), origins.outsidePlaces()})
      for (const Place* whole : part)
        members.push_back(&memberOf(*whole, member));
    std::ranges::sort(members, comesFirst);
    narrowed = intern(members);
  }
  return {origins.sources, narrowed};
}

} // namespace durable
