#include "checks/project/wake_graph.h"

#include "checks/facts/backoff.h"
#include "checks/facts/endless_chains.h"
#include "checks/facts/paths.h"
#include "checks/facts/start_up_arms.h"
#include "checks/facts/timers.h"
#include "checks/facts/wake_appends.h"
#include "checks/platform/prices.h"
#include "checks/project/bindings.h"
#include "checks/project/saved_answers.h"
#include "parsers/text.h"

namespace durable {
namespace {

using Edge = WakeGraph::Edge;

/// The condition on one line, shortened, with its polarity.
std::string describeGuard(const Guard& guard) {
  constexpr size_t longest = 60;
  if (guard.testsFailure() || guard.condition.isUnset())
    return guard.isCatch() ? "after a failure" : "";
  std::string text;
  for (const std::string_view line : split(guard.at.text(), '\n'))
    text += concat(text.empty() ? "" : " ", line);
  if (text.size() > longest)
    text = text.substr(0, text.find_last_of(" .(", longest)) + "...";
  if (guard.branch->is(Effect::Loop))
    return guard.holds ? text : "";
  // `if (!ready) return` reads better as "if ready" than as a double negative.
  if (text.starts_with('(') && text.ends_with(')') && !contains(text, "&&") && !contains(text, "||"))
    text = text.substr(1, text.size() - 2);
  const bool isNegated = text.starts_with('!') && !contains(text, " ");
  return concat(guard.holds != isNegated ? "if " : "unless ", text.substr(isNegated ? 1 : 0));
}

/// A router's test of the URL, when the call that reaches it spells the route out.
bool matchesRoute(const Guard& guard, std::string_view call) {
  return guard.condition.origins.has(Source::Input) &&
         !guard.anyTest([&](const Comparison& test, bool holds) {
           return test.right.string().empty() || holds != contains(call, test.right.string());
         });
}

/// The binding, the method and the text of a call to an object.
using ObjectCall = std::tuple<std::string, std::string, std::string>;

std::vector<ObjectCall> objectCallsOf(const DurableClass& type) {
  std::vector<ObjectCall> calls;
  for (const Step* step : type.steps(Effect::Remote))
    if (step->has(Trait::ToObject))
      calls.emplace_back(step->target, step->name, step->name == "fetch" ? step->at.text() : "");
  return calls;
}

class Builder {
public:
  explicit Builder(const Project& project) : project_(project) {}

  /// Notes which entry points other objects call, and with what text, before any edge is added. Returns the
  /// classes that call others.
  std::set<const DurableClass*> findCalls() {
    std::set<const DurableClass*> callers;
    for (const auto& type : project_.classes())
      for (const auto& [binding, method, text] : savedAnswer<std::vector<ObjectCall>>(
               project_, *type, "calls to objects", [&] { return objectCallsOf(*type); }))
        if (const DurableClass* other = classBehind(project_, *type, binding)) {
          incomingCalls_.emplace(other, method);
          if (method == "fetch")
            incomingRequests_[other].push_back(text);
          if (other != type.get())
            callers.insert(type.get());
        }
    return callers;
  }

  /// Leaves out those that cannot be on a cycle, because no blind call leads on from them or back to them.
  std::set<const DurableClass*> circling(std::set<const DurableClass*> callers) {
    std::set<std::pair<const DurableClass*, const DurableClass*>> calls;
    for (const auto& type : project_.classes())
      if (callers.size() > 1 && callers.contains(type.get()))
        for (const std::string& binding : savedAnswer<std::vector<std::string>>(
                 project_, *type, cache::bytesOf("blind calls", incomingRequests_[type.get()]),
                 [&] { return bindingsCalledBlindly(*type); }))
          if (const DurableClass* other = classBehind(project_, *type, binding); other != type.get())
            calls.emplace(type.get(), other);
    for (size_t count = 0; count != calls.size();) {
      count = calls.size();
      std::set<const DurableClass*> called;
      callers.clear();
      for (const auto& [from, to] : calls) {
        callers.insert(from);
        called.insert(to);
      }
      std::erase_if(
          calls, [&](const auto& it) { return !called.contains(it.first) || !callers.contains(it.second); });
    }
    return calls.empty() ? std::set<const DurableClass*>() : callers;
  }

