#pragma once

#include "checks/run/analysis.h"
#include "tools/usage/snapshot.h"

namespace durable::usage {

/// A setting that is deployed otherwise than the config has it.
struct Difference {
  /// The key in a Wrangler config.
  std::string_view setting;
  /// Empty where it is not set. Flags are separated by commas.
  std::string live;
  std::string configured;
  /// A clause.
  std::string description;
  Location at;
};

/// One environment of a Worker, beside what is deployed under its name.
struct LiveWorker {
  const Worker* worker;
  const config::Environment* environment;
  /// Null if the account has no Worker of that name.
  const Script* script;
  std::vector<Difference> differences;
};

/// A setting that the config computes, or that Cloudflare leaves out, differs from nothing.
LiveWorker liveWorkerOf(const Snapshot& snapshot, const Worker& worker,
                        const config::Environment& environment);
/// Those that are deployed or host a class. Of several configs with one name, the nearest to what is deployed
/// stands for all. Empty if the account's Workers could not be listed.
std::vector<LiveWorker> liveWorkersOf(const Snapshot& snapshot, const Analysis& analysis);

} // namespace durable::usage
