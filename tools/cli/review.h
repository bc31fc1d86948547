#pragma once

#include "tools/cli/commands.h"
#include "tools/review/review.h"

namespace durable::cli {

ExitStatus runReview(review::Options options, Host& host);

} // namespace durable::cli
