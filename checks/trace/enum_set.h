#pragma once

#include <cstdint>
#include <initializer_list>

namespace durable {

/// A set of the enumerators of an enum that has at most 32.
template <typename Enum>
class EnumSet {
public:
  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> members) {
    for (const Enum member : members)
      add(member);
  }

  constexpr void add(Enum member) { bits_ |= 1U << static_cast<unsigned>(member); }
  constexpr bool has(Enum member) const { return hasAny({member}); }
  constexpr bool hasAny(EnumSet other) const { return (bits_ & other.bits_) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr uint32_t bits() const { return bits_; }
  constexpr EnumSet operator|(EnumSet other) const { return fromBits(bits_ | other.bits_); }
  constexpr EnumSet operator&(EnumSet other) const { return fromBits(bits_ & other.bits_); }
  constexpr EnumSet operator-(EnumSet other) const { return fromBits(bits_ & ~other.bits_); }
  constexpr EnumSet& operator|=(EnumSet other) { return *this = *this | other; }
  bool operator==(const EnumSet&) const = default;

private:
  static constexpr EnumSet fromBits(uint32_t bits) {
    EnumSet set;
    set.bits_ = bits;
    return set;
  }

  uint32_t bits_ = 0;
};

} // namespace durable
