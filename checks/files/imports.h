#pragma once

#include "checks/files/resolver.h"

#include <set>

namespace durable {

/// The scripts, and all that they import through any number of others, by canonical path. It is found by a
/// byte search, which parses nothing and errs on the side of too many.
std::set<std::string> withImports(Resolver& resolver, std::vector<std::string> scripts);

} // namespace durable
