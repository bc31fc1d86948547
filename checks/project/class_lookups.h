#pragma once

#include "checks/files/cache/inputs.h"
#include "checks/project/project.h"
#include "checks/trace/tracer.h"

namespace durable {

/// What a later layer made of one class or one Worker. It holds for as long as they and the files it read do.
struct Verdict {
  std::any content;
  /// Besides the class's own files, rules read those of its callers.
  FilesRead read;
};

struct WorkerVerdict {
  /// The configs and classes that it was made from. Holding them keeps their addresses from being used again.
  std::vector<std::shared_ptr<const void>> subjects;
  std::vector<std::tuple<Hosting::Status, const DurableClass*, const Framework*, Location>> hostings;
  std::optional<Verdict> verdict;
};

/// What one export or one `class` turned out to be. It holds for as long as the files it read do.
struct ClassLookup {
  /// Names it among the lookups of a project.
  std::string key;
  std::string name;
  /// Owns `type`, until `traced` takes it over.
  std::unique_ptr<Tracer> tracer;
  /// Null if it is not a class that could be a Durable Object.
  const ClassValue* type = nullptr;
  /// The module certainly has no such export.
  bool isMissing = false;
  FilesRead readToFind;

  std::shared_ptr<DurableClass> traced;
  FilesRead readToTrace;
  /// The hostings of the last run. Holding the config keeps the address from being used again.
  std::vector<std::pair<std::shared_ptr<const config::WranglerConfig>, const config::HostedClass*>>
      deployments;
  std::optional<Verdict> verdict;

  /// For `SavedAnswers`.
  struct Saved {
    /// Those of finding and tracing the class, and after that those of the answers about it.
    cache::Inputs inputs;
    /// Of the inputs of its trace. Without it, no answer is saved or recalled.
    std::optional<cache::Digest> traceDigest;
    /// The scripts that a trace would have parsed, if none was needed.
    std::vector<const SourceFile*> parsed;
    bool wasRecalled = false;
  } saved;

  /// Sets `traced`, unless it is set. `answers` may be null.
  void trace(SavedAnswers* answers);
  /// Gives the traced class this run's hostings, and drops what followed from different ones.
  void deploy(const std::vector<Hosting*>& hostings);
};

/// The lookups of one run, kept for the next.
class ClassLookups {
public:
  /// With `notesInputs`, the lookups note what they ask, for `SavedAnswers`.
  void startRun(bool notesInputs);
  /// Calls `resolve` if the key is new. Several threads may call this, each with keys of its own.
  ClassLookup& get(const std::string& key, const std::function<void(ClassLookup&)>& resolve);
  void forEachUsed(const std::function<void(const ClassLookup&)>& visit) const;
  /// Traces it, unless that is done, and lets `of` find it. Several threads may call this too.
  void trace(ClassLookup& lookup, SavedAnswers* answers);
  /// Gives back the memory of its trace. `afresh` sets its `tracer` and its `type` as they were at first.
  void untrace(ClassLookup& lookup, const std::function<void(ClassLookup&)>& afresh);
  /// The lookup that holds a class of this run.
  ClassLookup& of(const DurableClass& type);
  /// Empty if the Worker, a class that it hosts or a class in its folder is not as it was.
  std::optional<Verdict>& verdictOn(const Worker& worker, const Project& project);

  /// Drops those that this run has not asked for.
  void dropUnused();
  void dropReadersOf(const SourceFile& file);
  void dropVerdicts();
  void dropWorkerVerdicts() { workers_.clear(); }
  void dropAll();

private:
  struct Entry {
    ClassLookup lookup;
    bool isUsed = false;
  };
  bool notesInputs_ = false;
  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  std::unordered_map<const DurableClass*, ClassLookup*> byClass_;
  /// By the path of the config.
  std::unordered_map<std::string, WorkerVerdict> workers_;
};

} // namespace durable
