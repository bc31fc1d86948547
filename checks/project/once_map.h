#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

namespace durable {

/// A cache that computes each entry once, without holding up threads that want another entry.
template <typename T>
class OnceMap {
public:
  template <typename Compute>
  const T& get(const std::string& key, Compute compute) {
    std::unique_lock lock(mutex_);
    Entry& entry = entries_[key];
    lock.unlock();
    std::call_once(entry.computed, [&] { entry.value = compute(); });
    return entry.value;
  }

  /// Only while no thread is adding entries. The order is unspecified.
  template <typename Visit>
  void forEach(Visit visit) const {
    for (const auto& [key, entry] : entries_)
      visit(entry.value);
  }

private:
  struct Entry {
    std::once_flag computed;
    T value;
  };
  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
};

} // namespace durable
