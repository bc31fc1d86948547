#pragma once

#include "checks/project/clues.h"
#include "checks/files/importers.h"
#include "checks/project/project.h"

namespace durable {

/// Scripts that were edited or added, while the rest of a project stayed as it was.
struct ScriptChange {
  std::set<std::string> paths;
  /// All their text, before and after.
  std::string text;
};

/// The part of a project that a change to some scripts can affect. It is found by byte searches, so that the
/// rest need not be parsed.
class Focus {
public:
  Focus(const Project& project, const ScriptChange& change, const std::vector<Clues>& clues);

  /// Whether to look for classes in the script.
  bool searches(const std::string& path) const { return classFiles_.contains(path); }
  /// Whether to find and trace the class.
  bool traces(const Hosting& hosting) const { return hostings_.contains(&hosting); }
  /// Adds the classes that these call, since a loop of wakes may pass through them. False if none is new.
  bool addCallees(const std::vector<std::shared_ptr<DurableClass>>& classes);

  bool bearsOn(const Worker& worker) const { return workers_.contains(&worker); }
  /// False for a class that is traced only because another calls it.
  bool bearsOn(const DurableClass& type) const;
  /// Whether every class that uses the file is judged, so that all the findings in it are known.
  bool knowsAllAbout(const std::string& path) const;

private:
  void findClassFiles(const std::vector<Clues>& clues);
  void findHostings(const Worker& worker);
  bool mayBeCalledByChange(const Worker& caller, const Hosting& hosting) const;
  bool mayChangeExport(const std::string& path, std::string_view name, std::set<std::string>& seen) const;

  const Project& project_;
  const ScriptChange& change_;
  mutable Importers importers_;
  /// The scripts that depend on a changed one and may define a Durable Object.
  std::set<std::string> classFiles_;
  std::set<std::string_view> classNames_;
  /// The Workers whose folder holds a changed script.
  std::vector<const Worker*> changedWorkers_;
  std::set<const Worker*> workers_;
  /// True for those that the change affects, and false for their callees.
  std::map<const Hosting*, bool> hostings_;
};

} // namespace durable
