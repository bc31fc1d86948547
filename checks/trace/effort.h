#pragma once

#include <stdexcept>
#include <string_view>

namespace durable {

/// Counts the work of answering questions about one class. A unit is about one step looked at. Memory that
/// an answer keeps is charged too, so the limit bounds both.
class Effort {
public:
  static constexpr size_t limit = 40'000'000;
  static constexpr std::string_view limitName = "40,000,000 search steps";
  /// The cost of starting a search or keeping a result, and of queueing or keeping one step.
  static constexpr size_t perSearch = 16;
  static constexpr size_t perVisit = 4;

  struct Exceeded : std::runtime_error {
    explicit Exceeded(bool again)
        : std::runtime_error("a class was searched past its effort limit"), isRepeat(again) {}
    /// The class had been given up on already.
    bool isRepeat;
  };

  /// Past the limit, gives up on the class and throws. Call it only under `withinEffort`.
  void spend(size_t units) {
    spent_ += units;
    if (spent_ > limit || hasGivenUp_)
      refuse();
  }
  size_t spent() const { return spent_; }
  bool hasGivenUp() const { return hasGivenUp_; }
  void giveUp() { hasGivenUp_ = true; }
  /// Starts the count afresh. A class that was given up on stays so.
  void renew() { spent_ = 0; }

private:
  [[noreturn]] void refuse();

  size_t spent_ = 0;
  bool hasGivenUp_ = false;
};

/// Runs the work until no class gives up during it. Such a class looks empty the next time, so the work must
/// start from nothing, and keep no steps from an earlier try. Exceptions do not cross threads: call this
/// inside `onLargeStack` and `inParallel`, not around them.
template <typename Work>
auto withinEffort(const Work& work) {
  while (true) {
    try {
      return work();
    } catch (const Effort::Exceeded& exceeded) {
      if (exceeded.isRepeat)
        throw;
    }
  }
}

} // namespace durable
