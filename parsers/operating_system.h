#pragma once

#include <cstddef>
#include <sys/mman.h>

/// All that differs between Linux and macOS. The rest of the source keeps to POSIX.
namespace durable::os {

#ifdef __APPLE__

constexpr const char* curlLibrary = "libcurl.4.dylib";

inline void preferHugePages(void* /*start*/, size_t /*bytes*/) {}

#else

constexpr const char* curlLibrary = "libcurl.so.4";

inline void preferHugePages(void* start, size_t bytes) {
  madvise(start, bytes, MADV_HUGEPAGE);
}

#endif

} // namespace durable::os
