#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace durable::git {

/// A line of the index, or of a commit's tree.
struct TreeEntry {
  /// In octal, as git prints it.
  std::string mode;
  std::string objectId;
  /// Relative to the repository's root.
  std::string path;
  /// The file on disk is the same, and much quicker to read than the blob.
  bool isOnDisk = false;

  bool isLink() const { return mode == "120000"; }
  bool isSubmodule() const { return mode == "160000"; }
};

/// Unlike `split`, it keeps the spaces that a file's name may begin or end with.
std::vector<std::string> recordsIn(std::string_view output, char terminator = '\0');
/// Splits "A B C<tab>PATH".
std::pair<std::vector<std::string_view>, std::string_view> fieldsAndPath(std::string_view record);
/// Reads what `git ls-tree -z` prints.
std::vector<TreeEntry> entriesIn(std::string_view listing);

/// The option that turns git to the submodule in a folder, whatever the variables of a hook say.
std::string submoduleOption(const std::string& folder);
/// The files of a commit of the submodule in a folder. Nothing unless it is checked out and has that commit.
std::optional<std::vector<TreeEntry>> submoduleEntries(const std::string& folder, const std::string& commit);

} // namespace durable::git
