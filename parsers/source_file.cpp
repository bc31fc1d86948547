#include "parsers/source_file.h"

#include <algorithm>
#include <tuple>

namespace durable {

SourceFile::SourceFile(std::string path, std::string text) : path_(std::move(path)), text_(std::move(text)) {
  hadByteOrderMark_ = text_.starts_with(byteOrderMark);
  if (hadByteOrderMark_)
    text_.erase(0, byteOrderMark.size());
}

const std::vector<uint32_t>& SourceFile::lineStarts() const {
  std::call_once(indexed_, [this] {
    lineStarts_.push_back(0);
    for (uint32_t i = 0; i < text_.size(); ++i)
      if (text_[i] == '\n' || (text_[i] == '\r' && text_[i + 1] != '\n'))
        lineStarts_.push_back(i + 1);
  });
  return lineStarts_;
}

const NameFilter& SourceFile::names() const {
  std::call_once(filtered_, [this] { names_ = std::make_unique<NameFilter>(text_); });
  return *names_;
}

Position SourceFile::position(uint32_t offset) const {
  const auto& starts = lineStarts();
  const auto after = std::upper_bound(starts.begin(), starts.end(), offset);
  Position position{static_cast<uint32_t>(after - starts.begin()), 1};
  for (const unsigned char byte : text({*(after - 1), offset})) {
    const bool continues = (byte & 0xC0) == 0x80;
    const bool needsSurrogates = byte >= 0xF0;
    if (!continues)
      position.column += needsSurrogates ? 2 : 1;
  }
  return position;
}

Span SourceFile::line(uint32_t number) const {
  number = std::clamp(number, 1U, lineCount());
  Span span{lineStarts()[number - 1],
            number < lineCount() ? lineStarts()[number] : static_cast<uint32_t>(text_.size())};
  while (span.end > span.begin && (text_[span.end - 1] == '\n' || text_[span.end - 1] == '\r'))
    --span.end;
  return span;
}

bool Location::operator<(const Location& other) const {
  const auto key = [](const Location& at) {
    return std::tuple(at.file ? std::string_view(at.file->path()) : "", at.span.begin, at.span.end);
  };
  return key(*this) < key(other);
}

} // namespace durable
