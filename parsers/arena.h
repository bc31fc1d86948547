#pragma once

#include <algorithm>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace durable {

/// Memory that is released all at once. Destructors never run, so whatever is made here must keep its own
/// storage here too (see `resource`).
class Arena final : private std::pmr::memory_resource {
public:
  Arena() = default;
  ~Arena() override { clear(); }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  template <typename T, typename... Arguments>
  T* make(Arguments&&... arguments) {
    static_assert(alignof(T) <= alignment);
    return new (take(sizeof(T))) T{std::forward<Arguments>(arguments)...};
  }

  template <typename T>
  std::span<T> array(size_t count) {
    if (count == 0)
      return {};
    T* items = static_cast<T*>(take(sizeof(T[1]) * count));
    std::uninitialized_value_construct_n(items, count);
    return {items, count};
  }

  template <typename Range>
  auto copy(const Range& range) {
    const auto items = array<std::remove_cvref_t<decltype(*std::begin(range))>>(std::size(range));
    std::copy(std::begin(range), std::end(range), items.begin());
    return items;
  }

  std::string_view keep(std::string_view text) { return {copy(text).data(), text.size()}; }
  std::pmr::memory_resource* resource() { return this; }
  void clear();

private:
  static constexpr size_t alignment = alignof(void*);

  void* take(size_t bytes) {
    bytes = (bytes + alignment - 1) / alignment * alignment;
    if (bytes > left_)
      return takeFromNewBlock(bytes);
    left_ -= bytes;
    return std::exchange(next_, next_ + bytes);
  }
  void* takeFromNewBlock(size_t bytes);

  void* do_allocate(size_t bytes, size_t /*alignment*/) override { return take(bytes); }
  void do_deallocate(void* /*memory*/, size_t /*bytes*/, size_t /*alignment*/) override {}
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::byte* next_ = nullptr;
  size_t left_ = 0;
  std::vector<std::byte*> blocks_;
  std::vector<std::vector<std::byte>> oversized_;
};

} // namespace durable
