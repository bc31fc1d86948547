#pragma once

#include "checks/files/files.h"

namespace durable {

/// What a byte search of one script shows. It decides which files are worth parsing.
struct Clues {
  std::string path;
  std::string error;
  /// It has a class, and mentions a known base class or the object's state.
  bool mayDefineObject = false;
  /// It may leave work to a plain Worker's `waitUntil`, or serve a session.
  bool mayOutlastAnswer = false;
  bool hasSuppressions = false;
  bool mayNameObjects = false;
  bool mentionsDeployTool = false;
  /// The names of its classes.
  std::vector<std::string> declared;
  /// The names in its `extends` clauses, and those that they are imported under.
  std::vector<std::string> extended;
  /// The names that follow `new`.
  std::vector<std::string> instantiated;
};

/// A `store` saves searching a text that was searched before.
Clues searchForClues(const Files& files, const std::string& path, cache::Store* store = nullptr);

/// Whether the script may hand each name in a URL to its own object.
bool routesByUrl(std::string_view text);

} // namespace durable
