#pragma once

#include "tools/cli/commands.h"

#include <functional>

namespace durable::cli {

struct FixOptions {
  bool fix = false;
  bool unsafeFixes = false;
  bool diff = false;
  /// Where to write the fixes as YAML. Empty means nowhere.
  std::string exportFile;

  /// Source files will be changed on disk.
  bool writes() const { return (fix || unsafeFixes) && !diff && exportFile.empty(); }
};

/// A filtered report, and the analysis that it points into.
struct Checked {
  std::shared_ptr<const Analysis> analysis;
  Report report;
  /// Files that must not be edited.
  std::set<std::string> spared;
  /// A file that should have been fixed was not.
  bool hasFailedFixes = false;
};

/// Applies, previews or exports the fixes of `checked`, and replaces it with what remains if files changed.
/// Returns false if it took standard output for itself, so that the report must not be printed.
bool runFixes(const FixOptions& options, const std::function<Checked()>& checkAgain, Checked& checked,
              Host& host);

} // namespace durable::cli
