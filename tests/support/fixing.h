#pragma once

#include "tests/support/tiny_project.h"

namespace durable::testing {

/// The files as `--fix`, or `--unsafe-fixes`, leaves them. Throws if any file's fixes are given up.
FileMap fixed(FileMap files, bool allowsUnsafe, Request request = {});

} // namespace durable::testing
