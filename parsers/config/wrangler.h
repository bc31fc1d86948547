#pragma once

#include "parsers/config/document.h"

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
  std::vector<ObjectBinding> bindings;
  std::vector<HostedClass> classes;

  const Value* flag(std::string_view wanted) const;
  /// The setting that decides whether logs are kept. If it is absent they are not.
  const Value& logsSetting() const;
};

struct WranglerConfig {
  std::shared_ptr<const SourceFile> file;
  Document document;
  /// The top level first. Empty if the document has an error.
  std::vector<Environment> environments;

  Location at(Span span) const { return {file.get(), span}; }
};

/// `wrangler.toml`, `wrangler.production.jsonc`, `wrangler-do.json` and the like.
bool isWranglerConfigName(std::string_view fileName);
std::unique_ptr<WranglerConfig> readWranglerConfig(std::shared_ptr<const SourceFile> file);

} // namespace durable::config
