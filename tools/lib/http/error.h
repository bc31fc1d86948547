#pragma once

#include <stdexcept>
#include <string>

namespace durable::http {

class ApiError : public std::runtime_error {
public:
  explicit ApiError(const std::string& message, long status = 0, std::string body = "")
      : std::runtime_error(message), status_(status), body_(std::move(body)) {}

  /// The token may not do this. The forges also answer 404 for that.
  bool isRefusal() const { return status_ == 403 || status_ == 404; }
  /// What was sent is not acceptable, such as a line outside the diff.
  bool isRejection() const { return status_ == 400 || status_ == 422; }
  const std::string& body() const { return body_; }

private:
  long status_;
  std::string body_;
};

} // namespace durable::http
