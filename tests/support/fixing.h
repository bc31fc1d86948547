#pragma once

#include "tests/support/cases.h"

namespace durable::testing {

/// The files as `--fix`, or `--unsafe-fixes`, leaves them. Throws if any file's fixes are given up.
FileMap fixed(FileMap files, bool allowsUnsafe, Request request = {});

/// A file of `testdata/fixes`: a project whose lines are marked as in a patch. Its name begins with its rule,
/// and its text with what the fix is: `safe:`, `unsafe:` or `none:`.
struct FixExample {
  Case before;
  FileMap after;
  std::string kind;
};
std::vector<std::string> fixExampleNames();
FixExample readFixExample(const std::string& name);

} // namespace durable::testing
