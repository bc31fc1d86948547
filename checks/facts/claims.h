#pragma once

#include "checks/facts/cells.h"

/// How events keep each other out: by a mark that one sets and the next one checks, or by taking turns.
namespace durable {

/// A value that a step gives to a cell.
struct Mark {
  const Step* step;
  Place cell;
  Value value;

  /// `true`, a word such as "flushing", or a key that is added to a set.
  bool isFlag() const;
};
/// One for each member that the step sets.
std::vector<Mark> marksBy(const Step& step);

/// The check on the path that turns an event away while the cell holds the mark. Null if there is none. One
/// that also asks the clock counts only with `mayLapse`.
const Guard* checkAgainst(const Mark& mark, const Path& path, bool mayLapse = false);

/// The flags that the event has certainly put in storage by the time of the path's last step.
std::vector<Mark> flagsRaisedBefore(const Path& path);
/// The flags that the event raises before the path's last step, in order to keep others out meanwhile.
std::vector<Mark> claimsBefore(const Path& path);
/// Whether the path runs under a lock, behind a promise, or as a promise that other events share.
bool takesTurns(const Path& path);

} // namespace durable
