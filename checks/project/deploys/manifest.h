#pragma once

#include "checks/project/deploys/changed_files.h"
#include "checks/project/deploys/migrations.h"
#include "checks/project/deploys/object_names.h"
#include "checks/project/deploys/stored_state.h"

namespace durable {

/// One environment of one config, which is a Worker of its own once it is deployed.
struct Script {
  const Worker* worker;
  const config::Environment* environment;
  Migrations migrations;
  std::map<std::string_view, const Hosting*> hostings;

  const std::string& name() const { return environment->workerName; }
  /// Null if it hosts no class of that name.
  const Hosting* hostingOf(std::string_view className) const;
  /// Wrangler or the API would have refused it, at least as a first deploy, so it may not be what is
  /// deployed.
  bool isRefused() const;
  /// The binding of a D1 database or a KV namespace whose id is a placeholder that no tool fills in, which
  /// the API refuses. Empty if there is none.
  std::string bindingWithoutId() const;
};

/// What one revision deploys. What it says of a class is worked out when first asked for, on a large stack
/// and under `withinEffort`.
class Manifest {
public:
  explicit Manifest(const Project& project);
  Manifest(const Manifest&) = delete;
  Manifest& operator=(const Manifest&) = delete;

  const Project& project() const { return project_; }
  const std::vector<Script>& scripts() const { return scripts_; }
  /// Configs for different purposes may share a name.
  const std::vector<const Script*>& scriptsNamed(std::string_view name) const;
  /// Null if the config has no such environment.
  const Script* scriptOf(const Worker* worker, std::string_view environment) const;
  /// Whether some Worker takes the class over from that one.
  bool transfers(std::string_view workerName, std::string_view className) const {
    return transfers_.contains({workerName, className});
  }
  const StoredState& stateOf(const DurableClass& type) const;
  const ObjectNames& namesOf(const DurableClass& type) const;

  /// False if the changed files cannot have altered anything here.
  bool dependsOn(const ChangedFiles& changed) const;
  /// The same for how a class's objects are named.
  bool namesDependOn(const DurableClass& type, const ChangedFiles& changed) const;

private:
  const Project& project_;
  std::vector<Script> scripts_;
  std::map<std::string_view, std::vector<const Script*>> byName_;
  std::map<std::pair<const Worker*, std::string_view>, const Script*> byEnvironment_;
  std::set<std::pair<std::string_view, std::string_view>> transfers_;
  mutable std::map<const DurableClass*, StoredState> states_;
  mutable std::map<const DurableClass*, ObjectNames> names_;
  mutable NamingCalls namingCalls_;
};

} // namespace durable
