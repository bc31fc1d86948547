#pragma once

#include "tools/cli/cli.h"
#include "tools/usage/pricing.h"

/// The options that name a snapshot of usage, or stand in for one.
namespace durable::cli {

struct PricingOptions {
  /// Each is empty if it was not given.
  std::string usageFile;
  std::string objects;
};

/// These throw `UsageError`.
usage::Pricing pricingOf(const PricingOptions& options, const Host& host);
std::shared_ptr<const usage::Snapshot> loadSnapshot(const std::string& name, const Host& host);
/// Refuses a file that holds something other than a snapshot.
void requireReplaceable(const std::string& name, const Host& host);

} // namespace durable::cli
