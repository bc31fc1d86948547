#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace durable::review {

/// The hidden first line by which a later run knows a comment: `<!-- durable-tidy v1 JOB KIND [RULE PRINT]
/// -->`. Comments outlive releases, so what version 1 means must not change.
struct Marker {
  enum class Kind { Summary, Finding, Fixed };

  /// Tells apart jobs that review different parts of one pull request.
  std::string job;
  Kind kind = Kind::Summary;
  std::string rule;
  std::string fingerprint;

  /// With its line end.
  std::string line() const;
};

/// Nothing unless the body starts with a marker of this version.
std::optional<Marker> markerOf(std::string_view body);

} // namespace durable::review
