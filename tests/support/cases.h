#pragma once

#include "tests/support/tiny_project.h"

#include <cstdint>
#include <optional>
#include <set>

/// The tiny projects of `testdata/cases`, and the examples of the manual. docs/testing.md has the formats.
namespace durable::testing {

/// What a label can say of a finding.
struct Reported {
  std::string rule;
  std::string path;
  uint32_t line;
  Severity severity;
  /// With the help on its own line.
  std::string message;
};

struct Expectation {
  std::string rule;
  std::string path;
  std::optional<uint32_t> line;
  /// Nothing means a warning or an error.
  std::optional<Severity> severity;
  /// Each is a part of the message.
  std::vector<std::string> phrases;
};

struct Case {
  FileMap files;
  Request request;
  std::vector<Expectation> expected;
  std::set<std::string> allowed;
  std::set<std::string> forbidden;
  /// The labels give the right answer, and the analysis does not yet.
  bool isKnownMiss = false;

  std::vector<Reported> findings() const;
  /// Why the case fails, if these are its findings.
  std::vector<std::string> failures(std::vector<Reported> findings) const;
};

/// Such as "core/recommended-pattern", sorted.
std::vector<std::string> caseNames();
/// The same for the txtar files below any folder of the repository.
std::vector<std::string> archivesIn(std::string_view relativeFolder);
Case readCase(const std::string& name);
/// Throws `std::runtime_error`, with the line, for anything that is not in the format.
Case parseCase(const std::string& archive);
/// The files of a case, each after a line `-- PATH --`.
FileMap filesIn(const std::string& archive);

/// The files that a page shows under a heading.
FileMap exampleIn(std::string_view page, std::string_view heading);

/// The name with everything that GoogleTest forbids replaced.
std::string testName(std::string name);

} // namespace durable::testing
