#pragma once

#include <cstddef>

/// The memory of arenas and of parses: with small pages, page faults are a fifth of a check. A page that is
/// given back is used again, and never returned to the system.
namespace durable::huge_pages {

constexpr size_t pageBytes = size_t{2} * 1024 * 1024;

std::byte* take();
void giveBack(std::byte* page);

} // namespace durable::huge_pages
