#pragma once

#include <atomic>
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
    // `call_once` would make a system call for each entry.
    if (!entry.isComputed) {
      const std::scoped_lock computing(entry.mutex);
      if (!entry.isComputed)
        entry.value = compute();
      entry.isComputed = true;
    }
    return entry.value;
  }

  // The rest may be called only while no thread is adding entries.
  const T* find(const std::string& key) const {
    const auto entry = entries_.find(key);
    return entry == entries_.end() ? nullptr : &entry->second.value;
  }
  void erase(const std::string& key) { entries_.erase(key); }
  void clear() { entries_.clear(); }
  /// Empties the map, and returns what it held.
  std::unordered_map<std::string, T> take() {
    std::unordered_map<std::string, T> all;
    for (auto& [key, entry] : entries_)
      all.emplace(key, std::move(entry.value));
    clear();
    return all;
  }

private:
  struct Entry {
    std::mutex mutex;
    std::atomic<bool> isComputed = false;
    T value;
  };
  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
};

} // namespace durable
