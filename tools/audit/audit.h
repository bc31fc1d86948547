#pragma once

#include "checks/facts/pending_work.h"
#include "checks/platform/compatibility.h"
#include "checks/report/job_review.h"
#include "checks/run/analysis.h"
#include "tools/audit/charges.h"
#include "tools/audit/flag_changes.h"
#include "tools/audit/stored_data.h"
#include "tools/usage/drift.h"
#include "tools/usage/pricing.h"

/// What to know before moving `compatibility_date`.
namespace durable::audit {

struct Options {
  std::string targetDate{compatibility::keepAliveDate};
  usage::Pricing pricing;
  /// The text and Markdown reports leave nothing out.
  bool isDetailed = false;

  double objects() const { return pricing.objects.value_or(1); }
};

struct ClassAudit {
  const DurableClass* type;
  std::vector<PendingWork> work;
  std::vector<JobReview> jobs;
  StorageAudit storage;
};

struct Advice {
  enum class Action : uint8_t { None, MoveDate, AddFlag, OptOut, FixFirst, ReviewByHand };

  Action action;
  /// The reason in a few words.
  std::string_view gist;
  /// Whole sentences.
  std::string reason;
  /// For `FixFirst`.
  std::vector<const Finding*> blockers;
};

struct EnvironmentAudit {
  const config::Environment* environment;
  compatibility::KeepAlive keepAlive;
  /// Empty if the date is not known.
  std::vector<FlagChange> flagsTurningOn;
  std::vector<const ClassAudit*> classes;
  /// The hosted classes that are a framework's own, exported as they are.
  std::vector<std::string> frameworkClasses;
  /// The other hosted classes whose code was not read.
  std::vector<std::string> unreadClasses;
  /// Those in its config or in its classes.
  std::vector<const Finding*> findings;
  /// Absent if no work outlives the event that starts it.
  std::optional<Residence> residence;
  Advice advice;
  /// Absent without a snapshot that lists the account's Workers.
  std::optional<usage::LiveWorker> live;
};

struct WorkerAudit {
  /// Null for the classes that no config hosts.
  const Worker* worker;
  std::vector<EnvironmentAudit> environments;
  /// Those of all its environments.
  std::vector<const ClassAudit*> classes;
  std::vector<const Finding*> findings;

  std::string name() const;
};

/// It points into the analysis, which must outlive it.
class Audit {
public:
  /// Runs the analysis's rules.
  Audit(const Analysis& analysis, Options options);
  Audit(const Audit&) = delete;
  Audit& operator=(const Audit&) = delete;

  const Analysis& analysis() const { return analysis_; }
  const Options& options() const { return options_; }
  const Report& report() const { return report_; }
  const std::vector<WorkerAudit>& workers() const { return workers_; }
  /// The findings that belong to no Worker or class, such as a file that could not be read.
  std::vector<const Finding*> otherFindings() const;
  /// What the audit cannot see, as sentences.
  std::vector<std::string> blindSpots() const;

private:
  const ClassAudit& auditOf(const DurableClass& type);
  EnvironmentAudit auditOf(const Worker& worker, const config::Environment& environment);
  WorkerAudit auditOf(const Worker& worker);

  const Analysis& analysis_;
  Options options_;
  FlagFinder flags_;
  Report report_;
  std::map<const DurableClass*, ClassAudit> classes_;
  std::vector<WorkerAudit> workers_;
};

} // namespace durable::audit
