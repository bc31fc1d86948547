#pragma once

#include "checks/facts/durable_class.h"
#include "checks/facts/hosting.h"
#include "checks/files/inventory.h"
#include "checks/files/resolver.h"
#include "checks/project/binding_index.h"

namespace durable {

struct BindingNames;
class Project;
class ProjectCache;
class SavedAnswers;

struct ParsedScript {
  const SourceFile* file;
  /// Its module, if that has problems.
  const ir::Module* faulty;
};

struct ProjectOptions {
  /// The folders to search.
  std::vector<std::string> roots;
  /// What the user asked about.
  std::vector<std::string> paths;
  /// Read this Wrangler config and no other.
  std::string config;
  /// Judge this environment and no other.
  std::string environment;
  Exclusions excluded;
  /// The settings' `read-packages` and `remote-packages`.
  std::vector<std::string> packagesToRead;
  std::vector<std::string> remotePackages;
  /// 0 means one per core.
  unsigned threads = 0;
  /// It holds the files, must outlive the project, and serves one project at a time.
  ProjectCache* cache = nullptr;
  /// If set, it is given the handlers of each plain Worker as soon as they are traced, while the project has
  /// no classes yet. Their trace is then let go, and is made again if anything else asks for it.
  std::function<void(const Project&, const DurableClass&)> useHandlers;
};

/// Everything that was discovered and traced. Nothing in it changes once it is built.
class Project {
public:
  explicit Project(ProjectOptions options);
  ~Project();
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;

  const ProjectOptions& options() const { return options_; }
  const Inventory& inventory() const { return inventory_; }
  const std::deque<Worker>& workers() const { return workers_; }
  const BindingIndex& bindingIndex() const { return bindingIndex_; }
  /// A config that Wrangler does not read, because it finds another in the same folder first.
  struct IgnoredConfig {
    std::string path;
    std::string preferred;
  };
  const std::vector<IgnoredConfig>& ignoredConfigs() const { return ignoredConfigs_; }
  /// By path and line.
  const std::vector<std::shared_ptr<DurableClass>>& classes() const;
  /// The handlers of plain Workers, one for each script that may leave work pending or serve a session.
  const std::vector<std::shared_ptr<DurableClass>>& handlers() const;
  /// Files and folders that could not be read or searched.
  const std::vector<Files::Contents>& unreadable() const { return unreadable_; }
  /// The scripts that discovery and tracing parsed, or would have with nothing cached.
  const std::vector<ParsedScript>& parsedScripts() const { return parsedScripts_; }
  const std::vector<std::string>& scripts() const { return inventory_.scripts; }
  /// Judged or not.
  const std::vector<std::string>& wranglerConfigs() const { return inventory_.wranglerConfigs; }
  const std::vector<std::string>& scriptsWithSuppressions() const { return scriptsWithSuppressions_; }
  /// Those that may make ids or stubs, or route requests to objects.
  const std::vector<std::string>& scriptsThatNameObjects() const { return scriptsThatNameObjects_; }
  /// The names of the environments in all configs, judged or not.
  const std::set<std::string>& environmentNames() const { return environmentNames_; }

  /// Whether the user named this very file.
  bool isNamed(std::string_view path) const;
  /// Whether it is, or lies below, something that the user named or that a link in there leads to.
  bool isAskedAbout(std::string_view path) const;
  /// The root that holds the path.
  std::string_view rootOf(std::string_view path) const;

  /// False for a script that belongs to none of the Workers that a named config or environment leaves.
  bool isInScope(const std::string& script) const { return !scope_ || scope_->contains(script); }

  ProjectCache& cache() const { return cache_; }
  /// Null unless the cache has a store.
  SavedAnswers* savedAnswers() const { return savedAnswers_.get(); }
  Files& files() const;
  Resolver& resolver() const;
  const BindingNames& bindings() const;

private:
  using Configs = std::vector<std::shared_ptr<const config::WranglerConfig>>;

  void readConfigs();
  void dropUnreadConfigs(Configs& configs);

  ProjectOptions options_;
  ProjectCache& cache_;
  const Inventory& inventory_;
  std::vector<Files::Contents> unreadable_;
  std::vector<std::string> askedAbout_;
  std::deque<Worker> workers_;
  BindingIndex bindingIndex_;
  std::vector<IgnoredConfig> ignoredConfigs_;
  std::optional<std::set<std::string>> scope_;
  std::set<std::string> environmentNames_;
  std::vector<std::string> scriptsWithSuppressions_;
  std::vector<std::string> scriptsThatNameObjects_;
  std::unique_ptr<SavedAnswers> savedAnswers_;
  std::vector<ParsedScript> parsedScripts_;
  std::vector<std::shared_ptr<DurableClass>> classes_;
  std::vector<std::shared_ptr<DurableClass>> handlers_;
};

} // namespace durable
