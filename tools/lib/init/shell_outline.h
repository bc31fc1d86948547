#pragma once

#include "tools/lib/init/lines.h"

#include <optional>

namespace durable::init {

/// Whole lines at the top level of a shell script, such as a command or an `if` down to its `fi`.
struct ShellStatement {
  /// The line after its last.
  size_t end = 0;
  /// It is one command.
  bool isSimple = true;
  /// It may end the script without a failure, by `exit` or `exec`.
  bool mayPass = false;
  bool changesFolder = false;
  /// It sets `PATH`, or runs something that commonly does.
  bool setsPath = false;
  /// It uses the status of the statement before.
  bool readsStatus = false;
};

/// Nothing if a quotation, a block or a here-document does not end.
std::optional<std::vector<ShellStatement>> statementsOf(const Lines& lines);

} // namespace durable::init
