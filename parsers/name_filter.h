#pragma once

#include <bitset>
#include <cstdint>
#include <string_view>
#include <vector>

namespace durable {

/// Rules out nearly every name that a text lacks, without searching it.
class NameFilter {
public:
  /// The hashes of the names in a text.
  using Key = std::vector<uint16_t>;
  static Key keyOf(std::string_view text);

  explicit NameFilter(std::string_view text);
  bool mayHave(const Key& name) const;

private:
  std::bitset<16384> bits_;
};

} // namespace durable
