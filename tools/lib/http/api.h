#pragma once

#include "tools/lib/http/exchange.h"
#include "tools/lib/http/log.h"

#include <cstdint>
#include <functional>
#include <nlohmann/json_fwd.hpp>

namespace durable::http {

using Json = nlohmann::json;

/// JSON over HTTP, with the paging, rate limits and retries that the forges and Cloudflare share. Whatever
/// fails throws `ApiError`.
class Api {
public:
  /// The headers go to the host of each URL that is given, and to no host that an answer names.
  Api(std::vector<std::string> headers, const Log& log);

  Json get(const std::string& url);
  /// The items of all pages.
  Json list(const std::string& url, int perPage = 100);
  /// For a request that is harmless to repeat.
  Json send(const std::string& method, const std::string& url, const Json& body);
  /// A POST that must not happen twice. After a failure that leaves its fate open, it is sent again only if
  /// `hasLanded` says no.
  void create(const std::string& url, const Json& body, const std::function<bool()>& hasLanded);
  /// The `Date` header of the last answer, if it had one.
  const std::string& date() const { return date_; }

private:
  Response perform(Request request, const std::function<bool()>& hasLanded = {});
  void waitOutLimit(long seconds, int timesWaited);

  std::vector<std::string> headers_;
  const Log& log_;
  std::string date_;
  long secondsWaited_ = 0;
  /// Set once a rate limit could not be waited out, since asking on can get a token banned.
  std::string lastingLimit_;
};

/// Null if the member is missing.
const Json& memberAt(const Json& object, const char* pointer);
bool isTrueAt(const Json& object, const char* pointer);
/// Empty if the member is missing or is no string.
std::string textAt(const Json& object, const char* pointer);
/// 0 if the member is missing or is no number.
uint64_t numberAt(const Json& object, const char* pointer);

} // namespace durable::http
