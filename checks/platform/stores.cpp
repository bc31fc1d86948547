#include "checks/platform/stores.h"

#include <algorithm>
#include <array>

namespace durable {

// Source: Wrangler's configuration reference.
bool bindsStore(const config::Environment& environment, std::string_view binding) {
  const config::Value& table = *environment.table;
  const std::array lists{&table["kv_namespaces"],
                         &table["d1_databases"],
                         &table["r2_buckets"],
                         &table["hyperdrive"],
                         &table["vectorize"],
                         &table["pipelines"],
                         &table["analytics_engine_datasets"],
                         &table["queues"]["producers"]};
  return std::ranges::any_of(lists, [&](const config::Value* list) {
    return std::ranges::any_of(list->items,
                               [&](const config::Value& it) { return it["binding"].text == binding; });
  });
}

} // namespace durable
