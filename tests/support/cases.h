#pragma once

#include "tests/support/tiny_project.h"

/// The tiny projects of `testdata/cases`, and the examples of the manual. docs/architecture.md has the
/// formats.
namespace durable::testing {

struct Expectation {
  std::string rule;
  /// "path" or "path:line".
  std::string place;
  bool isNote;
};

struct Case {
  FileMap files;
  Request request;
  std::vector<Expectation> expected;
  std::set<std::string> allowed;
  std::set<std::string> forbidden;

  /// The ways in which the findings differ from the labels.
  std::vector<std::string> mistakes() const;
};

/// Such as "core/recommended-pattern", sorted.
std::vector<std::string> caseNames();
Case readCase(const std::string& name);
/// The files of a case, each after a line `-- PATH --`.
FileMap filesIn(const std::string& archive);

/// The files that a page shows under a heading.
FileMap exampleIn(std::string_view page, std::string_view heading);

/// The name with everything that GoogleTest forbids replaced.
std::string testName(std::string name);

} // namespace durable::testing
