#pragma once

#include "checks/facts/durable_class.h"

/// A cell is anything that an object remembers: a field, a storage key, a table, or one member or column of
/// those. What it is for follows from how it is changed, never from its name.
namespace durable {

/// What one step does to one cell.
struct Change {
  enum class Kind : uint8_t {
    Set,
    /// It puts something into a collection, or sets a part of a record.
    Add,
    Increment,
    /// It deletes it, takes something out of it, or makes it false, zero or empty.
    Clear,
  };

  Kind kind;
  const Step* step;
  Value value;
};

std::optional<Change> changeBy(const Step& step, const Place& cell);
/// What a write gives to each member. One with no name stands for the whole, or for members not in view.
std::vector<Slot> partsWrittenBy(const Step& write);
/// The whole's member of that name. It is not interned, so it is equal to no other place by address.
Place memberOf(const Place& whole, std::string_view name);

/// The key, table or field that the cell is a part of.
Place wholeOf(const Place& cell);
/// The statement gives the first column a constant, as one does for a table with a single row.
bool writesFixedRow(const Step& write);
/// False if the first statement writes such a row, and the other's first column cannot be that constant.
bool mayWriteSameRow(const Step& write, const Step& other);

/// The statement's `WHERE` tests a column that it changes, so of two that run on one row only the first does
/// so.
bool testsWhatItSets(const Step& write);
/// The query has no condition of any kind.
bool takesEveryRow(const Step& read);
/// The statement's `WHERE` demands another word of that column.
bool passesOver(const Step& statement, const Place& column, std::string_view word);
/// Whether the step can make a row no longer one of those that the read picks.
bool mayTakeRowFrom(const Step& read, const Step& step);

class Cells {
public:
  /// What a cell holds once the object is set up and has nothing to do.
  enum class AtRest : uint8_t { Unknown, Present, Absent };

  explicit Cells(const DurableClass& type) : type_(type) {}
  static const Cells& of(const DurableClass& type);

  const std::vector<Change>& changesOf(const Place& cell) const;
  /// The steps that change any part of the key, table or field.
  std::vector<const Step*> changersOf(const Place& cell) const;
  /// Events both add to it and take from it.
  bool isQueue(const Place& cell) const;
  AtRest atRest(const Place& cell) const;
  /// The one string that is ever stored in it. Null if there may be others.
  const Atom* onlyWordIn(const Place& cell) const;
  /// Start-up stores a time in it, with no condition on the way.
  bool isDatedByEveryStartUp(const Place& cell) const;
  /// Some statement chooses rows by this column.
  bool choosesRows(const Place& column) const;
  /// Whether a value with these origins can differ on the next wake because of what was stored in this one.
  /// A count that is raised on a copy and never written back cannot.
  bool outlastsWake(Origins origins) const;

private:
  bool isByEvent(const Step& step) const;
  bool isUnsavedCount(const Place& cell) const;
  AtRest findAtRest(const Place& cell) const;

  using Key = std::tuple<const void*, std::string_view, std::string_view>;

  const DurableClass& type_;
  mutable std::map<Key, std::vector<Change>> changes_;
  mutable std::map<Key, AtRest> atRest_;
  mutable std::unordered_map<const Activation*, bool> runsInEvent_;
};

} // namespace durable
