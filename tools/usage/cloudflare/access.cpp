#include "tools/usage/cloudflare/access.h"

#include "checks/report/finding.h"
#include "parsers/text.h"

#include <llvm/ADT/StringExtras.h>

namespace durable::usage {
namespace {

bool isAccountId(std::string_view text) {
  constexpr size_t digits = 32;
  return text.size() == digits && std::ranges::all_of(text, llvm::isHexDigit);
}

const std::string& inherited(const Worker& worker, const config::Environment& environment,
                             std::string_view key) {
  const config::Value& own = (*environment.table)[key];
  return (own ? own : worker.config->document.root[key]).text;
}

std::string accountInConfigs(const std::vector<const Worker*>& workers) {
  std::vector<std::string> accounts;
  for (const Worker* worker : workers)
    for (const config::Environment* environment : worker->environments)
      if (const std::string& id = inherited(*worker, *environment, "account_id");
          isAccountId(id) && std::ranges::count(accounts, id) == 0)
        accounts.push_back(id);
  if (accounts.empty())
    throw UsageError(
        "the account is not known: set CLOUDFLARE_ACCOUNT_ID, or `account_id` in the Wrangler config");
  if (accounts.size() > 1)
    throw UsageError(
        concat("the configs name the accounts ", listed(accounts), ": set CLOUDFLARE_ACCOUNT_ID to one"));
  return accounts[0];
}

bool isFedRamp(const std::vector<const Worker*>& workers, const std::string& account,
               const std::string& region) {
  constexpr std::string_view fedRamp = "fedramp_high";
  if (!region.empty())
    return region == fedRamp;
  for (const Worker* worker : workers)
    for (const config::Environment* environment : worker->environments)
      if (isOneOf(inherited(*worker, *environment, "account_id"), {"", account}) &&
          inherited(*worker, *environment, "compliance_region") == fedRamp)
        return true;
  return false;
}

} // namespace

Access accessFor(const std::vector<const Worker*>& workers,
                 const std::function<std::string(const char*)>& variable) {
  const auto read = [&](const char* name) { return std::string(trim(variable(name))); };
  // No message quotes a variable: the token may have been put in the wrong one.
  Access access{llvm::StringRef(read("CLOUDFLARE_API_BASE_URL")).rtrim('/').str(),
                read("CLOUDFLARE_ACCOUNT_ID"), read("CLOUDFLARE_API_TOKEN")};
  if (access.token.empty())
    throw UsageError("CLOUDFLARE_API_TOKEN is not set; it needs the permissions Account Analytics: Read and "
                     "Workers Scripts: Read");
  if (!std::ranges::all_of(access.token, llvm::isPrint))
    throw UsageError("CLOUDFLARE_API_TOKEN holds a character that no token has");
  if (access.account.empty())
    access.account = accountInConfigs(workers);
  else if (!isAccountId(access.account))
    throw UsageError("CLOUDFLARE_ACCOUNT_ID is not an account's id, which is 32 hexadecimal digits");
  // Source: `getCloudflareApiBaseUrl` in Wrangler.
  if (access.apiUrl.empty())
    access.apiUrl = concat(
        "https://api", isFedRamp(workers, access.account, read("CLOUDFLARE_COMPLIANCE_REGION")) ? ".fed" : "",
        ".cloudflare.com/client/v4");
  else if (!access.apiUrl.starts_with("https://") && !access.apiUrl.starts_with("http://"))
    throw UsageError("CLOUDFLARE_API_BASE_URL does not start with https:// or http://");
  return access;
}

} // namespace durable::usage
