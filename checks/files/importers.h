#pragma once

#include "checks/files/resolver.h"

#include <set>

namespace durable {

/// The specifiers that a script may import values from, by a byte search. It errs on the side of too many.
std::vector<std::string_view> importedSpecifiers(std::string_view text);

/// Tells which scripts depend on some targets, without parsing any. Safe to share between threads.
class Importers {
public:
  Importers(Resolver& resolver, const std::set<std::string>& targets);

  /// Whether the script is a target, or imports one through any number of others.
  bool contains(const std::string& path);

private:
  const std::vector<std::string>& importsOf(const std::string& path);
  std::optional<bool> known(const std::string& path);

  Resolver& resolver_;
  OnceMap<std::vector<std::string>> imports_;
  std::mutex mutex_;
  std::unordered_map<std::string, bool> answers_;
};

} // namespace durable
