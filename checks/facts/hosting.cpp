#include "checks/facts/hosting.h"

#include "checks/files/paths.h"

#include <algorithm>

namespace durable {

std::string_view Worker::folder() const {
  return paths::parent(path());
}

std::vector<const Hosting*> Worker::hostedIn(const config::Environment& environment) const {
  std::vector<const Hosting*> hosted;
  for (auto it = std::ranges::lower_bound(hostings, &environment, {}, &Hosting::environment);
       it != hostings.end() && it->environment == &environment; ++it)
    hosted.push_back(&*it);
  return hosted;
}

} // namespace durable
