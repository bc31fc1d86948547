#pragma once

#include "checks/project/project.h"

#include <map>
#include <set>

namespace durable {

/// Tells a finding that is gone from one that the run could not have found.
class Coverage {
public:
  explicit Coverage(const Project& project) : project_(project) {}

  /// False for a file that is there, but that the run skips.
  bool includes(const std::string& path) const;
  /// What could not be analysed, and so may hide a finding in that file. Empty if there is nothing.
  const std::string& obstacleTo(const std::string& path);

private:
  void findObstacles();
  std::string search(const std::string& path) const;

  const Project& project_;
  /// The files and folders that could not be analysed whole.
  std::set<std::string> obstacles_;
  /// The scripts that are reached through an obstacle, or by a class that also uses one, with the obstacle.
  std::map<std::string, std::string> behind_;
  std::map<std::string, std::string> answers_;
};

} // namespace durable
