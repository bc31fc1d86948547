#pragma once

#include <string>
#include <string_view>

/// Paths inside the analysis are absolute, with `/` and without `.` or `..`.
namespace durable::paths {

/// `relative` seen from `folder`, unless it is absolute already.
std::string join(std::string_view folder, std::string_view relative);
/// Empty for the root.
std::string_view parent(std::string_view path);
std::string_view name(std::string_view path);
/// Whether `path` is `folder` or lies below it.
bool isWithin(std::string_view path, std::string_view folder);
std::string relative(std::string_view path, std::string_view folder);

} // namespace durable::paths
