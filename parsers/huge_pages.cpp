#include "parsers/huge_pages.h"

#include "parsers/operating_system.h"

#include <llvm/Support/Compiler.h>
#include <mutex>
#include <new>
#include <vector>

namespace durable::huge_pages {
namespace {

struct Spare {
  std::mutex mutex;
  std::vector<std::byte*> pages;
};

/// Never destroyed, so that it outlives every user.
Spare& spare() {
  static auto* const shared = new Spare;
  return *shared;
}

} // namespace

std::byte* take() {
  const std::lock_guard lock(spare().mutex);
  if (spare().pages.empty()) {
    auto* page = static_cast<std::byte*>(::operator new(pageBytes, std::align_val_t(pageBytes)));
    os::preferHugePages(page, pageBytes);
    return page;
  }
  std::byte* page = spare().pages.back();
  spare().pages.pop_back();
  __asan_unpoison_memory_region(page, pageBytes);
  return page;
}

void giveBack(std::byte* page) {
  __asan_poison_memory_region(page, pageBytes);
  const std::lock_guard lock(spare().mutex);
  spare().pages.push_back(page);
}

} // namespace durable::huge_pages
