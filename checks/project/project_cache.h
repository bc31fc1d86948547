#pragma once

#include "checks/project/class_lookups.h"
#include "checks/project/clues.h"

#include <atomic>

namespace durable {

/// Thrown when a run is called off. What was finished stays in the cache.
class Cancelled : public std::exception {};

/// The work that one run over a project leaves for the next: the inventory, clues, parsed files, traced
/// classes and their findings. Its owner reports changes, while no `Project` is using it; it does not look
/// for them itself.
class ProjectCache {
public:
  enum Lifetime : uint8_t { OneRun, ManyRuns };
  /// One for a single run may have a `store`, which holds the work of other processes.
  explicit ProjectCache(llvm::vfs::FileSystem& fileSystem, Lifetime lifetime = ManyRuns,
                        std::shared_ptr<cache::Store> store = nullptr);
  ~ProjectCache();

  /// The file may have other contents now, or have come or gone. `parsed` saves parsing it again. Returns
  /// false if the file is known to be the same.
  bool fileChanged(const std::string& path, std::shared_ptr<const ir::Module> parsed = nullptr);
  /// Before the first run, takes over the scripts that another project has parsed, where they have the same
  /// text.
  void shareScriptsOf(const Project& other);
  /// Files or folders may have come or gone.
  void layoutChanged();
  /// A run stops soon after the flag is set.
  void cancelWhen(const std::atomic<bool>& flag) { cancelled_ = &flag; }

  // For `Project`, in the order of a run.
  const Inventory& inventory(const ProjectOptions& options);
  /// Null for a file that cannot be read.
  std::vector<std::shared_ptr<const config::WranglerConfig>> configs(const std::vector<std::string>& paths,
                                                                     unsigned threads);
  /// Drops the traced classes if these change what a name means.
  void configure(BindingNames bindings, std::vector<Resolver::Bundling> bundlings,
                 const std::vector<std::string>& packagesToRead);
  /// One for each script of the inventory.
  const std::vector<Clues>& clues(unsigned threads);
  ClassLookups& lookups() { return lookups_; }
  /// `durable::inParallel`, but throws `Cancelled` instead of finishing once the run is called off.
  void inParallel(size_t count, unsigned threads, const std::function<void(size_t)>& work) const;

  Lifetime lifetime() const { return lifetime_; }
  cache::Store* store() const { return store_.get(); }
  Files& files() { return files_; }
  Resolver& resolver() { return resolver_; }
  const BindingNames& bindings() const { return bindings_; }

private:
  Lifetime lifetime_;
  std::shared_ptr<cache::Store> store_;
  Files files_;
  Resolver resolver_{files_};
  BindingNames bindings_;
  std::vector<std::string> roots_;
  std::vector<std::string> named_;
  Inventory inventory_;
  bool isInventoryCurrent_ = false;
  /// One with no path is yet to be searched for.
  std::vector<Clues> clues_;
  OnceMap<std::shared_ptr<const config::WranglerConfig>> configs_;
  ClassLookups lookups_;
  const std::atomic<bool>* cancelled_ = nullptr;
};

} // namespace durable
