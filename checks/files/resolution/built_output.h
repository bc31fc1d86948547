#pragma once

#include "checks/files/resolution/layout.h"

namespace durable::resolution {

/// For a file that the package in `home` builds, whether it has been built or not: the source, or an empty
/// string if that is not found. Nothing if the file is not built output.
std::optional<std::string> sourceOfBuilt(Layout& layout, const std::string& home, const std::string& path);

} // namespace durable::resolution
