// The input is read as a Wrangler config in each format. Every place that comes back must be in the text.
// seeds: tests/fuzz/configs
#include "parsers/config/wrangler.h"

#include <cstdlib>

namespace {

using namespace durable;

void requireWithin(const SourceFile& file, Span span) {
  if (span.begin > span.end || span.end > file.text().size())
    std::abort();
}

void requireWithin(const SourceFile& file, const config::Value& value) {
  requireWithin(file, value.entrySpan());
  for (const config::Value& item : value.items)
    requireWithin(file, item);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  for (const char* name : {"wrangler.jsonc", "wrangler.toml"}) {
    const auto file = std::make_shared<SourceFile>(name, std::string(data, size));
    const auto read = config::readWranglerConfig(file);
    requireWithin(*file, read->document.root);
    for (const Span comment : read->document.comments)
      requireWithin(*file, comment);
    if (read->document.error)
      requireWithin(*file, read->document.error->span);
  }
  return 0;
}
