#include "parsers/syntax/memory.h"

#include "parsers/huge_pages.h"

#include <array>
#include <bit>
#include <cstring>
#include <llvm/Support/Allocator.h>
#include <mutex>
#include <tree_sitter/api.h>
#include <utility>

namespace durable::syntax {
namespace {

/// Precedes each block.
union Header {
  size_t capacity;
  Header* nextFree;
};

constexpr size_t largestSmallBlock = 512;
constexpr size_t smallClasses = largestSmallBlock / sizeof(Header) + 1;

/// LLVM's allocator asks for other sizes only for a very large block or tree.
struct Slabs {
  // NOLINTBEGIN(readability-identifier-naming)
  static void* Allocate(size_t bytes, size_t alignment) {
    return bytes == huge_pages::pageBytes ? huge_pages::take() : llvm::allocate_buffer(bytes, alignment);
  }
  static void Deallocate(void* slab, size_t bytes, size_t alignment) {
    if (bytes == huge_pages::pageBytes)
      huge_pages::giveBack(static_cast<std::byte*>(slab));
    else
      llvm::deallocate_buffer(slab, bytes, alignment);
  }
  // NOLINTEND(readability-identifier-naming)
};

/// Freed blocks are used again, since error recovery makes and drops far more nodes than it keeps.
struct Heap {
  llvm::BumpPtrAllocatorImpl<Slabs, huge_pages::pageBytes> slabs;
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
  heap = new Heap;
}

ParseMemory::~ParseMemory() {
  delete std::exchange(heap, nullptr);
}

size_t ParseMemory::allocations() {
  return heap->allocations;
}

} // namespace durable::syntax
