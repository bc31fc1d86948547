#pragma once

#include "checks/files/resolver.h"

namespace durable::resolution {

/// Which Worker's `alias` and `tsconfig` hold in which folder.
class Bundlings {
public:
  explicit Bundlings(const std::vector<Resolver::Bundling>& all);

  /// Those of the nearest Worker above. Code outside every Worker's folder gets them only if all Workers
  /// agree, since a file has one meaning for all who import it. An alias to a file is absolute.
  const Resolver::Bundling& of(std::string_view folder) const;

private:
  std::map<std::string, Resolver::Bundling, std::less<>> byFolder_;
  Resolver::Bundling common_;
};

} // namespace durable::resolution
