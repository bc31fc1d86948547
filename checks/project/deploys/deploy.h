#pragma once

#include "checks/project/deploys/applied_tags.h"
#include "checks/project/deploys/manifest.h"
#include "checks/project/deploys/schema_upgrade.h"

/// The one comparison of two revisions: what deploying the head over the base does.
namespace durable {

/// What becomes of one class's objects.
struct ClassFate {
  enum class Kind : uint8_t {
    Kept,
    Created,
    Renamed,
    TransferredIn,
    TransferredOut,
    Deleted,
    /// The head no longer has it, and no migration says so.
    Dropped,
    /// The Worker has a new name, so they stay with the old one.
    LeftBehind,
  };

  Kind kind;
  /// Empty where the class does not exist.
  std::string oldName;
  std::string name;
  config::Backend backend = config::Backend::Unknown;
  /// Null where the config does not host it.
  const Hosting* before = nullptr;
  const Hosting* after = nullptr;
  /// The operation that does it, if any.
  const ClassOperation* operation = nullptr;

  /// The objects are there to be run by the head's code.
  bool survives() const { return kind == Kind::Kept || kind == Kind::Renamed || kind == Kind::TransferredIn; }
  /// Null if the code was not analysed.
  const DurableClass* oldType() const { return before ? before->type : nullptr; }
  const DurableClass* type() const { return after ? after->type : nullptr; }
};

struct ScriptDeploy {
  /// Null if the Worker is new.
  const Script* before;
  const Script* after;
  /// The account is known to have it.
  bool isLive = false;
  /// The last that was applied. Empty if none was.
  std::string appliedTag;
  /// It is the account's word, and not only the base's.
  bool isTagLive = false;
  /// The steps of the base that were applied, and those of the head that Wrangler takes for applied and
  /// sends.
  std::span<const MigrationStep> applied;
  std::span<const MigrationStep> skipped;
  std::span<const MigrationStep> sent;
  /// The classes that exist before it.
  ClassSet existing;
  std::vector<ClassFate> classes;

  bool isRenamed() const { return before && before->name() != after->name(); }
  /// The head has a list without the applied tag, so Wrangler sends all of it.
  bool hasLostTag() const { return !appliedTag.empty() && skipped.empty() && !sent.empty(); }
  /// And some of that was done before, so the API refuses it.
  bool isSentTwice() const;
};

class Deploy {
public:
  /// The arguments must outlive it. `live` may be null.
  Deploy(const Manifest& base, const Manifest& head, const ChangedFiles& changed, const AppliedTags* live);

  const Manifest& base() const { return base_; }
  const Manifest& head() const { return head_; }
  const ChangedFiles& changed() const { return changed_; }
  const std::vector<ScriptDeploy>& scripts() const { return scripts_; }

  /// A class whose objects outlive the deploy, with its code on both sides.
  struct Survivor {
    const DurableClass& before;
    const DurableClass& after;
  };
  /// Each pair once, however many environments have it.
  std::vector<Survivor> survivors() const;
  /// Those whose code, or a file that it may read, has changed.
  std::vector<Survivor> rewritten() const;

  /// On a large stack, and under `withinEffort`.
  const SchemaUpgrade& upgradeOf(const Survivor& type) const;

  /// Whether the base's class held data. False if its code was not analysed.
  bool heldData(const ClassFate& fate) const;
  /// Whether it may have held data that is not seen, because some of its code is out of view.
  bool isUnseen(const ClassFate& fate) const;
  /// The new class that takes over a lost one's binding or its code. Null if there is none.
  const ClassFate* successorOf(const ScriptDeploy& script, const ClassFate& lost) const;
  /// The literal behind these calls of the head's class that is wanted, and is on a line that the base's
  /// lacks.
  Location causeOf(const Survivor& type, const std::vector<Location>& trail,
                   const std::function<bool(Code)>& isWanted) const;

private:
  const Script* predecessorOf(const Script& script, const Worker* earlier) const;
  void findApplied(ScriptDeploy& script, const AppliedTags* live) const;
  void findFates(ScriptDeploy& script) const;
  void run(const ClassOperation& operation, ScriptDeploy& script) const;
  ClassFate::Kind fateWithoutStep(const ScriptDeploy& script, const ClassFate& fate) const;

  const Manifest& base_;
  const Manifest& head_;
  const ChangedFiles& changed_;
  std::vector<ScriptDeploy> scripts_;
  mutable std::map<std::pair<const DurableClass*, const DurableClass*>, SchemaUpgrade> upgrades_;
};

/// The base's config that this one continues: the same file, moved, or in another format. Null if it is new.
const Worker* earlierWorkerOf(const Worker& worker, const Project& base, const Project& head,
                              const ChangedFiles& changed);

} // namespace durable
