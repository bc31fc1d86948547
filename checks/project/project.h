#pragma once

#include "checks/facts/durable_class.h"
#include "checks/files/inventory.h"
#include "checks/files/resolver.h"
#include "checks/facts/hosting.h"

namespace durable {

struct BindingNames;
class Focus;
class ProjectCache;

struct ProjectOptions {
  /// The folders to search.
  std::vector<std::string> roots;
  /// What the user asked about.
  std::vector<std::string> paths;
  /// Read this Wrangler config and no other.
  std::string config;
  /// Judge this environment and no other.
  std::string environment;
  IgnoreRules excluded;
  /// 0 means one per core.
  unsigned threads = 0;
  /// Must outlive the project, and serves one project at a time.
  ProjectCache* cache = nullptr;
};

/// Everything that was discovered and traced. Nothing in it changes once it is built.
class Project {
public:
  Project(llvm::vfs::FileSystem& fileSystem, ProjectOptions options);
  ~Project();
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;

  const ProjectOptions& options() const { return options_; }
  const std::deque<Worker>& workers() const { return workers_; }
  /// By path and line.
  const std::vector<std::shared_ptr<DurableClass>>& classes() const { return classes_; }
  /// Files and folders that could not be read or searched.
  const std::vector<Files::Contents>& unreadable() const { return unreadable_; }
  /// The scripts that discovery and tracing parsed.
  const std::vector<const ir::Module*>& parsedModules() const { return parsedModules_; }
  const std::vector<std::string>& scripts() const { return inventory_.scripts; }
  const std::vector<std::string>& scriptsWithSuppressions() const { return scriptsWithSuppressions_; }
  /// Those that may make ids or stubs, or route requests to objects.
  const std::vector<std::string>& scriptsThatNameObjects() const { return scriptsThatNameObjects_; }
  /// The names of the environments in all configs, judged or not.
  const std::set<std::string>& environmentNames() const { return environmentNames_; }

  /// Whether the user named this very file.
  bool isNamed(std::string_view path) const;
  /// Whether it is, or lies below, something that the user named.
  bool isAskedAbout(std::string_view path) const;
  /// The root that holds the path.
  std::string_view rootOf(std::string_view path) const;

  /// Null unless the run is limited to what a change can affect.
  const Focus* focus() const;
  bool isInFocus(const Worker& worker) const;
  bool isInFocus(const DurableClass& type) const;

  ProjectCache& cache() const { return cache_; }
  Files& files() const;
  Resolver& resolver() const;
  const BindingNames& bindings() const;

private:
  void readConfigs();

  ProjectOptions options_;
  std::unique_ptr<ProjectCache> ownCache_;
  ProjectCache& cache_;
  const Inventory& inventory_;
  std::vector<Files::Contents> unreadable_;
  std::deque<Worker> workers_;
  std::set<std::string> environmentNames_;
  std::vector<std::string> scriptsWithSuppressions_;
  std::vector<std::string> scriptsThatNameObjects_;
  std::vector<const ir::Module*> parsedModules_;
  std::vector<std::shared_ptr<DurableClass>> classes_;
};

} // namespace durable
