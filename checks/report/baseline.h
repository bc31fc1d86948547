#pragma once

#include "checks/report/record.h"

namespace durable {

/// The findings that a project has chosen to live with for now.
struct Baseline {
  /// Its path is relative to the baseline's folder, and its severity is the rule's own, whatever the settings
  /// make of it.
  using Entry = FindingRecord;

  /// Empty if there is no baseline.
  std::string path;
  std::vector<Entry> entries;
};

/// What a run made of a baseline.
struct BaselineOutcome {
  /// The entries that hid a finding, brought up to date, and those that the run did not judge. A cost is
  /// never raised, or it could grow without bound in small steps.
  std::vector<Baseline::Entry> kept;
  /// Those of `kept` that had no cost until now.
  std::vector<Baseline::Entry> newlyCosted;
  /// The entries whose finding is gone.
  std::vector<Baseline::Entry> stale;
  /// The entries whose finding has become too much worse to hide, each with a clause that says how.
  std::vector<std::pair<Baseline::Entry, std::string>> outgrown;
  /// An entry for each finding that was reported.
  std::vector<Baseline::Entry> missing;
  /// The files that could not be analysed, and so kept an entry from being judged.
  std::set<std::string> obstacles;
};

/// Throws `UsageError`, with the place, if the file is missing or anything in it is wrong.
Baseline readBaseline(Files& files, const std::string& path);
/// The text of a baseline file.
std::string formatBaseline(std::vector<Baseline::Entry> entries);

} // namespace durable
