#include "parsers/syntax/memory.h"

#include <array>
#include <bit>
#include <cstring>
#include <llvm/Support/Allocator.h>
#include <mutex>
#include <tree_sitter/api.h>

namespace durable::syntax {
namespace {

/// Precedes each block.
union Header {
  size_t capacity;
  Header* nextFree;
};

constexpr size_t largestSmallBlock = 512;
constexpr size_t smallClasses = largestSmallBlock / sizeof(Header) + 1;
/// Enough for the tree of an ordinary file. It stays mapped from one parse to the next.
constexpr size_t slabBytes = size_t{2} * 1024 * 1024;

/// Freed blocks are used again, since error recovery makes and drops far more nodes than it keeps.
struct Heap {
  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, slabBytes> slabs;
  std::array<Header*, smallClasses + 64> freeBlocks{};
  size_t allocations = 0;

  Header*& freeList(size_t capacity) {
    return freeBlocks[capacity <= largestSmallBlock ? capacity / sizeof(Header)
                                                    : smallClasses + std::countr_zero(capacity)];
  }
};

thread_local Heap* heap = nullptr;

Header* headerOf(void* block) {
  return static_cast<Header*>(block) - 1;
}

void* allocate(size_t size) {
  ++heap->allocations;
  const size_t capacity =
      size <= largestSmallBlock ? llvm::alignTo<sizeof(Header)>(size) : std::bit_ceil(size);
  Header*& firstFree = heap->freeList(capacity);
  Header* header = firstFree;
  if (header)
    firstFree = header->nextFree;
  else
    header = heap->slabs.Allocate<Header>(1 + capacity / sizeof(Header));
  header->capacity = capacity;
  return header + 1;
}

void* allocateZeroed(size_t count, size_t size) {
  return std::memset(allocate(count * size), 0, count * size);
}

void release(void* block) {
  if (!block)
    return;
  Header* header = headerOf(block);
  Header*& firstFree = heap->freeList(header->capacity);
  header->nextFree = firstFree;
  firstFree = header;
}

void* reallocate(void* block, size_t size) {
  if (!block)
    return allocate(size);
  const size_t capacity = headerOf(block)->capacity;
  if (size <= capacity)
    return block;
  void* larger = std::memcpy(allocate(size), block, capacity);
  release(block);
  return larger;
}

} // namespace

ParseMemory::ParseMemory() {
  static std::once_flag installed;
  std::call_once(installed, ts_set_allocator, allocate, allocateZeroed, reallocate, release);
  // The allocator reaches it through a plain pointer, which needs no check for first use.
  thread_local Heap own;
  heap = &own;
}

ParseMemory::~ParseMemory() {
  heap->slabs.Reset();
  heap->freeBlocks = {};
  heap->allocations = 0;
  heap = nullptr;
}

size_t ParseMemory::allocations() {
  return heap->allocations;
}

} // namespace durable::syntax
