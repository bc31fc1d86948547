#pragma once

#include <string>
#include <string_view>

namespace durable::cli {

/// Creates or replaces a file in one step, keeping its mode and any link to it. Throws `UsageError`.
void saveFile(const std::string& path, std::string_view text, bool makeExecutable = false);

} // namespace durable::cli
