#pragma once

#include "tools/lib/fix/plan.h"

#include <filesystem>

namespace durable::fix {

/// Creates or replaces a file in one step, keeping its mode, its owner and any link to it. `isWanted` is
/// asked at the last moment, and its answer returned. Throws `std::system_error`.
bool replaceFile(const std::filesystem::path& path, std::string_view text,
                 std::filesystem::perms added = std::filesystem::perms::none,
                 const std::function<bool()>& isWanted = nullptr);

/// Gives the reason if the file was left alone.
std::optional<std::string> writeChange(const FileChange& change);

} // namespace durable::fix
