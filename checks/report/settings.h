#pragma once

#include "checks/report/rule.h"

namespace durable {

/// Which rules to run. Each entry is a name, a glob or "all".
struct Selection {
  /// Replaces the rules chosen so far, if it is given.
  std::optional<std::vector<std::string>> select;
  std::vector<std::string> extendSelect;
  std::vector<std::string> ignore;
};

/// The least severity that fails a run. Nothing means that no finding does.
using FailOn = std::optional<Severity>;
FailOn failOnNamed(std::string_view name);

struct RuleSettings {
  std::optional<Severity> severity;
  std::vector<Threshold> thresholds;
};

constexpr std::string_view settingsFileName = "durable-tidy.toml";

/// The contents of one settings file.
struct Settings {
  /// Empty if there is no such file.
  std::string path;
  Selection selection;
  FailOn failOn = Severity::Warning;
  IgnoreRules excluded;
  /// The same, as written.
  std::vector<std::string> excludePatterns;
  std::vector<std::string> packagesToRead;
  std::vector<std::string> remotePackages;
  /// The absolute path of the baseline, or empty.
  std::string baseline;
  std::map<std::string_view, RuleSettings> rules;

  RuleSettings of(const Rule& rule) const;
};

/// Throws `UsageError`, with the place, if anything in the file is wrong.
Settings readSettings(Files& files, const std::string& path, RuleList rules);

/// Applies the selections in order to the default rules. Throws `UsageError` for an entry that names no rule.
std::vector<const Rule*> selectRules(RuleList rules, std::initializer_list<const Selection*> selections);
/// Throws `UsageError`, with a suggestion, if there is none.
const Rule& ruleNamed(RuleList rules, std::string_view name);
std::vector<std::string_view> namesOf(RuleList rules);

} // namespace durable
