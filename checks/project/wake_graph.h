#pragma once

#include "checks/facts/alarms.h"
#include "checks/project/project.h"

namespace durable {

/// What wakes what, across all classes of a project. Build and use it on one thread.
struct WakeGraph {
  struct Node {
    const DurableClass* type;
    /// Null for the node of a timer, and for a method or a class that is out of view.
    const EntryPoint* entry;
    std::string label;
    Location at;
    /// What it does that feeds a loop, such as "appends `stream/woken`".
    std::vector<std::string> remarks;
  };

  struct Edge {
    enum class Kind : uint8_t {
      Alarm,
      Timer,
      /// A call to another object.
      Call,
      /// A wake from hibernation runs start-up first.
      StartUp,
    };

    Kind kind;
    size_t from;
    size_t to;
    /// From the entry point of `from`. For `StartUp` it is empty.
    Occurrence via;
    Location at;
    /// For an alarm or a timer.
    std::string period;
    std::optional<double> periodMs;
    /// The conditions on the way, as they are written.
    std::vector<std::string> guards;
    /// None of them can end a chain.
    bool isBlind = false;
    /// The rules whose loop this edge is part of. Empty if it decays.
    std::set<std::string_view> loops;
  };

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  /// Loops through more than one class. Each starts at a node of its first class, and lists edges.
  std::vector<std::vector<size_t>> cycles;

  /// The nodes at either end of these edges.
  std::set<size_t> nodesOf(const std::vector<size_t>& someEdges) const;
};

/// The arms that `flat-retry` reports in a class.
using RetryFinder = std::function<std::vector<Occurrence>(const DurableClass&)>;

/// The time is the one by which `startup-alarm` judges.
WakeGraph wakeGraphOf(const Project& project, const RetryFinder& retries, double startUpHibernationMs);
/// Only the edges that lie between objects and those that arm, with `cycles`. Cheaper, and enough for rules.
WakeGraph wakeCyclesOf(const Project& project);

} // namespace durable
