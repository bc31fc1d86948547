#pragma once

#include "tools/usage/drift.h"
#include "tools/usage/runaways.h"

namespace durable::usage {

enum class Verdict : uint8_t {
  Clear,
  /// Nothing was found, but not everything could be looked for.
  Partial,
  /// Nothing was found, and something failed or points to the wrong account.
  Unknown,
  Runaway,
};

/// What the code says about a class's bill.
struct Explanation {
  /// Those that could cause such usage.
  std::vector<const Finding*> findings;
  /// Why nothing explains it, as a clause. Empty if something does, or if it is cheap and its code is known.
  std::string whyUnexplained;
  bool hasRunaway = false;
};

/// A snapshot, judged and joined to the code. It points into both, which must outlive it.
struct Assessment {
  /// Runs the analysis's rules.
  Assessment(const Snapshot& taken, const Analysis& analysed, const Thresholds& limits);
  Assessment(const Assessment&) = delete;
  Assessment& operator=(const Assessment&) = delete;

  const Snapshot& snapshot;
  const Analysis& analysis;
  Thresholds thresholds;
  Report report;
  std::vector<ClassUsage> classes;
  /// One for each class.
  std::vector<Explanation> explanations;
  Judgement judgement;
  std::vector<LiveWorker> workers;
  /// Why no all-clear can be given, as clauses.
  std::vector<std::string> failures;

  const Explanation& explanationOf(const ClassUsage& used) const {
    return explanations[&used - classes.data()];
  }
  /// Of the whole account in the period.
  double dollars() const;
  Verdict verdict() const;
  /// The verdict, as a sentence.
  std::string headline() const;
  /// Those on the snapshot, and on the account's total.
  std::vector<std::string> remarks() const;
};

/// What a reader of the figures must know, as sentences.
std::vector<std::string> remarksOn(const Snapshot& snapshot);
/// "1.5 GB".
std::string formatBytes(double bytes);

} // namespace durable::usage
