#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace durable::init {

/// A text that takes new lines and otherwise stays as it is, with its byte order mark and its line ends.
class Lines {
public:
  explicit Lines(std::string_view text);

  size_t size() const { return lines_.size(); }
  /// Without its line end.
  std::string_view operator[](size_t index) const;
  /// It is blank, or a `#` comment.
  bool isFiller(size_t index) const;
  /// The first line from `from` on that is no filler and passes the test, or `size()`.
  size_t findCode(const std::function<bool(std::string_view)>& test, size_t from = 0) const;

  void insert(size_t before, const std::vector<std::string>& added, size_t indentation = 0);
  void erase(size_t index, size_t column, size_t count) { lines_[index].erase(column, count); }
  std::string text() const;

private:
  std::string byteOrderMark_;
  std::string lineEnd_;
  std::vector<std::string> lines_;
};

} // namespace durable::init
