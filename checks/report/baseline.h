#pragma once

#include "checks/report/fingerprints.h"

namespace durable {

/// The findings that a project has chosen to live with for now.
struct Baseline {
  /// One finding. Its path is relative to the baseline's folder.
  struct Entry {
    Identity identity;
    /// The rule's own, whatever the settings make of it.
    Severity severity;

    auto operator<=>(const Entry&) const = default;
  };

  /// Empty if there is no baseline.
  std::string path;
  std::vector<Entry> entries;
};

/// What a run made of a baseline.
struct BaselineOutcome {
  /// The entries that matched a finding, brought up to date, and those that the run did not judge.
  std::vector<Baseline::Entry> kept;
  /// The entries whose finding is gone.
  std::vector<Baseline::Entry> stale;
  /// An entry for each finding that was reported.
  std::vector<Baseline::Entry> missing;
};

/// Throws `UsageError`, with the place, if the file is missing or anything in it is wrong.
Baseline readBaseline(Files& files, const std::string& path);
/// The text of a baseline file.
std::string formatBaseline(std::vector<Baseline::Entry> entries);

/// Pairs findings with entries, one to one.
class BaselineMatch {
public:
  BaselineMatch(const Project& project, const Baseline& baseline, const std::vector<Finding>& findings);

  bool covers(size_t finding) const { return covered_[finding]; }
  const Baseline::Entry& entryFor(size_t finding) const { return current_[finding]; }
  /// The entries that no finding took.
  const std::multiset<Baseline::Entry>& leftOver() const { return leftOver_; }
  /// The absolute path of an entry's file.
  std::string pathOf(const Baseline::Entry& entry) const;

private:
  std::string folder_;
  std::vector<Baseline::Entry> current_;
  std::vector<bool> covered_;
  std::multiset<Baseline::Entry> leftOver_;
};

} // namespace durable
