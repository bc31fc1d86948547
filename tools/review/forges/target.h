#pragma once

#include "checks/files/files.h"

#include <functional>

namespace durable::review {

/// The pull request to review, and how to reach it. What is not known is empty.
struct Target {
  /// "github" or "gitlab".
  std::string forge;
  std::string apiUrl;
  std::string graphqlUrl;
  /// "owner/name", or GitLab's project by path or id.
  std::string repository;
  unsigned number = 0;
  std::string base;
  std::string head;
  std::string token;
  /// The file that holds the step summary of GitHub Actions.
  std::string stepSummary;

  bool isGitLab() const { return forge == "gitlab"; }
  std::string_view noun() const { return isGitLab() ? "merge request" : "pull request"; }
  /// There is no pull request, only a branch to compare with.
  bool isLocal() const { return number == 0; }
  const char* tokenVariable() const { return isGitLab() ? "GITLAB_TOKEN" : "GITHUB_TOKEN"; }
};

/// The value of an environment variable, which is empty if it is not set.
using Variables = std::function<std::string(const char* name)>;

/// Fills in what the options left open from the CI job's variables. The number stays 0 only if
/// `mayBeLocal`. Throws `UsageError` for what is missing or malformed.
Target completeTarget(Target given, const Variables& variable, Files& files, bool mayBeLocal);

} // namespace durable::review
