#include "checks/files/cache/saved_documents.h"

namespace durable {
DURABLE_FIELDS(Problem, span, message)
} // namespace durable

namespace durable::config {
DURABLE_FIELDS(Document, root, comments, error)
} // namespace durable::config

namespace durable::cache {

config::Document readJson(Store* store, const SourceFile& file) {
  if (!store)
    return config::readJson(file);
  const Digest key = digestOf("json", digestOfFile(file));
  config::Document document;
  const auto read = [&](std::string_view bytes) {
    document = Reader{bytes}.take<config::Document>();
    return true;
  };
  if (!store->find(key, read)) {
    document = config::readJson(file);
    store->add(key, bytesOf(document));
  }
  return document;
}

std::unique_ptr<config::WranglerConfig> readWranglerConfig(Store* store,
                                                           std::shared_ptr<const SourceFile> file) {
  return config::readWranglerConfig(std::move(file),
                                    [&](const SourceFile& json) { return readJson(store, json); });
}

} // namespace durable::cache
