#pragma once

#include <cstddef>
#include <functional>

namespace durable {

/// Calls `work` for each index below `count`, on `threads` threads (0 means one per core). Their stacks
/// are large enough for the deepest code that the limits allow.
void inParallel(size_t count, unsigned threads, const std::function<void(size_t)>& work);
/// The same for one piece of work that parses, traces or searches.
void onLargeStack(const std::function<void()>& work);

} // namespace durable
