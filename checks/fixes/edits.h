#pragma once

#include "checks/report/finding.h"

#include <span>

namespace durable::fixes {

/// Where a file's text begins among its bytes: after any byte order mark.
inline uint32_t textOffset(const SourceFile& file) {
  return file.hadByteOrderMark() ? 3 : 0;
}

/// The file's text with edits, which must be in order and must not overlap.
std::string textAfter(const SourceFile& file, std::span<const Edit> edits);

/// The best fix of a finding that may be applied, or null.
const Fix* preferredFix(const Finding& finding, bool allowsUnsafe);

/// Collects fixes that can be applied together.
class Batch {
public:
  /// Refuses a fix that touches the text of an earlier one. A later analysis may offer it afresh.
  bool add(const Fix& fix);
  const std::vector<Edit>& edits() const { return edits_; }

private:
  std::vector<Edit> edits_;
};

} // namespace durable::fixes
