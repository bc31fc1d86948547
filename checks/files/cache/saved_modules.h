#pragma once

#include "checks/files/cache/store.h"
#include "parsers/script/ir.h"

namespace durable::cache {

/// `ir::lower`, which is skipped if the store has the result for this text.
std::unique_ptr<ir::Module> lowered(Store& store, const std::shared_ptr<const SourceFile>& file);

} // namespace durable::cache
