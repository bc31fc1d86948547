#pragma once

#include "checks/project/project.h"
#include "checks/report/finding.h"

namespace durable {

/// What stays the same about a finding when its lines move or are reformatted. Baselines store it, so a
/// change to how it is made needs a new version of their format.
struct Identity {
  std::string path;
  std::string rule;
  /// The classes and named functions that it is in: "Room.start".
  std::string scope;
  /// The first words of its code.
  std::string code;

  auto operator<=>(const Identity&) const = default;
};

/// `Identity::code` ends with the word that brings it to this length.
constexpr size_t identityCodeLength = 40;

/// Whether the module has a class or function whose findings would have this scope.
bool hasScope(const ir::Module& module, std::string_view scope);

/// Its path is relative to `folder`.
Identity identityOf(const Project& project, const Finding& finding, std::string_view folder);

/// Hashes the identity of each of the sorted findings. Those that share one are numbered.
void assignFingerprints(const Project& project, std::vector<Finding>& findings);

} // namespace durable
