#pragma once

#include "checks/trace/step.h"

#include <functional>

/// Questions about traces. Each visits an activation once, however many paths lead to it.
namespace durable {

/// A chain of calls, ending in the step that they lead to.
using Path = std::vector<const Step*>;
using StepFilter = std::function<bool(const Step&)>;

inline bool anyStep(const Step& /*step*/) {
  return true;
}
inline bool startsNow(const Step& step) {
  return step.startsNow();
}
/// An event does not run the routes and listeners that it registers.
inline bool notHandedOn(const Step& step) {
  return step.timing != Timing::Handler;
}
inline bool isWaitedFor(const Step& step) {
  return step.isWaitedFor();
}

struct Search {
  Effects effects;
  /// Which steps with those effects are wanted.
  StepFilter accept = anyStep;
  /// Which steps a path may go through or end on.
  StepFilter follow = startsNow;
};

/// The shortest path to each wanted step, from any of `from`.
std::vector<Path> findAll(std::span<const Step* const> from, const Search& search);
/// Empty if there is none.
Path findFirst(std::span<const Step* const> from, const Search& search);
inline bool reaches(std::span<const Step* const> from, const Search& search) {
  return !findFirst(from, search).empty();
}
bool reaches(const Step& from, const Search& search);

inline std::span<const Step* const> stepsOf(const Activation& activation) {
  return activation.steps;
}
/// The steps of the same function that can come before it in one round, or at any time after it.
std::vector<const Step*> stepsBefore(const Step& step);
std::vector<const Step*> stepsAfter(const Step& step);
/// The same in each function along a path.
std::vector<const Step*> stepsBefore(const Path& path);
std::vector<const Step*> stepsAfter(const Path& path);
/// Those before it, then those after.
std::vector<const Step*> stepsAround(const Path& path);
/// Of two paths from one function, whether the first comes earlier.
bool comesBefore(const Path& first, const Path& second);

/// A way from `from` out of its function that passes no barrier. Gives the `return`, `throw` or rejection
/// that takes it, or null if there is none.
const Step* exitAvoiding(const Step& from, const StepFilter& isBarrier);

/// Whether the branch encloses a step of its own function that is wanted.
bool encloses(const Step& branch, const std::function<bool(const Guard&, const Step&)>& wanted);

const Guard* findGuard(const Path& path, const std::function<bool(const Guard&)>& wanted);
/// The same, or else a wanted check that a callee has made on the way, and that throws.
const Guard* findCheck(const Path& path, const std::function<bool(const Guard&)>& wanted);
/// The first call of the path that is passed the very value of its last step, or else that step. A helper
/// that only uses what it is given is not where a wrong value comes from.
const Step& sourceOfValue(const Path& path);
/// For the callback of a `.then`: the promise before it, if that may reject.
const Step* rejectionBefore(const Step& callback);
/// Whether the step's function waits for it, and can reject because it does.
bool passesRejectionOn(const Step& step);

/// Whether the path may be another caller's, because a much-used helper on it was traced once for both.
bool isShared(const Path& path);
bool passesThrough(const Path& path, const ir::Function& function);
Path joined(Path first, const Path& second);
/// The whole path to something that was found from the steps before or after `along`.
Path branchOff(const Path& along, const Path& found);

} // namespace durable
