#pragma once

#include "tools/review/changes/change.h"
#include "tools/review/comments/wording.h"
#include "tools/review/forges/target.h"

namespace durable::review {

/// What all comments of one run are written from.
struct Subject {
  const Target& target;
  const Change& change;
  /// As in `Marker`.
  std::string job;
  /// What the job looks at, if that is not the whole repository.
  std::string scope;
  /// As in `PullRequest`.
  std::string filesUrl;
  bool fails = false;

  Wording wordingOf(const Revision& revision) const { return {revision, filesUrl}; }
};

} // namespace durable::review
