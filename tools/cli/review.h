#pragma once

#include "tools/cli/commands.h"
#include "tools/cli/snapshots.h"
#include "tools/review/review.h"

namespace durable::cli {

ExitStatus runReview(review::Options options, const PricingOptions& pricing, Host& host);

} // namespace durable::cli
