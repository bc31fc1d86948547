#pragma once

#include "parsers/source_file.h"

#include <string>
#include <vector>

namespace durable::output {

/// For each line of the file, the `primaryLocationLineHash` by which GitHub's code scanning follows an alert
/// from one commit to the next. It must equal what github/codeql-action computes (src/fingerprints.ts): that
/// warns of any other value, and alerts that were uploaded with its value would open again.
std::vector<std::string> lineHashes(const SourceFile& file);

} // namespace durable::output
