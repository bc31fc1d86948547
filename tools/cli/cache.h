#pragma once

#include "checks/files/cache/store.h"

namespace durable::cli {

/// Where this user's cache is. Empty if there is no place for one.
std::string usersCacheFolder();
/// What earlier runs of this build left for that working folder. Null if there can be no cache.
std::shared_ptr<cache::Store> openCache(const std::string& cacheFolder, const std::string& workingFolder);

} // namespace durable::cli
