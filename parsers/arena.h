#pragma once

#include <algorithm>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>

namespace durable {

/// Memory that is released all at once. Destructors never run, so whatever is made here must keep its own
/// storage here too (see `resource`).
class Arena {
public:
  template <typename T, typename... Arguments>
  T* make(Arguments&&... arguments) {
    return new (memory_.allocate(sizeof(T), alignof(T))) T{std::forward<Arguments>(arguments)...};
  }

  template <typename T>
  std::span<T> array(size_t count) {
    if (count == 0)
      return {};
    T* items = std::pmr::polymorphic_allocator<T>(&memory_).allocate(count);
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
  std::pmr::memory_resource* resource() { return &memory_; }

private:
  std::pmr::monotonic_buffer_resource memory_;
};

} // namespace durable
