#pragma once

#include "checks/trace/step.h"

namespace durable {

/// The times that one call has put in members, so that `setAlarm(game.turnEndsAt)` gives the time that was
/// just set there, and not whatever the record held when it was loaded.
class RecentTimes {
public:
  /// Notes any assignment.
  void note(const ir::Node& target, const Value& value, const Activation& code, const Guard* guards,
            const Loop* loop);
  /// Null unless every way to this point has set it, and nothing can have changed it since.
  const Value* find(const ir::Node& target, const Activation& code, const Guard* guards,
                    const Loop* loop) const;

private:
  struct Entry {
    const ir::Node* target;
    Value value;
    size_t nextStep;
    const Guard* guards;
    const Loop* loop;
  };
  std::vector<Entry> entries_;
};

} // namespace durable