  void addEdgesOf(const DurableClass& type, bool withTimers) {
    const Effects effects = withTimers
                                ? Effects{Effect::Arm, Effect::Remote, Effect::Interval, Effect::Timeout}
                                : Effects{Effect::Arm, Effect::Remote};
    const auto isEdge = [](const Step& step) {
      return step.is(Effect::Remote) ? step.has(Trait::ToObject)
                                     : !step.is(Effect::Timeout) || !renewalOf(step).empty();
    };
    for (const Effect effect : {Effect::Arm, Effect::Remote, Effect::Interval, Effect::Timeout})
      for (const Step* step : effects.has(effect) ? type.steps(effect) : std::vector<const Step*>()) {
        if (!isEdge(*step))
          continue;
        // The path with no condition that can end a chain is the one that matters, if there is one.
        std::vector<Occurrence> ways =
            type.occurrences(*step, [&](const Step& it) { return isBlind(type, it); });
        std::set<const EntryPoint*> reached;
        for (const Occurrence& way : ways)
          reached.insert(way.entry);
        for (Occurrence& other :
             withTimers ? type.occurrences(*step, notHandedOn) : std::vector<Occurrence>())
          if (reached.insert(other.entry).second)
            ways.push_back(std::move(other));
        for (const Occurrence& way : ways)
          if (!way.entry->alsoCalledInside || way.entry->role != Role::Rpc || !withTimers ||
              isCalledFromOutside(type, *way.entry))
            addEdge(type, way);
      }
  }

  /// An alarm or a call finds the object hibernating, so its start-up runs.
  void addStartUpEdges() {
    std::set<size_t> woken;
    std::set<size_t> active;
    for (const Edge& edge : graph.edges) {
      active.insert(edge.from);
      if (edge.kind != Edge::Kind::Timer && graph.nodes[edge.to].entry)
        woken.insert(edge.to);
    }
    for (const size_t from : woken) {
      const DurableClass& type = *graph.nodes[from].type;
      if (const auto startUp = positions_.find({&type, &type.startUp(), ""});
          startUp != positions_.end() && active.contains(startUp->second)) {
        startUpEdges_[{from, startUp->second}] = graph.edges.size();
        graph.edges.push_back({.kind = Edge::Kind::StartUp,
                               .from = from,
                               .to = startUp->second,
                               .at = type.location(),
                               .isBlind = true});
      }
    }
  }

  void findCycles() {
    outgoing_.assign(graph.nodes.size(), {});
    for (size_t i = 0; i < graph.edges.size(); ++i)
      if (graph.edges[i].isBlind && graph.edges[i].kind != Edge::Kind::Timer)
        outgoing_[graph.edges[i].from].push_back(i);
    std::set<std::set<const DurableClass*>> seen;
    for (size_t i = 0; i < graph.edges.size(); ++i) {
      const Edge& edge = graph.edges[i];
      if (edge.kind != Edge::Kind::Call || !edge.isBlind ||
          graph.nodes[edge.from].type == graph.nodes[edge.to].type)
        continue;
      std::vector<size_t> cycle = cycleThrough(i);
      std::set<const DurableClass*> classes;
      for (const size_t part : cycle)
        classes.insert(graph.nodes[graph.edges[part].from].type);
      if (cycle.empty() || !seen.insert(classes).second)
        continue;
      const DurableClass* first = *std::ranges::min_element(
          classes, [](const auto* a, const auto* b) { return a->location() < b->location(); });
      const auto callBack = std::ranges::find_if(cycle, [&](size_t part) {
        return graph.edges[part].kind == Edge::Kind::Call && graph.nodes[graph.edges[part].to].type == first;
      });
      std::rotate(cycle.begin(), callBack + 1, cycle.end());
      for (const size_t part : cycle)
        graph.edges[part].loops.insert("wake-cycle");
      graph.cycles.push_back(std::move(cycle));
    }
  }

  /// Marks the loops inside one class.
  void markLoopsOf(const DurableClass& type, const RetryFinder& retries, double startUpHibernationMs) {
    for (const EndlessChain& chain : endlessChains(type))
      mark(chain.reArm.entry, chain.reArm.step(), "endless-alarm");
    for (const Occurrence& retry : retries(type))
      mark(retry.entry, retry.step(), "flat-retry");
    for (const BackoffReset& reset : backoffResets(type)) {
      constexpr std::array when{"on every wake", "before each attempt", "after one clean pass",
                                "on every deploy"};
      remark(type, *reset.reset.entry,
             concat("resets ", reset.counter->describe(), " ", when[static_cast<size_t>(reset.cause)]));
      mark(reset.reArm.entry, reset.reArm.step(),
           reset.cause == BackoffReset::Cause::NewVersion ? "deploy-resets-backoff" : "eager-backoff-reset");
    }
    for (const WakeAppend& append : wakeAppends(type)) {
      remark(type, *append.write.entry,
             concat("appends ", append.event.empty() ? "a record" : append.event, " every time"));
      if (!append.arm.empty())
        mark(append.write.entry, *append.arm.back(), "unconditional-wake-append");
    }
    for (const StartUpArm& startUp : startUpArms(type, startUpHibernationMs))
      mark(startUp.arm.entry, startUp.arm.step(), "startup-alarm");
    for (const Step* interval : type.steps(Effect::Interval))
      if (const TimerFate fate = fateOf(type, *interval); fate.leaks())
        mark(nullptr, *interval, "uncleared-interval");
  }

