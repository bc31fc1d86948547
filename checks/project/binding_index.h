#pragma once

#include "checks/facts/hosting.h"

#include <map>
#include <set>
#include <tuple>

namespace durable {

/// The bindings and hostings of all Workers, by the class that they name.
class BindingIndex {
public:
  /// A class as a binding names it: in the binding's own Worker, or else by the name of the Worker that hosts
  /// it.
  using Address = std::tuple<const Worker*, std::string_view, std::string_view>;
  static Address addressOf(const Worker& from, std::string_view scriptName, std::string_view className) {
    return {scriptName.empty() ? &from : nullptr, scriptName, className};
  }
  /// The two ways to name a hosted class. They are the same if its Worker has no name.
  static std::set<Address> addressesOf(const Hosting& hosting);

  struct Entry {
    /// In the order of the Workers and their environments.
    std::vector<const Hosting*> hostings;
    std::set<std::string_view> bindings;
    /// Those of the Workers that bind it.
    std::set<std::string_view> folders;
  };

  BindingIndex() = default;
  explicit BindingIndex(const std::deque<Worker>& workers);
  const Entry& at(const Address& address) const;

private:
  std::map<Address, Entry> entries_;
};

} // namespace durable
