#pragma once

#include <stdexcept>
#include <string>

namespace durable::review {

class ForgeError : public std::runtime_error {
public:
  explicit ForgeError(const std::string& message, long status = 0)
      : std::runtime_error(message), status_(status) {}

  /// The token may not do this. The forges also answer 404 for that.
  bool isRefusal() const { return status_ == 403 || status_ == 404; }
  /// What was sent is not acceptable, such as a line outside the diff.
  bool isRejection() const { return status_ == 400 || status_ == 422; }

private:
  long status_;
};

} // namespace durable::review
