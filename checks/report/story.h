#pragma once

#include "checks/facts/hand_offs.h"
#include "checks/report/finding.h"

namespace durable {

/// Builds a finding's evidence from paths through a trace.
class Story {
public:
  /// The entry point, and each call on the way to the occurrence's step.
  Story& reaching(const Occurrence& occurrence);
  /// Each call on the way to the path's last step.
  Story& through(const Path& path);
  Story& at(Location location, std::string message);
  Story& at(const Step& step, std::string message) { return at(step.at, std::move(message)); }
  /// What shows that the entry point takes the job on for its caller.
  Story& showing(const HandOff& handOff);
  /// The calls down to the operation that makes the work long.
  Story& showing(const Job& job);

  operator std::vector<Evidence>() { return std::move(steps_); }

private:
  std::vector<Evidence> steps_;
};

/// "`submit`", "start-up", "a callback".
std::string describe(const EntryPoint& entry);

} // namespace durable
