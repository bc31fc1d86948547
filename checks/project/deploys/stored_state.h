#pragma once

#include "checks/facts/durable_class.h"

/// What a class leaves in its objects, where the next revision will find it.
namespace durable {

/// A storage key, a pattern of keys, or a table.
struct StoredCell {
  bool isTable = false;
  bool isRead = false;
  bool isWritten = false;
  /// Each write only keeps what can be had again, or the time.
  bool isCache = true;
  /// Its entries are deleted at an age of a day or less.
  bool expires = false;
  /// Where what is written comes from, apart from ids that are made up where a caller gives none.
  Sources sources;
  /// What tells its use from another cell's: the functions that read and write it, and what they write.
  std::set<std::string> readers;
  std::set<std::string> writers;
  std::set<std::string> contents;
  /// The first write and the calls that lead to it, innermost first.
  std::vector<Location> trail;
};

/// A row in a framework's table of schedules.
struct StoredSchedule {
  std::string callback;
  bool repeats;
  /// The callback schedules itself again.
  bool renews;
  std::optional<double> milliseconds;
  std::string cron;
  std::vector<Location> trail;
  /// The entry point that adds it may cancel others.
  bool cancelsOthers;
  /// The entry points that add it, apart from the callback.
  std::set<std::string> entries;
};

/// Wakes that go on while an object has nothing to do.
struct IdleWakes {
  double periodMs;
  std::vector<Location> trail;
  /// Where `endless-alarm` would report it.
  Location site;
};

struct StoredState {
  explicit StoredState(const DurableClass& type);

  /// By key or name, which may hold wildcards. An empty one is not known.
  std::map<std::string, StoredCell> cells;
  /// The words of the statements that use, move or drop tables.
  std::set<std::string> namesInSql;
  std::vector<StoredSchedule> schedules;
  std::vector<IdleWakes> idleWakes;
  /// Start-up may cancel schedules.
  bool cancelsOnWake = false;
  /// The object holds something that it could not get again.
  bool holdsData = false;
  /// Why what it holds is of no use for long, as a clause. Empty if nothing suggests that.
  std::string signOfShortLife;
  /// No use of the storage is out of view.
  bool isAllInView;

  double wakesPerDay() const;
};

/// Whether the key only says how a job stands: the job starts it afresh, it keeps neither what the job was
/// given nor what it found, and no wake reads it to resume one.
bool onlyMarksJob(const DurableClass& type, std::string_view key, const StoredCell& cell);

} // namespace durable
