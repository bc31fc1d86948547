#pragma once

#include "checks/project/commands.h"

namespace durable {

/// The positive evidence that something is never deployed.
struct NeverDeployed {
  /// A clause to follow "because".
  std::string reason;
  Location at;
  /// What is to be seen there.
  std::string sight;
};

/// What a repository deploys. With no evidence either way, a thing is deployed, and so is whatever the user
/// names. It reads the scripts and workflows only when an answer hangs on them, and must not outlive a run.
class Deployment {
public:
  explicit Deployment(const Project& project) : project_(project) {}

  const std::optional<NeverDeployed>& against(const Worker& worker);
  std::optional<NeverDeployed> against(const Worker& worker, const config::Environment& environment);
  const std::optional<NeverDeployed>& against(const DurableClass& type);

private:
  const std::vector<const SourceFile*>& commandFiles();
  const std::vector<Command>& commands();
  const config::Value& manifestOf(std::string_view package) const;

  std::optional<NeverDeployed> onlyRunLocally(const Worker& worker);
  bool isNamedForTests(const Worker& worker) const;
  bool standsInForAnother(const Worker& worker);
  std::optional<NeverDeployed> leftoverSample(const Worker& worker);
  std::optional<NeverDeployed> passedOver(const Worker& worker);
  std::optional<NeverDeployed> archived(const Worker& worker);
  bool surelyDeploys(const Command& command, const Worker& worker) const;
  std::optional<NeverDeployed> hostedNowhere(const DurableClass& type);
  bool mayHaveUnseenConfig(const DurableClass& type, std::string_view package);
  bool mayBeExportedByMain(const DurableClass& type, std::string_view package) const;
  bool mayBePublished(const DurableClass& type, std::string_view package) const;
  bool mayBeUsedWithoutHosting(const DurableClass& type, std::string_view package) const;

  const Project& project_;
  std::optional<std::vector<const SourceFile*>> commandFiles_;
  std::optional<std::vector<Command>> commands_;
  std::map<const void*, std::optional<NeverDeployed>> answers_;
};

} // namespace durable
