#pragma once

#include "parsers/config/wrangler.h"

#include <map>
#include <span>

/// What a config's `migrations` or `exports` do to a Worker's classes.
namespace durable {

struct ClassOperation {
  /// In the order in which one step applies them.
  enum class Kind : uint8_t { Delete, Rename, Create, TransferIn, TransferOut };

  Kind kind;
  /// The class as this Worker calls it afterwards, or last did.
  std::string name;
  /// What a class that is renamed or transferred in was called, and the other Worker of a transfer.
  std::string from;
  std::string otherWorker;
  config::Backend backend = config::Backend::Unknown;
  Location at;

  bool isSameAs(const ClassOperation& other) const;
};

struct MigrationStep {
  std::string tag;
  /// The tag, or the step if it has none.
  Location at;
  const config::Value* value;
  std::vector<ClassOperation> operations;

  bool doesSameAs(const MigrationStep& other) const;
};

/// The classes that exist, by name.
using ClassSet = std::map<std::string, config::Backend, std::less<>>;
void applyTo(ClassSet& classes, const ClassOperation& operation);
ClassSet classesAfter(std::span<const MigrationStep> steps);

/// Something for which Wrangler or the API refuses a deploy.
struct MigrationFault {
  enum class Kind : uint8_t {
    NoTag,
    LastTagRepeated,
    CreatedTwice,
    NothingToRename,
    NothingToDelete,
    BoundButGone,
    BoundButNeverCreated,
    BesideExports,
  };

  Kind kind;
  /// The class, or the tag.
  std::string name;
  Location at;
  /// The earlier step or operation that it is at odds with, if any.
  Location other;
};

/// Those in force in one environment.
struct Migrations {
  Migrations(const config::WranglerConfig& config, const config::Environment& environment);

  /// False if a tool makes them up, or only running the config would tell them.
  bool areKnown;
  std::vector<MigrationStep> steps;
  /// What `exports` says, which is compared with what exists on every deploy.
  std::vector<ClassOperation> exported;
  std::vector<MigrationFault> faults;

  bool isEmpty() const { return steps.empty() && exported.empty(); }
  /// Its first tag is numbered above 1, so older steps may have been removed.
  bool isPruned() const;
  /// It is pruned, has a step that does nothing, or deletes a class that it never had, so the Worker may have
  /// classes that the list does not tell.
  bool hasGaps() const;
  /// The position after the first step with this tag, from which Wrangler sends the rest.
  std::optional<size_t> positionAfter(std::string_view tag) const;
};

} // namespace durable
