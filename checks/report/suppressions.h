#pragma once

#include "checks/report/finding.h"

#include <span>

namespace durable {

/// One rule that one comment turns off.
struct Suppression {
  /// The comment.
  Location at;
  /// A name or, from `NOLINT`, a glob. Empty if the comment names none.
  std::string rule;
  /// The line that it covers, or 0 for the whole file.
  uint32_t line;
  /// A bare `NOLINT` or a glob, which may be meant for other tools and so is never called unused.
  bool isBroad = false;
  /// What is wrong with the directive itself, if anything.
  std::string mistake;

  bool covers(const Finding& finding) const;
};

std::vector<Suppression> readSuppressions(const SourceFile& file, std::span<const Span> comments);

} // namespace durable
