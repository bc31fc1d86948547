#include "tools/lib/init/lines.h"

#include "parsers/source_file.h"
#include "parsers/text.h"

namespace durable::init {

Lines::Lines(std::string_view text) : lineEnd_(contains(text, "\r\n") ? "\r\n" : "\n") {
  if (text.starts_with(byteOrderMark)) {
    byteOrderMark_ = byteOrderMark;
    text.remove_prefix(byteOrderMark.size());
  }
  for (; !text.empty(); text.remove_prefix(lines_.back().size()))
    lines_.emplace_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
}

std::string_view Lines::operator[](size_t index) const {
  const std::string_view line = lines_[index];
  return line.substr(0, line.find_first_of("\r\n"));
}

bool Lines::isFiller(size_t index) const {
  const std::string_view line = trim(lines_[index]);
  return line.empty() || line.starts_with('#');
}

size_t Lines::findCode(const std::function<bool(std::string_view)>& test, size_t from) const {
  while (from < size() && (isFiller(from) || !test((*this)[from])))
    ++from;
  return from;
}

void Lines::insert(size_t before, const std::vector<std::string>& added, size_t indentation) {
  if (before > 0 && !lines_[before - 1].ends_with('\n'))
    lines_[before - 1] += lineEnd_;
  for (const std::string& line : added)
    lines_.insert(lines_.begin() + before++, concat(std::string(indentation, ' '), line, lineEnd_));
}

std::string Lines::text() const {
  std::string text = byteOrderMark_;
  for (const std::string& line : lines_)
    text += line;
  return text;
}

} // namespace durable::init
