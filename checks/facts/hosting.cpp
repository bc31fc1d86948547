#include "checks/facts/hosting.h"

#include "checks/files/paths.h"

namespace durable {

std::string_view Worker::folder() const {
  return paths::parent(path());
}

std::vector<const Hosting*> Worker::hostedIn(const config::Environment& environment) const {
  std::vector<const Hosting*> hosted;
  for (const Hosting& hosting : hostings)
    if (hosting.environment == &environment)
      hosted.push_back(&hosting);
  return hosted;
}

} // namespace durable
