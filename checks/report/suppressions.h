#pragma once

#include "checks/report/finding.h"

#include <map>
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
  /// Empty if the comment gives none.
  std::string reason;

  bool covers(const Finding& finding) const;
};

/// Suppressions by the place that they cover. It points into the list that it is given.
class SuppressionIndex {
public:
  explicit SuppressionIndex(std::span<const Suppression> suppressions);
  std::vector<const Suppression*> covering(const Finding& finding) const;

private:
  std::multimap<std::pair<const SourceFile*, uint32_t>, const Suppression*> byLine_;
};

/// Those in the `--` comments of a `.sql` file that have a line to themselves.
std::vector<Suppression> readSqlSuppressions(const SourceFile& file);
std::vector<Suppression> readSuppressions(const SourceFile& file, std::span<const Span> comments);

} // namespace durable