  WakeGraph graph;

private:
  bool endsChain(const DurableClass& type, const Guard& guard) const {
    const auto calls = incomingRequests_.find(&type);
    const bool isRoute =
        calls != incomingRequests_.end() &&
        std::ranges::any_of(calls->second, [&](std::string_view call) { return matchesRoute(guard, call); });
    return !isRoute && mayEndChain(type, guard);
  }

  bool isBlind(const DurableClass& type, const Step& step) const {
    return step.startsNow() && !step.findGuard([&](const Guard& guard) { return endsChain(type, guard); });
  }

  std::vector<std::string> bindingsCalledBlindly(const DurableClass& type) const {
    const auto isOpen = [&](const Step& it) { return isBlind(type, it); };
    std::vector<std::string> bindings;
    for (const Step* step : type.steps(Effect::Remote))
      if (step->has(Trait::ToObject) && std::ranges::count(bindings, step->target) == 0 && isOpen(*step) &&
          !type.occurrences(*step, isOpen).empty())
        bindings.emplace_back(step->target);
    return bindings;
  }

  bool isCalledFromOutside(const DurableClass& type, const EntryPoint& entry) const {
    return incomingCalls_.contains({&type, std::string(entry.name)});
  }

  size_t nodeFor(const DurableClass* type, const EntryPoint* entry, const std::string& label, Location at) {
    const auto [position, isNew] =
        positions_.try_emplace({type, entry, entry ? "" : label}, graph.nodes.size());
    if (isNew)
      graph.nodes.push_back({type, entry, label, at});
    return position->second;
  }

  size_t nodeFor(const DurableClass& type, const EntryPoint& entry) {
    const std::string name(entry.name.empty() ? "callback" : entry.name);
    if (entry.role != Role::Handler)
      return nodeFor(&type, &entry, name, entry.at);
    // One closure may be traced several times, and is one node.
    if (!firstHandlers_.contains({&type, entry.at}))
      for (const EntryPoint& it : type.entries())
        if (it.role == Role::Handler)
          firstHandlers_.try_emplace({&type, it.at}, &it);
    const EntryPoint& first = *firstHandlers_.at({&type, entry.at});
    return nodeFor(&type, &first, concat(name, " at line ", std::to_string(entry.at.begin().line)), entry.at);
  }

  std::vector<size_t> targetsOf(const DurableClass& type, const Step& step) {
    std::vector<size_t> targets;
    if (step.is(Effect::Arm)) {
      for (const EntryPoint* handler : type.wokenBy(step))
        targets.push_back(nodeFor(type, *handler));
      if (targets.empty())
        targets.push_back(nodeFor(
            &type, nullptr, concat(step.name.empty() ? "alarm" : step.name, " (not analysed)"), step.at));
    } else if (step.is(Effect::Remote)) {
      const DurableClass* other = classBehind(project_, type, step.target);
      const EntryPoint* entry = other ? other->entry(step.name) : nullptr;
      if (other && !entry && step.name == "fetch")
        entry = other->entry("onRequest");
      targets.push_back(
          entry ? nodeFor(*other, *entry)
                : nodeFor(other, nullptr,
                          other ? std::string(step.name)
                                : concat(step.target.empty() ? "stub" : step.target, ".", step.name),
                          step.at));
    } else {
      targets.push_back(
          nodeFor(&type, nullptr, concat("timer at line ", std::to_string(step.at.begin().line)), step.at));
    }
    return targets;
  }

  void addEdge(const DurableClass& type, const Occurrence& way) {
    const Step& step = way.step();
    const Edge::Kind kind = step.is(Effect::Arm)      ? Edge::Kind::Alarm
                            : step.is(Effect::Remote) ? Edge::Kind::Call
                                                      : Edge::Kind::Timer;
    // An edge takes far more memory than the path that it is found by.
    type.effort().spend(sizeof(Edge));
    Edge edge{kind, nodeFor(type, *way.entry), 0, way, type.siteOf(way.path).at};
    if (kind == Edge::Kind::Alarm) {
      const Delay delay = delayOf(type, step);
      edge.period = concat(step.has(Trait::Recurring) ? "recurring, " : "", delay.describe());
      edge.periodMs = delay.shortest;
    } else if (kind == Edge::Kind::Timer) {
      edge.periodMs = step.value.least();
      edge.period = edge.periodMs ? describeDuration(*edge.periodMs) : "an unknown delay";
    }
    edge.isBlind = std::ranges::all_of(way.path, [](const Step* it) { return it->startsNow(); }) &&
                   !step.has(Trait::Recurring) &&
                   !(kind == Edge::Kind::Alarm && delayOf(type, step).isStoredDeadline);
    findGuard(way.path, [&](const Guard& guard) {
      edge.isBlind &= !endsChain(type, guard);
      const std::string text =
          guard.form == Guard::Form::PossibleExit && !endsChain(type, guard) ? "" : describeGuard(guard);
      if (!text.empty() && std::ranges::count(edge.guards, text) == 0)
        edge.guards.push_back(text);
      return false;
    });
    for (const size_t to : targetsOf(type, step)) {
      edge.to = to;
      if (added_.emplace(edge.from, to, edge.at, edge.period).second) {
        edgesByStep_.emplace(step.at, graph.edges.size());
        graph.edges.push_back(edge);
      }
    }
  }

