#include "checks/report/costs.h"

#include "checks/project/population.h"
#include "parsers/text.h"

namespace durable {

Cost costFor(const Project& project, const DurableClass& type, Cost perObject) {
  constexpr std::array sizes{"the number of objects (unknown)", "", "the number of objects (one per key)",
                             "the number of objects (unbounded)"};
  const Population::Size size = populationOf(project, type).size;
  perObject.isSingleton = size == Population::Size::One;
  if (!perObject.isSingleton)
    perObject.multipliers.emplace_back(sizes[static_cast<size_t>(size)]);
  if (type.hostings.size() > 1)
    perObject.multipliers.push_back(counted(type.hostings.size(), "environment", "environments"));
  if (std::ranges::any_of(type.hostings, [](const Hosting* it) {
        return (*it->environment->table)["previews"] || it->worker->config->document.root["previews"];
      }))
    perObject.multipliers.emplace_back("each live preview");
  return perObject;
}

} // namespace durable
