#pragma once

#include "tools/usage/figures.h"
#include "tools/usage/times.h"

#include <set>
#include <vector>

/// What an account's Durable Objects really use, joined to the code.
namespace durable::usage {

/// 31 days, which Cloudflare keeps at the least.
constexpr int mostHours = 744;

/// The objects of one class in one Worker or preview.
struct Namespace {
  std::string id;
  /// These three are empty if the account's list lacks the namespace.
  std::string name;
  std::string script;
  std::string className;
  /// Known for SQLite only.
  std::optional<double> storedBytes;
  /// By hour of the period, from 0. An hour without usage is absent.
  std::map<int, Figures> hours;
  /// Of the week before the period, and all zero if that was quiet. Absent if it was not asked for.
  std::optional<Figures> dearestPastHour;

  /// In dollars, within the period.
  double dearestHour() const;
};

/// A Worker as it was last uploaded.
struct Script {
  std::string name;
  /// Empty if Cloudflare did not say. The flags and the logs are then unknown too.
  std::string date;
  std::set<std::string> flags;
  /// The last migration that was applied. Empty if none was.
  std::string migrationTag;
  bool keepsLogs = false;
};

/// All that was read from Cloudflare. It depends on no repository and on no threshold.
struct Snapshot {
  std::string account;
  /// The period is whole hours that have ended.
  std::time_t start = 0;
  int hours = 0;
  /// In a large account, the requests of the hours before this one are their total, spread evenly.
  int firstExactHour = 0;
  bool isSampled = false;
  /// The fields that the account's analytics lack, by Cloudflare's names.
  std::set<std::string> missingFields;
  /// What could not be read and why, as clauses.
  std::vector<std::string> failures;
  /// Cloudflare has this for the whole account only.
  std::optional<double> keyValueBytes;
  /// Absent if they could not be listed.
  std::optional<std::vector<Script>> scripts;
  std::vector<Namespace> namespaces;

  std::time_t startOf(int hour) const { return start + hour * secondsPerHour; }
  std::time_t end() const { return startOf(hours); }
  /// "the 24 hours to 2026-12-29 14:00 UTC".
  std::string period() const;
  /// Null if the account has no such Worker.
  const Script* script(const std::string& name) const;
};

} // namespace durable::usage
