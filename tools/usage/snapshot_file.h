#pragma once

#include "tools/usage/snapshot.h"

#include <string_view>

namespace durable::usage {

/// Checked before a file is read.
constexpr size_t mostSnapshotBytes = size_t{128} * 1024 * 1024;

/// JSON, with a line for each Worker and namespace.
std::string writeSnapshot(const Snapshot& snapshot);
/// Throws a `UsageError` that names the file and the faulty value.
Snapshot readSnapshot(std::string_view text, const std::string& fileName);
/// Of any version.
bool isSnapshot(std::string_view text);

} // namespace durable::usage
