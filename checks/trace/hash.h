#pragma once

#include <cstddef>
#include <functional>

namespace durable {

/// Every call and every term is hashed, and `llvm::hash_combine` took half the time of a large class.
template <typename... Parts>
size_t mix(const Parts&... parts) {
  constexpr size_t goldenRatio = 0x9e3779b97f4a7c15;
  size_t hash = goldenRatio;
  ((hash = (hash ^ std::hash<Parts>()(parts)) * goldenRatio, hash ^= hash >> 32), ...);
  return hash;
}

} // namespace durable
