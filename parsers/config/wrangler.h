#pragma once

#include "parsers/config/document.h"

#include <functional>
#include <memory>

namespace durable::config {

struct ObjectBinding {
  std::string name;
  std::string className;
  /// The Worker that hosts the class. Empty if it is this one.
  std::string scriptName;
  Span span;
};

enum class Backend : uint8_t { Unknown, KeyValue, Sqlite };

/// A class that the Worker itself hosts.
struct HostedClass {
  std::string name;
  /// Its binding, or else where it is created.
  Span span;
  bool isBound = false;
  Backend backend = Backend::Unknown;
  Span createdAt;
};

/// The config in force in one environment, after Wrangler's inheritance. The values point into the
/// config's document and are never null, though they may be absent.
struct Environment {
  /// Empty for the top level.
  std::string name;
  /// The environment's own table, or the root.
  const Value* table;
  std::string workerName;
  const Value* main;
  const Value* date;
  const Value* flags;
  const Value* observability;
  const Value* migrations;
  const Value* exports;
  std::vector<ObjectBinding> bindings;
  std::vector<HostedClass> classes;

  const Value* flag(std::string_view wanted) const;
  /// The setting that decides whether logs are kept. If it is absent they are not.
  const Value& logsSetting() const;
};

/// The form that a config is written in. All but the first are code.
enum class Dialect : uint8_t { Wrangler, CloudflareConfig, Alchemy, VitePlugin };

using SourceFiles = std::vector<std::shared_ptr<const SourceFile>>;

/// The spans of a config from several files count on from one file to the next, by this much for each.
inline uint32_t extentOf(const SourceFile& file) {
  return static_cast<uint32_t>(file.text().size()) + 1;
}
Location locate(const SourceFiles& files, Span span);

struct WranglerConfig {
  std::shared_ptr<const SourceFile> file;
  Document document;
  /// The top level first. Empty if the document has an error.
  std::vector<Environment> environments;
  Dialect dialect = Dialect::Wrangler;
  /// For code: the files that its values are written in, and the settings that cannot be known.
  SourceFiles sources;
  std::vector<Problem> unknowns;

  Location at(Span span) const {
    return sources.empty() ? Location{file.get(), span} : locate(sources, span);
  }
};

/// `wrangler.toml`, `wrangler.production.jsonc`, `wrangler-do.json` and the like.
bool isWranglerConfigName(std::string_view fileName);
using JsonParser = std::function<Document(const SourceFile&)>;
std::unique_ptr<WranglerConfig> readWranglerConfig(std::shared_ptr<const SourceFile> file,
                                                   const JsonParser& parseJson = readJson);
/// Fills in the environments from the document.
void resolveEnvironments(WranglerConfig& config);

} // namespace durable::config
