#pragma once

#include <array>
#include <string_view>

namespace durable {

struct Version {
  std::array<unsigned, 3> numbers{};

  /// What is assumed when nothing says which version is in use.
  static constexpr Version latest() { return {{~0U, 0, 0}}; }
  /// The lowest version of an npm range. `*`, `latest` and `workspace:*` give the latest.
  static Version lowestIn(std::string_view range);
  auto operator<=>(const Version&) const = default;
};

} // namespace durable
