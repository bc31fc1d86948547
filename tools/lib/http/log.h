#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

namespace durable::http {

/// The job's log. A CI runner obeys commands that it finds there, and others can read it.
class Log {
public:
  Log(std::ostream& out, std::ostream& err, std::string token)
      : out_(out), err_(err), token_(std::move(token)) {}

  /// Text for people that is no part of the report.
  void print(std::string_view text) const;
  /// The one way to print commands that are meant.
  void printAnnotations(std::string_view commands) const;
  /// A line about the run itself.
  void say(std::string_view message) const;
  /// The text without the token, and with anything that a runner would obey broken up.
  std::string harmless(std::string_view text) const;
  /// The same for JSON, which keeps its meaning.
  std::string harmlessJson(std::string_view json) const;
  std::string withoutToken(std::string_view text) const;

private:
  std::ostream& out_;
  std::ostream& err_;
  std::string token_;
};

} // namespace durable::http
