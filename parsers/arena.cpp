#include "parsers/arena.h"

#include "parsers/huge_pages.h"

#include <llvm/Support/Compiler.h>
#include <mutex>

namespace durable {
namespace {

constexpr size_t blockBytes = size_t{8} * 1024;

/// The blocks of all arenas, cut from huge pages.
class BlockPool {
public:
  std::byte* take() {
    const std::lock_guard lock(mutex_);
    if (free_.empty())
      addPage();
    std::byte* block = free_.back();
    free_.pop_back();
    __asan_unpoison_memory_region(block, blockBytes);
    return block;
  }

  void giveBack(std::span<std::byte* const> blocks) {
    const std::lock_guard lock(mutex_);
    for (std::byte* block : blocks) {
      __asan_poison_memory_region(block, blockBytes);
      free_.push_back(block);
    }
  }

private:
  void addPage() {
    std::byte* page = huge_pages::take();
    for (size_t end = huge_pages::pageBytes; end > 0; end -= blockBytes)
      free_.push_back(page + end - blockBytes);
  }

  std::mutex mutex_;
  std::vector<std::byte*> free_;
};

/// Never destroyed, so that it outlives every arena.
BlockPool& pool() {
  static auto* const shared = new BlockPool;
  return *shared;
}

} // namespace

void Arena::clear() {
  pool().giveBack(std::exchange(blocks_, {}));
  oversized_.clear();
  left_ = 0;
}

void* Arena::takeFromNewBlock(size_t bytes) {
  if (bytes > blockBytes / 8)
    return oversized_.emplace_back(bytes).data();
  next_ = blocks_.emplace_back(pool().take());
  left_ = blockBytes;
  return take(bytes);
}

} // namespace durable
