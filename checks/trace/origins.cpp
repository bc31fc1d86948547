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
  return std::ranges::any_of(places(), [&](const Place* own) { return own->overlaps(place); });
}

void Origins::noteUse() const {
  for (const Place* place : places())
    place->isUsed = true;
}

/// The integer keys are hashes, which are wide enough to stand for what was hashed.
struct OriginTable::Tables {
  llvm::DenseMap<size_t, const Place*> places;
  /// By the place's id.
  std::vector<const Places*> singletons;
  llvm::DenseMap<size_t, const Places*> lists;
  llvm::DenseMap<std::pair<const Places*, const Places*>, const Places*> joined;
  llvm::DenseMap<size_t, const Places*> narrowed;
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
    tables_->singletons.push_back(arena_.make<Places>(arena_.copy(std::array{found})));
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
  return {{place.source, Source::Remembered}, tables_->singletons[place.id]};
}

const Places* OriginTable::intern(std::span<const Place*> places) {
  const size_t distinct = std::unique(places.begin(), places.end()) - places.begin();
  places = places.first(std::min(distinct, mostPlaces));
  if (places.size() == 1)
    return tables_->singletons[places[0]->id];
  const Places*& found =
      tables_->lists[llvm::hash_combine_range(places.data(), places.data() + places.size())];
  if (!found)
    found = arena_.make<Places>(arena_.copy(places));
  return found;
}

const Places* OriginTable::joinLists(const Places& a, const Places& b) {
  const Places*& joined = tables_->joined[{&a, &b}];
  if (!joined) {
    std::array<const Place*, 2 * mostPlaces> both{};
    joined = intern({both.begin(), std::ranges::merge(a, b, both.begin(), comesFirst).out});
  }
  return joined;
}

Origins OriginTable::narrow(Origins origins, std::string_view member) {
  if (member == "length" || member == "size")
    return origins.sources.empty() ? origins : origins.with(Source::Counted);
  if (!origins.list || member.empty())
    return origins;
  const Places*& narrowed = tables_->narrowed[mix(origins.list, member)];
  if (!narrowed) {
    origins.noteUse();
    llvm::SmallVector<const Place*, mostPlaces> members;
    for (const Place* whole : origins.places())
      members.push_back(&memberOf(*whole, member));
    std::ranges::sort(members, comesFirst);
    narrowed = intern(members);
  }
  return {origins.sources, narrowed};
}

} // namespace durable
