#pragma once

#include "checks/facts/durable_class.h"

namespace durable::storage {

using Steps = std::span<const Step* const>;

/// A cap of this many items or more is a last resort, and keeps nothing small.
constexpr double manyItems = 10'000;

/// How often a step runs.
struct Heat {
  /// From the least to the most telling.
  enum class Cause : uint8_t { None, Loop, Message, StartUp, Adding, AlarmChain };

  Cause cause = Cause::None;
  Occurrence way;
  /// For an alarm chain, if it is known and the step runs in each wake.
  std::optional<double> period;
  /// The caller asks for this branch by name, as with the type of a socket message.
  bool isAskedFor = false;

  bool isHot() const { return cause != Cause::None; }
  /// "on every wake", "each time `add` adds an item".
  std::string describe() const;
};

/// The hottest way to any of the steps. `additions` are the steps that add to the collection concerned.
/// Its way is empty if only a migration comes to them.
Heat heatOf(const DurableClass& type, Steps steps, Steps additions);

/// The ways to a step. A listener or a route is an entry point of its own, whoever registered it.
std::vector<Occurrence> waysTo(const DurableClass& type, const Step& step);
/// The wanted test before the step, or before any call that leads to it. Null if there is none.
const Guard* findGuardAbove(const DurableClass& type, const Step& step, const TestFilter& wanted);
/// It is part of a change of schema or a set-up, which runs once.
bool runsOnce(const Occurrence& way);
/// No caller asks for it: a wake, a timer or a socket's end leads to it.
bool runsByItself(const DurableClass& type, const Occurrence& way);
/// Whether the same run can come to one of the other steps, before or after.
bool runsWith(const Occurrence& way, Steps others);

} // namespace durable::storage
