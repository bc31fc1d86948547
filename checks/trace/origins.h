#pragma once

#include "checks/trace/enum_set.h"
#include "parsers/arena.h"

#include <string>

namespace durable {

/// What a value was computed from. These survive code that is not understood.
enum class Source : uint8_t {
  Stored,
  /// A field of the object or a helper, or a module's variable.
  Field,
  Config,
  /// Config that changes with each deploy.
  Version,
  /// The object's own id or name.
  Identity,
  Clock,
  Random,
  /// An argument of the entry point.
  Input,
  Remote,
  Sockets,
  PendingAlarm,
  /// The platform's count of retries, which `alarm` is given.
  RetryCount,
  /// A caught error.
  Failure,
  Unresolved,
  /// A `length` or a `size`.
  Counted,
  // The rest are marks on the data itself, which a condition does not pass on.
  Stream,
  /// A WebSocket of this object, and nothing that is read from one.
  Socket,
  /// Made by `new Request`.
  Request,
  /// It is made of what a field or storage held, and does not only depend on a test of that.
  Remembered,
  Incremented,
  /// Something remembered, with an amount added or taken off.
  Adjusted,
  /// A column that one statement both reads and writes.
  InPlace,
  /// A list with something added.
  Extended,
  /// A list with something taken out, or a time or count that is rounded so that many give the same.
  Cut,
  AcknowledgingWord,
  /// "started", which may acknowledge a job or report that something is up.
  StartWord,
  WakeWord,

  Count,
};
using Sources = EnumSet<Source>;

constexpr Sources dataMarks{
    Source::Stream,    Source::Socket,   Source::Request,    Source::Incremented,
    Source::InPlace,   Source::Adjusted, Source::Extended,   Source::AcknowledgingWord,
    Source::StartWord, Source::WakeWord, Source::Remembered, Source::Cut};

/// Stands for the part of a string that is not known.
constexpr char wildcard = '\x01';

/// Somewhere a value is kept: a storage key, a table, a field or a caller's argument, or one property of what
/// is there.
/// Places are interned, so equal ones have one address.
struct Place {
  /// Stored, Field, Remote for a table in another database, or Input for an argument by its position.
  Source source;
  /// The class or module that a field belongs to.
  const void* owner;
  /// Empty if it is not known. May hold wildcards.
  std::string_view key;
  std::string_view member;
  uint32_t id;
  /// What is kept here is passed on or looked into somewhere, and not only tested.
  mutable bool isUsed = false;
  /// A module's variable or a static field, which all the objects of an isolate share.
  mutable bool isShared = false;

  bool isStored() const { return source == Source::Stored; }
  /// It is no part of the object's state.
  bool isOutside() const { return source > Source::Field; }
  bool isKnown() const { return !key.empty() && key[0] != wildcard; }
  /// It is one key, table or field, and no pattern of keys.
  bool isSingle() const { return !key.empty() && key.find(wildcard) == std::string_view::npos; }
  /// Whether they may be the same key, table or field, whatever the member.
  bool sharesKeyWith(const Place& other) const;
  /// The same, and one is the whole or both are the same member.
  bool overlaps(const Place& other) const;
  /// The member if there is one, else the key.
  std::string_view name() const { return member.empty() ? key : member; }
  std::string describe() const;
};
using Places = std::span<const Place* const>;

/// A value that depends on more places keeps the first, stored ones before fields.
constexpr size_t mostPlaces = 32;
/// The same for arguments and remote tables, which are counted apart.
constexpr size_t mostOutsidePlaces = 8;

struct PlaceList {
  Places inside;
  Places outside;
  /// The list of `inside` alone. Null if that is empty.
  const PlaceList* onlyInside;
};

struct Origins {
  constexpr Origins() = default;
  constexpr Origins(Sources from, const PlaceList* places = nullptr) : list(places), sources(from) {}

  /// Interned. Null if there are none.
  const PlaceList* list = nullptr;
  Sources sources;

  bool has(Source source) const { return sources.has(source); }
  bool hasAny(Sources wanted) const { return sources.hasAny(wanted); }
  /// Those in the object's storage and memory.
  Places places() const { return list ? list->inside : Places(); }
  /// The arguments and remote rows that it is made of. Like `Remembered`, a condition does not pass them on.
  Places outsidePlaces() const { return list ? list->outside : Places(); }
  /// Whichever of the two the place would be among.
  Places placesLike(const Place& place) const { return place.isOutside() ? outsidePlaces() : places(); }
  bool mentions(const Place& place) const;
  /// It names that very member, and not only the whole that holds it.
  bool names(const Place& member) const;
  /// It may depend on more places than it lists.
  bool isCutShort() const { return places().size() == mostPlaces; }
  void noteUse() const;
  Origins with(Source source) const { return {sources | Sources{source}, list}; }
  Origins without(Sources unwanted) const {
    return {sources - unwanted, list && unwanted.has(Source::Remembered) ? list->onlyInside : list};
  }
};

/// Makes places, and sets of them, for one class.
class OriginTable {
public:
  explicit OriginTable(Arena& arena);
  ~OriginTable();

  const Place& place(Source source, const void* owner, std::string_view key, std::string_view member = {});
  const Place& stored(std::string_view key) { return place(Source::Stored, nullptr, key); }
  const Place& shared(const void* owner, std::string_view name);
  const Place& memberOf(const Place& whole, std::string_view member);
  Origins of(const Place& place);
  Origins join(Origins a, Origins b) {
    const bool needsBoth = a.list && b.list && a.list != b.list;
    return {a.sources | b.sources, needsBoth ? joinLists(*a.list, *b.list) : a.list ? a.list : b.list};
  }
  /// The origins of a property of a value that has these origins.
  Origins narrow(Origins origins, std::string_view member);
  /// What was made stays, but nothing more can be.
  void close();

private:
  struct Tables;
  const PlaceList* joinLists(const PlaceList& a, const PlaceList& b);
  /// The places must be in order.
  const PlaceList* intern(std::span<const Place*> places);

  Arena& arena_;
  std::unique_ptr<Tables> tables_;
};

} // namespace durable
