#pragma once

#include "checks/storage/statements.h"

namespace durable::storage {

/// What the code does with the cursor that `exec` gives.
struct CursorUse {
  enum class Kind : uint8_t {
    /// All its rows are read, or it goes where it is not followed.
    Other,
    Dropped,
    /// `next()`, a loop that can leave early, or a pattern that takes the first rows.
    Partial,
    One,
  };

  Kind kind = Kind::Other;
  /// The call of `one()`, or the use that leaves rows.
  Location at;
  /// For `One`: where the code deals with there being no row.
  Location fallback;
  /// For `One`: that is only a `?.`.
  bool isOnlyOptional = false;
  /// For `One`: a `catch` in its function would get the error.
  bool isCaught = false;
};

/// The path ends in the `exec`. A cursor or a row that is returned is followed up it.
CursorUse useOfCursor(const Path& path);

} // namespace durable::storage
