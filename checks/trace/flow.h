#pragma once

#include "checks/trace/recent_times.h"
#include "checks/trace/values.h"

#include <functional>

namespace durable {

/// Where a class's flows get their memory.
struct FlowMemory {
  Arena& lasting;
  /// For what is not needed once the class is traced.
  Arena& scratch;
  /// Steps that nothing refers to any more.
  std::vector<Step*> spareSteps;
};

/// Builds one activation's control-flow graph while its body is evaluated, and knows which conditions
/// the current point depends on.
class Flow {
public:
  using Body = std::function<void()>;
  enum class Jump : uint8_t { Return, Throw, Break, Continue };

  Flow(FlowMemory& memory, Values& values, Activation& activation, Location start);

  Activation& activation() const { return activation_; }
  bool isReachable() const { return !frontier_.empty(); }
  const Loop* loop() const { return loop_; }
  const Guard* guards() const { return guards_; }
  /// Every run of the function that gets further passes the current point, once.
  bool isOnOnlyPath() const { return !guards_ && targets_.empty(); }
  /// What decides whether the current point is reached.
  Origins controlOrigins() const { return guards_ ? guards_->all : Origins(); }

  void noteAssignment(const ir::Node& target, const Value& value) {
    times_.note(target, value, activation_, guards_, loop_);
  }
  /// The time that this call has just put in the member, or else the value that was read from it.
  Value latest(const ir::Node& member, const Value& read) const {
    const Value* time = times_.find(member, activation_, guards_, loop_);
    return time ? *time : read;
  }

  Step& add(Effect effect, Location at);
  void jump(Jump kind, std::string_view label = {});
  /// Adds the path on which the `await` here rejects.
  Step& mayReject(const Value& promise, Location at);

  /// Runs each side that the condition allows. Either may be empty.
  void fork(const Value& condition, Location at, const Body& whenTrue, const Body& whenFalse);
  /// Runs `body(i)` for each of `count` alternatives, none of which has a condition.
  void either(size_t count, const std::function<void(size_t)>& body);
  void guarded(const Value& condition, Location at, const Body& body);
  /// Stands for a callee's check that throws if the condition holds. What is computed later does not depend
  /// on it.
  void repeatCheck(const Value& condition, Location at);
  /// `test` gives the condition for another round. `update` runs between rounds.
  void repeat(Loop& loop, bool bodyFirst, const std::function<Value()>& test, const Body& body,
              const Body& update);
  /// `test(i)` is the condition of case `i`, or unset for `default`. Cases fall through.
  void select(Location at, size_t count, const std::function<Value(size_t)>& test,
              const std::function<void(size_t)>& body);
  void attempt(Location at, const Body& body, const Body& handler, const Body& finalizer);
  void labeled(std::string_view label, bool isLoop, const Body& body);

private:
  /// A way out of a step that does not lead anywhere yet.
  struct Tail {
    Step* step;
    Step::Outcome outcome;

    bool operator==(const Tail&) const = default;
  };
  /// In the scratch arena, and never changed, so that a branch copies nothing.
  using Frontier = std::span<const Tail>;

  /// A construct that a jump may lead to or through.
  struct Target {
    enum class Kind : uint8_t { Loop, Switch, Label, Catch, Finally };
    Kind kind;
    std::string_view label;
    Loop* loop = nullptr;
    std::vector<Tail> arrivals;
    std::vector<Tail> continues;
    /// The jumps that a `finally` holds up.
    std::vector<std::pair<Jump, std::string_view>> held;
  };

  /// The outcome of one side of a branch.
  struct Side {
    Frontier frontier;
    const Guard* own;
    const Guard* last;
    uint32_t exitDepth;
  };

  void link(Tail from, const Step& to);
  Step& newStep(Effect effect);
  Frontier only(Step& step, Step::Outcome outcome = Step::Outcome::Any);
  Step& addBranch(const Value& condition, Location at);
  Frontier merged(Frontier first, Frontier second);
  void push(Guard guard);
  Side runSide(Frontier from, Guard guard, const Body& body);
  void keepExitGuards(const Side& side, bool isOnlyWayOn);
  Target close(const Guard* base);
  size_t targetOf(Jump kind, std::string_view label) const;
  void tryCatch(Location at, const Body& body, const Body& handler);

  FlowMemory& memory_;
  Values& values_;
  Activation& activation_;
  /// The steps that the next one follows. Empty where code cannot be reached.
  Frontier frontier_;
  const Guard* guards_ = nullptr;
  const Loop* loop_ = nullptr;
  std::vector<Target> targets_;
  RecentTimes times_;
  std::string_view nextLoopLabel_;
  /// The outermost place that a jump has led to within the current side: 0 is out of the function.
  uint32_t exitDepth_ = ~0U;
};

} // namespace durable
