#include "tools/review/forges/target.h"

#include "checks/report/finding.h"
#include "parsers/text.h"

#include <limits>
#include <llvm/ADT/StringExtras.h>

namespace durable::review {
namespace {

void fill(std::string& setting, std::initializer_list<std::string> choices) {
  for (const std::string& choice : choices)
    if (setting.empty())
      setting = choice;
}

void readEvent(Target& target, const std::string& path, Files& files) {
  if (const std::string& error = files.read(path).error; !error.empty())
    throw UsageError(concat("GITHUB_EVENT_PATH names ", ticked(path), ", which cannot be read: ", error));
  const config::Value& event = files.json(path);
  if (!event.is(config::Value::Type::Object))
    throw UsageError(concat("GITHUB_EVENT_PATH names ", ticked(path), ", which is not a JSON object"));
  const config::Value& pull = event["issue"]["pull_request"] ? event["issue"] : event["pull_request"];
  const double number = pull["number"] ? pull["number"].number : pull ? event["number"].number : 0;
  if (number < 1 || number > std::numeric_limits<int>::max() ||
      (target.number != 0 && target.number != number))
    return;
  target.number = static_cast<unsigned>(number);
  fill(target.base, {pull["base"]["sha"].text});
  fill(target.head, {pull["head"]["sha"].text});
}

void completeGitHub(Target& target, const Variables& variable, Files& files) {
  // A token for the host of --api-url must not go to the GraphQL host of the job.
  if (target.apiUrl.empty())
    fill(target.graphqlUrl, {variable("GITHUB_GRAPHQL_URL")});
  fill(target.apiUrl, {variable("GITHUB_API_URL"), "https://api.github.com"});
  // Enterprise Server has /api/v3 and /api/graphql.
  llvm::StringRef root = llvm::StringRef(target.apiUrl).rtrim('/');
  root.consume_back("/v3");
  fill(target.graphqlUrl, {root.str() + "/graphql"});
  fill(target.repository, {variable("GITHUB_REPOSITORY")});
  target.stepSummary = variable("GITHUB_STEP_SUMMARY");
  if (const std::string path = variable("GITHUB_EVENT_PATH"); !path.empty())
    readEvent(target, path, files);
}

void completeGitLab(Target& target, const Variables& variable) {
  fill(target.apiUrl, {variable("CI_API_V4_URL"), "https://gitlab.com/api/v4"});
  fill(target.repository, {variable("CI_MERGE_REQUEST_PROJECT_ID"), variable("CI_PROJECT_ID")});
  unsigned number = 0;
  if (!llvm::to_integer(variable("CI_MERGE_REQUEST_IID"), number, 10) ||
      (target.number != 0 && target.number != number))
    return;
  target.number = number;
  fill(target.base, {variable("CI_MERGE_REQUEST_DIFF_BASE_SHA")});
  // In a pipeline for merged results, CI_COMMIT_SHA is a merge commit.
  fill(target.head, {variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), variable("CI_COMMIT_SHA")});
}

void requireUsable(const Target& target) {
  if (target.number == 0)
    throw UsageError(concat("there is no ", target.noun(), " to review: run in a job for one, or pass ",
                            "--pull-request; `review --dry-run --base BRANCH` needs none"));
  if (target.repository.empty())
    throw UsageError(concat("the repository is not known: pass --repository, or set ",
                            target.isGitLab() ? "CI_PROJECT_ID" : "GITHUB_REPOSITORY"));
  if (!target.isGitLab() && split(target.repository, '/').size() != 2)
    throw UsageError(concat("the repository ", ticked(target.repository), " is not of the form OWNER/NAME"));
  for (const std::string& url : {target.apiUrl, target.isGitLab() ? target.apiUrl : target.graphqlUrl})
    if (!url.starts_with("https://") && !url.starts_with("http://"))
      throw UsageError(concat("the API address ", ticked(url), " does not start with https:// or http://"));
  if (!std::ranges::all_of(target.token, llvm::isPrint))
    throw UsageError(concat(target.tokenVariable(), " holds a character that no token has"));
}

} // namespace

Target completeTarget(Target given, const Variables& variable, Files& files, bool mayBeLocal) {
  const bool isGitLabJob = !variable("GITLAB_CI").empty() || !variable("CI_MERGE_REQUEST_IID").empty();
  fill(given.forge, {isGitLabJob ? "gitlab" : "github"});
  if (given.isGitLab())
    completeGitLab(given, variable);
  else
    completeGitHub(given, variable, files);
  given.apiUrl = llvm::StringRef(given.apiUrl).rtrim('/').str();
  given.token = std::string(trim(variable(given.tokenVariable())));
  if (!given.isLocal() || !mayBeLocal || given.base.empty())
    requireUsable(given);
  return given;
}

} // namespace durable::review
