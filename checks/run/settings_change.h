#pragma once

#include "checks/project/deploys/changed_files.h"
#include "checks/run/analysis.h"
#include "checks/run/loosening.h"

namespace durable {

struct LoosenedSetting : Loosening {
  /// Of the settings file or the `.gitignore`, which the change may have deleted.
  std::string path;
  /// With the severity that they would have had.
  std::vector<const Finding*> hides;
};

/// What a change to the settings hides, found by checking the head's code under the earlier settings.
class SettingsChange {
public:
  /// The arguments must outlive it. `failOn` is the level that overrides the settings, if any. Throws
  /// `UsageError` if the earlier settings are wrong.
  SettingsChange(const Analysis& head, const Report& after, llvm::vfs::FileSystem& headFiles,
                 llvm::vfs::FileSystem& earlierFiles, const ChangedFiles& changed,
                 const std::optional<FailOn>& failOn);
  ~SettingsChange();

  /// Those that hide something come first.
  const std::vector<LoosenedSetting>& loosened() const { return loosened_; }
  /// The findings that are gone, milder or no longer failing.
  const std::vector<Finding>& silenced() const { return silenced_; }

private:
  void listLoosenings(const Analysis& head, const std::vector<std::string>& edited);
  void blame(const Analysis& head, const Finding& finding, const Finding* now);

  std::shared_ptr<llvm::vfs::FileSystem> files_;
  std::unique_ptr<ProjectCache> cache_;
  std::unique_ptr<Analysis> strict_;
  std::vector<Finding> silenced_;
  std::vector<LoosenedSetting> loosened_;
};

/// Whether it is a file whose text decides what is checked, and how.
bool isSettingsFile(std::string_view path);

} // namespace durable