  /// The shortest way back to where the edge starts that passes an alarm: calls alone would be recursion.
  std::vector<size_t> cycleThrough(size_t first) const {
    struct Visit {
      size_t edge;
      size_t previous;
      bool hasAlarm;
    };
    std::vector<Visit> queue{{first, 0, false}};
    std::set<std::pair<size_t, bool>> seen;
    for (size_t i = 0; i < queue.size(); ++i) {
      graph.nodes[graph.edges[first].from].type->effort().spend(Effort::perSearch);
      const Visit visit = queue[i];
      const size_t node = graph.edges[visit.edge].to;
      if (node == graph.edges[first].from && visit.hasAlarm) {
        std::vector<size_t> cycle{visit.edge};
        for (size_t at = i; at != 0; at = queue[at].previous)
          cycle.push_back(queue[queue[at].previous].edge);
        return {cycle.rbegin(), cycle.rend()};
      }
      if (seen.emplace(node, visit.hasAlarm).second)
        for (const size_t next : outgoing_[node])
          queue.push_back({next, i, visit.hasAlarm || graph.edges[next].kind == Edge::Kind::Alarm});
    }
    return {};
  }

  void remark(const DurableClass& type, const EntryPoint& entry, const std::string& text) {
    std::vector<std::string>& remarks = graph.nodes[nodeFor(type, entry)].remarks;
    if (std::ranges::count(remarks, text) == 0)
      remarks.push_back(text);
  }

  /// A loop through start-up closes with the edge from the woken handler back to it.
  void mark(const EntryPoint* from, const Step& step, std::string_view rule) {
    for (auto [position, end] = edgesByStep_.equal_range(step.at); position != end; ++position) {
      step.owner->effort->spend(1);
      Edge& edge = graph.edges[position->second];
      if (from && edge.via.entry != from)
        continue;
      edge.loops.insert(rule);
      if (const auto back = startUpEdges_.find({edge.to, edge.from}); back != startUpEdges_.end())
        graph.edges[back->second].loops.insert(rule);
    }
  }

  const Project& project_;
  std::map<std::tuple<const DurableClass*, const EntryPoint*, std::string>, size_t> positions_;
  std::set<std::tuple<size_t, size_t, Location, std::string>> added_;
  std::set<std::pair<const DurableClass*, std::string>> incomingCalls_;
  std::map<const DurableClass*, std::vector<std::string>> incomingRequests_;
  std::map<std::pair<const DurableClass*, Location>, const EntryPoint*> firstHandlers_;
  std::multimap<Location, size_t> edgesByStep_;
  /// By the nodes at their ends.
  std::map<std::pair<size_t, size_t>, size_t> startUpEdges_;
  std::vector<std::vector<size_t>> outgoing_;
};

} // namespace

std::set<size_t> WakeGraph::nodesOf(const std::vector<size_t>& someEdges) const {
  std::set<size_t> ends;
  for (const size_t edge : someEdges)
    ends.insert({edges[edge].from, edges[edge].to});
  return ends;
}

WakeGraph wakeGraphOf(const Project& project, const RetryFinder& retries, double startUpHibernationMs) {
  Builder builder(project);
  builder.findCalls();
  for (const auto& type : project.classes())
    builder.addEdgesOf(*type, true);
  builder.addStartUpEdges();
  builder.findCycles();
  for (const auto& type : project.classes())
    if (type->exceededLimit().empty())
      builder.markLoopsOf(*type, retries, startUpHibernationMs);
  return std::move(builder.graph);
}

WakeGraph wakeCyclesOf(const Project& project) {
  Builder builder(project);
  const std::set<const DurableClass*> callers = builder.circling(builder.findCalls());
  for (const auto& type : project.classes())
    if (callers.contains(type.get()))
      builder.addEdgesOf(*type, false);
  builder.addStartUpEdges();
  builder.findCycles();
  return std::move(builder.graph);
}

} // namespace durable
