#include "tools/cli/progress.h"

#include <chrono>
#include <cstdio>
#include <iostream>
#include <memory>
#include <utility>

namespace durable::cli {
namespace {

using namespace std::chrono_literals;

class CountingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  CountingFileSystem(llvm::IntrusiveRefCntPtr<FileSystem> inner, std::atomic<size_t>& count)
      : ProxyFileSystem(std::move(inner)), count_(count) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    ++count_;
    return ProxyFileSystem::openFileForRead(path);
  }

private:
  std::atomic<size_t>& count_;
};

} // namespace

Progress::Progress() : thread_([this] { show(); }) {
  std::cout.tie(&beforeOutput_);
  std::cerr.tie(&beforeOutput_);
}

Progress::~Progress() {
  end();
  std::cout.tie(nullptr);
  std::cerr.tie(&std::cout);
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
Progress::watch(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk) {
  return llvm::makeIntrusiveRefCnt<CountingFileSystem>(std::move(disk), filesRead_);
}

void Progress::show() {
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  bool isShown = false;
  for (auto pause = 1000ms; !ending_.wait_for(lock, pause, [&] { return hasEnded_; }); pause = 100ms) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::fprintf(stderr, "\rAnalysing: %.1f s, %zu file reads", elapsed.count(), filesRead_.load());
    isShown = true;
  }
  if (isShown)
    std::fputs("\r\x1b[K", stderr);
}

void Progress::end() {
  if (const std::lock_guard lock(mutex_); std::exchange(hasEnded_, true))
    return;
  ending_.notify_one();
  thread_.join();
}

int Progress::sync() {
  end();
  return 0;
}

} // namespace durable::cli
