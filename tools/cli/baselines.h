#pragma once

#include "tools/cli/commands.h"

namespace durable::cli {

struct BaselineOptions {
  std::string read;
  std::string write;
  bool prune = false;
  bool ignore = false;
};

/// The baseline that the options ask for. Nothing leaves it to the settings. The file is taken from `judged`
/// if it is there, and otherwise from the host.
std::optional<Baseline> chosenBaseline(const BaselineOptions& options, const Host& judged, const Host& host);

/// Records the report's findings in the analysis's baseline, and returns lines that say so.
std::string writeBaseline(const Analysis& analysis, const Report& report);
/// Takes the stale entries out of the analysis's baseline, and returns lines that say so.
std::string pruneBaseline(const Analysis& analysis, const Report& report);
/// Lines about what the baseline hid, and about its stale entries. Empty if there is nothing to say.
std::string describeBaseline(const Analysis& analysis, const Report& report);

} // namespace durable::cli
