#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>

namespace durable {

/// A set of the enumerators of an enum whose last one, `Count`, says how many others there are.
template <typename Enum, typename Bits = uint32_t>
class EnumSet {
  static_assert(static_cast<int>(Enum::Count) <= std::numeric_limits<Bits>::digits,
                "the enum has more members than the set has bits");

public:
  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> members) {
    for (const Enum member : members)
      add(member);
  }

  constexpr void add(Enum member) { bits_ |= Bits{1} << static_cast<unsigned>(member); }
  constexpr bool has(Enum member) const { return hasAny({member}); }
  constexpr bool hasAny(EnumSet other) const { return (bits_ & other.bits_) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr Bits bits() const { return bits_; }
  constexpr EnumSet operator|(EnumSet other) const { return fromBits(bits_ | other.bits_); }
  constexpr EnumSet operator&(EnumSet other) const { return fromBits(bits_ & other.bits_); }
  constexpr EnumSet operator-(EnumSet other) const { return fromBits(bits_ & ~other.bits_); }
  constexpr EnumSet& operator|=(EnumSet other) { return *this = *this | other; }
  bool operator==(const EnumSet&) const = default;

private:
  static constexpr EnumSet fromBits(Bits bits) {
    EnumSet set;
    set.bits_ = bits;
    return set;
  }

  Bits bits_ = 0;
};

} // namespace durable
