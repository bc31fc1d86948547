#pragma once

#include <map>
#include <string>
#include <vector>

namespace durable::http {

struct Request {
  std::string method;
  std::string url;
  /// Each is "Name: value".
  std::vector<std::string> headers;
  std::string body;
};

struct Response {
  /// 0 if no whole answer came. The body then says why.
  long status = 0;
  /// By lower-case name.
  std::map<std::string, std::string> headers;
  std::string body;
  /// The absolute target of a redirect, which is never followed here.
  std::string redirect;

  /// Empty if there is none.
  std::string header(const std::string& name) const;
};

/// Loads libcurl on the first call, and throws `ApiError` if it cannot.
Response exchange(const Request& request);

} // namespace durable::http
