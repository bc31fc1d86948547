#include "tools/usage/cloudflare/listings.h"

#include "parsers/text.h"
#include "tools/lib/http/error.h"

#include <nlohmann/json.hpp>

namespace durable::usage {
namespace {

http::Json listing(http::Api& api, const Access& access, const std::string& path) {
  http::Json answer = api.get(concat(access.apiUrl, "/accounts/", access.account, "/workers/", path));
  if (http::memberAt(answer, "/success") == false || !http::memberAt(answer, "/errors").empty())
    throw http::ApiError(concat("Cloudflare answered: ", http::textAt(answer, "/errors/0/message")));
  if (!http::memberAt(answer, "/result").is_array())
    throw http::ApiError("Cloudflare did not answer with a list");
  return answer;
}

void requireWhole(size_t listed, const http::Json& answer) {
  if (const uint64_t total = http::numberAt(answer, "/result_info/total_count"); listed < total)
    throw http::ApiError(
        concat("Cloudflare gave only ", std::to_string(listed), " of ", std::to_string(total)));
}

} // namespace

NamespaceList listNamespaces(http::Api& api, const Access& access, const http::Log& log) {
  constexpr int mostPages = 200;
  NamespaceList list;
  std::set<std::string> seen;
  for (int page = 1; page <= mostPages; ++page) {
    const http::Json answer =
        listing(api, access, concat("durable_objects/namespaces?per_page=1000&page=", std::to_string(page)));
    const size_t before = seen.size();
    for (const http::Json& item : answer["result"]) {
      const auto text = [&](const char* pointer) { return log.withoutToken(http::textAt(item, pointer)); };
      if (text("/id").empty() || !seen.insert(text("/id")).second)
        continue;
      list.namespaces.push_back({text("/id"), text("/name"), text("/script"), text("/class")});
      list.hasKeyValue = list.hasKeyValue || !http::isTrueAt(item, "/use_sqlite");
    }
    // A page may be shorter than we asked, so without a total only one that adds nothing is the last.
    if (seen.size() == before || seen.size() == http::numberAt(answer, "/result_info/total_count")) {
      requireWhole(seen.size(), answer);
      return list;
    }
  }
  throw http::ApiError(concat("there are more than ", std::to_string(mostPages), " pages of them"));
}

std::vector<Script> listScripts(http::Api& api, const Access& access, const http::Log& log) {
  const http::Json answer = listing(api, access, "scripts");
  std::vector<Script> scripts;
  for (const http::Json& item : answer["result"]) {
    const auto text = [&](const http::Json& in, const char* pointer) {
      return log.withoutToken(http::textAt(in, pointer));
    };
    // As in a config, the setting for logs wins over the one for all of observability.
    const bool hasOwnSetting = http::memberAt(item, "/observability/logs/enabled").is_boolean();
    Script& script = scripts.emplace_back(Script{
        .name = text(item, "/id"),
        .date = text(item, "/compatibility_date"),
        .migrationTag = text(item, "/migration_tag"),
        .keepsLogs =
            http::isTrueAt(item, hasOwnSetting ? "/observability/logs/enabled" : "/observability/enabled")});
    for (const http::Json& flag : http::memberAt(item, "/compatibility_flags"))
      script.flags.insert(text(flag, ""));
  }
  requireWhole(scripts.size(), answer);
  return scripts;
}

} // namespace durable::usage
