#pragma once

#include "checks/run/analysis.h"

namespace durable::review {

/// One commit, checked.
class Revision {
public:
  /// The analysis must outlive it.
  Revision(std::string root, std::string commit, const Analysis& analysis);

  const std::string& commit() const { return commit_; }
  const Analysis& analysis() const { return analysis_; }
  const Project& project() const { return analysis_.project(); }
  const Report& report() const { return report_; }
  Report& report() { return report_; }

  /// The file's path in the repository.
  std::string pathOf(std::string_view absolute) const;
  std::string pathOf(Location at) const { return pathOf(at.file->path()); }

private:
  std::string root_;
  std::string commit_;
  const Analysis& analysis_;
  Report report_;
};

/// A commit's id as people read it.
std::string abbreviated(std::string_view commit);

} // namespace durable::review
