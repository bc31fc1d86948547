#pragma once

#include "checks/files/resolution/layout.h"

namespace durable::resolution {

/// What `specifier` means in a file of `folder`.
Resolver::Answer findImport(Layout& layout, std::string_view folder, std::string_view specifier);
/// The script that a path stands for, or nothing.
std::string findScript(Layout& layout, const std::string& path);

} // namespace durable::resolution
