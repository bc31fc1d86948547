#pragma once

#include "parsers/source_file.h"

#include <bit>
#include <functional>
#include <optional>
#include <ranges>
#include <tuple>

/// Work that is kept on disk from one run to the next. It can change only the time that a run takes.
namespace durable::cache {

using Digest = uint64_t;
Digest digestOfBytes(std::string_view bytes);

/// A value cannot be written, or bytes cannot be read, so the work is done as if there were no cache.
class Unusable : public std::exception {};

/// Lets archives hold a struct. Use it in the struct's namespace. It does not compile unless it lists every
/// field, so one that is added cannot be forgotten.
#define DURABLE_FIELDS(Type, ...)                                                                            \
  [[maybe_unused]] inline auto fieldsOf(Type& it) {                                                          \
    auto& [__VA_ARGS__] = it;                                                                                \
    return std::tie(__VA_ARGS__);                                                                            \
  }

template <typename T>
concept Whole = std::is_integral_v<T> || std::is_enum_v<T>;
template <typename T>
concept TupleLike = requires {
  std::tuple_size<T>::value;
};

/// Turns numbers, text, places, optionals, ranges, tuples and structs into bytes.
class Writer {
public:
  std::string bytes;
  /// Whether a `Reader` will find this very file by its path.
  std::function<bool(const SourceFile&)> canBeFound;

  template <typename... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

private:
  void putNumber(uint64_t number) {
    for (; number >= 0x80; number >>= 7)
      bytes.push_back(static_cast<char>(number | 0x80));
    bytes.push_back(static_cast<char>(number));
  }
  void putText(std::string_view text);
  void put(const Location& at);
  void put(Span span) { (*this)(span.begin, span.end); }
  void put(double number) { putNumber(std::bit_cast<uint64_t>(number)); }
  template <typename T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value)
      put(*value);
  }
  template <typename T>
  void put(const T& value) {
    if constexpr (Whole<T>) {
      putNumber(static_cast<uint64_t>(value));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      putText(value);
    } else if constexpr (std::ranges::sized_range<T>) {
      putNumber(std::size(value));
      for (const auto& item : value)
        put(item);
    } else if constexpr (TupleLike<T>) {
      std::apply(*this, value);
    } else {
      put(fieldsOf(const_cast<T&>(value)));
    }
  }
};

/// Reads what a `Writer` wrote, or throws `Unusable`. A `string_view` that it gives points into the bytes.
class Reader {
public:
  std::string_view bytes;
  std::function<const SourceFile*(const std::string&)> fileAt;

  template <typename... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }
  template <typename T>
  T take() {
    T value{};
    get(value);
    return value;
  }
  /// Of items that follow, each of at least one byte.
  size_t takeCount();

private:
  uint64_t takeNumber() {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(bytes.front());
      bytes.remove_prefix(1);
      number |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80)
        return number;
    }
    throw Unusable();
  }
  void get(std::string_view& text);
  void get(std::string& text) { text = take<std::string_view>(); }
  void get(Location& at);
  void get(Span& span) { (*this)(span.begin, span.end); }
  void get(double& number) { number = std::bit_cast<double>(takeNumber()); }
  template <typename T>
  void get(std::optional<T>& value) {
    if (take<bool>())
      get(value.emplace());
  }
  template <typename T>
  void get(std::vector<T>& items) {
    items.resize(takeCount());
    for (T& item : items)
      get(item);
  }
  template <typename T>
  void get(T& value) {
    if constexpr (Whole<T>)
      value = static_cast<T>(takeNumber());
    else if constexpr (TupleLike<T>)
      std::apply(*this, value);
    else
      std::apply(*this, fieldsOf(value));
  }
};

template <typename... Values>
std::string bytesOf(const Values&... values) {
  Writer writer;
  writer(values...);
  return std::move(writer.bytes);
}

template <typename... Values>
Digest digestOf(const Values&... values) {
  return digestOfBytes(bytesOf(values...));
}

/// Of its path and all its bytes.
Digest digestOfFile(const SourceFile& file);

} // namespace durable::cache
