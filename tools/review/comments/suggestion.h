#pragma once

#include "checks/report/finding.h"
#include "tools/review/changes/diff.h"

namespace durable::review {

/// A fix as a replacement of whole lines, which include the finding's first.
struct Suggestion {
  const Fix* fix;
  /// As the diff numbers them.
  uint32_t firstLine;
  uint32_t lastLine;
  /// Each line ends with a line feed.
  std::string text;
};

/// The first fix that stays inside one hunk of the finding's file, and that a comment can carry unchanged.
std::optional<Suggestion> suggestionFor(const Finding& finding, const FileDiff& diff);

} // namespace durable::review
