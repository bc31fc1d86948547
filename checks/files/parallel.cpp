#include "checks/files/parallel.h"

#include <algorithm>
#include <atomic>
#include <llvm/Support/Threading.h>
#include <llvm/Support/thread.h>
#include <vector>

namespace durable {
namespace {

thread_local bool hasLargeStack = false;

} // namespace

void inParallel(size_t count, unsigned threads, const std::function<void(size_t)>& work) {
  // Only the pages that are touched take memory. LLVM's pool has no way to set this.
  constexpr unsigned stackBytes = 128U * 1024 * 1024;
  constexpr unsigned mostThreads = 8;
  if (threads == 0)
    threads = std::min(mostThreads, llvm::hardware_concurrency().compute_thread_count());
  std::atomic<size_t> next = 0;
  const auto takeTurns = [&] {
    hasLargeStack = true;
    for (size_t index = next++; index < count; index = next++)
      work(index);
  };
  if (hasLargeStack && std::min<size_t>(threads, count) == 1)
    return takeTurns();
  std::vector<llvm::thread> workers;
  while (workers.size() < std::min<size_t>(threads, count))
    workers.emplace_back(decltype(llvm::thread::DefaultStackSize)(stackBytes), takeTurns);
  for (llvm::thread& worker : workers)
    worker.join();
}

void onLargeStack(const std::function<void()>& work) {
  inParallel(1, 1, [&](size_t) { work(); });
}

} // namespace durable
