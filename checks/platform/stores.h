#pragma once

#include "parsers/config/wrangler.h"

namespace durable {

/// Whether the binding is to one of the platform's own stores, which answer within moments.
bool bindsStore(const config::Environment& environment, std::string_view binding);

} // namespace durable
