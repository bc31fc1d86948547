#include "tools/lib/http/api.h"

#include "parsers/text.h"
#include "tools/lib/http/error.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>
#include <optional>
#include <thread>

namespace durable::http {
namespace {

constexpr int mostRetries = 3;
constexpr int mostRedirects = 3;
constexpr int mostPages = 300;
constexpr long mostSecondsWaited = 300;

/// "https://host:port".
std::string originOf(std::string_view url) {
  return llvm::StringRef(url.substr(0, url.find_first_of("/?#", url.find("://") + 3))).lower();
}

void requireSameOrigin(std::string_view from, std::string_view to) {
  if (originOf(from) != originOf(to))
    throw ApiError(concat(originOf(from), " pointed to ", originOf(to), ", where the token is not sent"));
}

/// From `Link: <URL?QUERY>; rel="next", ...`. The rest of the URL is not used: behind a proxy it may name
/// another host.
std::string nextQuery(const Response& response) {
  const std::string links = response.header("link");
  for (const std::string_view link : split(links, '<'))
    if (contains(link, "rel=\"next\""))
      return llvm::StringRef(link).split('>').first.split('?').second.str();
  return "";
}

/// How long a rate limit asks us to wait. Nothing if the answer is not about one.
std::optional<long> secondsLimited(const Response& response, int timesWaited) {
  if (response.status != 403 && response.status != 429 && response.status != 503)
    return std::nullopt;
  long value = 0;
  if (llvm::to_integer(response.header("retry-after"), value, 10))
    return std::max(value, 0L);
  if (response.header("x-ratelimit-remaining") == "0" &&
      llvm::to_integer(response.header("x-ratelimit-reset"), value, 10))
    return std::max<long>(value - std::time(nullptr), 0) + 1;
  if (response.status == 429 || (response.status == 403 && contains(response.body, "rate limit")))
    return 60L << timesWaited;
  return std::nullopt;
}

ApiError failure(const Request& request, const Response& response) {
  const std::string asked = concat(request.method, " ", request.url.substr(0, request.url.find('?')));
  if (response.status == 0)
    return ApiError(concat(asked, " got no answer (", response.body, ")"));
  const Json answer = Json::parse(response.body, nullptr, false);
  std::string reason;
  for (const char* key : {"message", "error", "errors"})
    if (answer.contains(key))
      reason += concat(": ", answer[key].is_string() ? answer[key].get<std::string>() : answer[key].dump());
  return ApiError(concat(asked, " was answered with ", std::to_string(response.status), reason),
                  response.status, response.body);
}

Json parsed(const std::string& url, const Response& response) {
  Json answer = Json::parse(response.body, nullptr, false);
  if (answer.is_discarded())
    throw ApiError(concat(url, " did not answer with JSON; is it the address of the API?"));
  return answer;
}

std::string serialized(const Json& body) {
  return body.dump(-1, ' ', false, Json::error_handler_t::replace);
}

bool isGraphqlLimit(const std::string& body) {
  const bool mayBe = contains(body, "RATE_LIMIT") || contains(body, "budget");
  const Json answer = mayBe ? Json::parse(body, nullptr, false) : Json();
  const Json& errors = memberAt(answer, "/errors");
  return std::any_of(errors.begin(), errors.end(), [](const Json& error) {
    return isOneOf(textAt(error, "/type"), {"RATE_LIMIT", "RATE_LIMITED"}) ||
           textAt(error, "/extensions/code") == "budget" ||
           textAt(error, "/message").starts_with("rate limiter budget depleted");
  });
}

} // namespace

Api::Api(std::vector<std::string> headers, const Log& log) : headers_(std::move(headers)), log_(log) {
  headers_.emplace_back("Content-Type: application/json");
  // Or libcurl would wait for a go-ahead before a long body.
  headers_.emplace_back("Expect:");
}

void Api::waitOutLimit(long seconds, int timesWaited) {
  if (timesWaited == mostRetries || seconds > mostSecondsWaited - secondsWaited_) {
    lastingLimit_ = concat("the rate limit did not end in time (the last answer asked for ",
                           std::to_string(seconds), " s more)");
    throw ApiError(lastingLimit_);
  }
  log_.say(concat("waiting ", std::to_string(seconds), " s for a rate limit"));
  secondsWaited_ += seconds;
  std::this_thread::sleep_for(std::chrono::seconds(seconds));
}

Response Api::perform(Request request, const std::function<bool()>& hasLanded) {
  if (!lastingLimit_.empty())
    throw ApiError(lastingLimit_);
  request.headers = headers_;
  for (int redirects = 0, limits = 0, failures = 0;;) {
    Response response = exchange(request);
    // The GraphQL APIs of GitHub and Cloudflare report their rate limits as a success.
    if (response.status == 200 && isGraphqlLimit(response.body))
      response.status = 429;
    date_ = response.header("date");
    const bool isFateOpen = response.status == 0 || response.status >= 500;
    if (response.status / 100 == 2)
      return response;
    if (!response.redirect.empty() && redirects++ < mostRedirects) {
      requireSameOrigin(request.url, response.redirect);
      request.url = response.redirect;
    } else if (const std::optional<long> seconds = secondsLimited(response, limits)) {
      waitOutLimit(*seconds, limits++);
    } else if (isFateOpen && failures < mostRetries) {
      log_.say(concat(failure(request, response).what(), "; trying again"));
      std::this_thread::sleep_for(std::chrono::seconds(1 << failures++));
    } else {
      throw failure(request, response);
    }
    if (isFateOpen && hasLanded && hasLanded())
      return {};
  }
}

Json Api::get(const std::string& url) {
  return parsed(url, perform({"GET", url}));
}

Json Api::list(const std::string& url, int perPage) {
  Json items = Json::array();
  std::string query = concat("per_page=", std::to_string(perPage));
  for (int pages = 0; !query.empty(); ++pages) {
    if (pages == mostPages)
      throw ApiError(concat(url, " has more than ", std::to_string(mostPages), " pages"));
    const Response response = perform({"GET", concat(url, "?", query)});
    const Json some = parsed(url, response);
    if (!some.is_array())
      throw ApiError(concat(url, " did not answer with a list"));
    items.insert(items.end(), some.begin(), some.end());
    query = nextQuery(response);
  }
  return items;
}

Json Api::send(const std::string& method, const std::string& url, const Json& body) {
  return parsed(url, perform({.method = method, .url = url, .body = serialized(body)}));
}

void Api::create(const std::string& url, const Json& body, const std::function<bool()>& hasLanded) {
  perform({.method = "POST", .url = url, .body = serialized(body)}, hasLanded);
}

const Json& memberAt(const Json& object, const char* pointer) {
  static const Json absent;
  const Json::json_pointer path(pointer);
  return object.contains(path) ? object.at(path) : absent;
}

bool isTrueAt(const Json& object, const char* pointer) {
  return memberAt(object, pointer) == true;
}

std::string textAt(const Json& object, const char* pointer) {
  const Json& member = memberAt(object, pointer);
  return member.is_string() ? member.get<std::string>() : "";
}

uint64_t numberAt(const Json& object, const char* pointer) {
  const Json& member = memberAt(object, pointer);
  return member.is_number_unsigned() ? member.get<uint64_t>() : 0;
}

} // namespace durable::http
