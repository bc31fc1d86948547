#pragma once

#include "parsers/config/wrangler.h"

#include <deque>

/// Where classes are deployed.
namespace durable {

class DurableClass;
struct Framework;
struct Worker;

/// One class, deployed by one environment of one Worker.
struct Hosting {
  enum class Status : uint8_t {
    Analysed,
    /// A framework's own class, exported as it is.
    Framework,
    /// The config has no `main`, or it is missing or built output.
    NoSource,
    NotExported,
    /// It is exported, but made by code out of view.
    Unresolved,
  };

  const Worker* worker;
  const config::Environment* environment;
  const config::HostedClass* declared;
  Status status = Status::NoSource;
  const DurableClass* type = nullptr;
  const Framework* framework = nullptr;
  /// The export that could not be resolved.
  Location exportedAt;
};

struct Worker {
  std::shared_ptr<const config::WranglerConfig> config;
  /// The environments that are judged.
  std::vector<const config::Environment*> environments;
  /// In the order of the config's environments.
  std::deque<Hosting> hostings;

  const std::string& path() const { return config->file->path(); }
  std::string_view folder() const;
  std::vector<const Hosting*> hostedIn(const config::Environment& environment) const;
};

} // namespace durable
