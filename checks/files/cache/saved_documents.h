#pragma once

#include "checks/files/cache/store.h"
#include "parsers/config/wrangler.h"

namespace durable::config {
DURABLE_FIELDS(Value, type, span, key, keySpan, boolean, number, text, items)
} // namespace durable::config

/// The functions of these names in `config`, but a store, which may be null, saves parsing a text again.
namespace durable::cache {

config::Document readJson(Store* store, const SourceFile& file);
std::unique_ptr<config::WranglerConfig> readWranglerConfig(Store* store,
                                                           std::shared_ptr<const SourceFile> file);

} // namespace durable::cache
