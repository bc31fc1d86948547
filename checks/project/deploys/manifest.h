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

  const std::string& name() const { return environment->workerName; }
  /// Null if it hosts no class of that name.
  const Hosting* hostingOf(std::string_view className) const;
  /// Wrangler or the API would have refused it, so it may not be what is deployed.
  bool isRefused() const;
};

/// What one revision deploys. What it says of a class is worked out when first asked for, on a large stack
/// and under `withinEffort`.
class Manifest {
public:
  explicit Manifest(const Project& project);

  const Project& project() const { return project_; }
  const std::vector<Script>& scripts() const { return scripts_; }
  const StoredState& stateOf(const DurableClass& type) const;
  const ObjectNames& namesOf(const DurableClass& type) const;

  /// False if the changed files cannot have altered anything here.
  bool dependsOn(const ChangedFiles& changed) const;
  /// The same for how a class's objects are named.
  bool namesDependOn(const DurableClass& type, const ChangedFiles& changed) const;

private:
  const Project& project_;
  std::vector<Script> scripts_;
  mutable std::map<const DurableClass*, StoredState> states_;
  mutable std::map<const DurableClass*, ObjectNames> names_;
};

} // namespace durable
