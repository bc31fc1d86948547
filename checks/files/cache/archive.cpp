#include "checks/files/cache/archive.h"

#include <llvm/Support/xxhash.h>

namespace durable::cache {

Digest digestOfBytes(std::string_view bytes) {
  return llvm::xxHash64(llvm::StringRef(bytes));
}

Digest digestOfFile(const SourceFile& file) {
  return digestOf(file.path(), file.hadByteOrderMark(), file.text().size(), digestOfBytes(file.text()));
}

void Writer::putText(std::string_view text) {
  putNumber(text.size());
  bytes += text;
}

void Writer::put(const Location& at) {
  if (at.file && !canBeFound(*at.file))
    throw Unusable();
  (*this)(at.file ? std::string_view(at.file->path()) : "", at.span);
}

size_t Reader::takeCount() {
  const uint64_t count = takeNumber();
  if (count > bytes.size())
    throw Unusable();
  return count;
}

void Reader::get(std::string_view& text) {
  const size_t size = takeCount();
  text = bytes.substr(0, size);
  bytes.remove_prefix(size);
}

void Reader::get(Location& at) {
  const auto path = take<std::string>();
  at = {path.empty() ? nullptr : fileAt(path), take<Span>()};
}

} // namespace durable::cache
