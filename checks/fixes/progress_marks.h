#pragma once

#include "checks/facts/hand_offs.h"
#include "checks/report/finding.h"

namespace durable::fixes {

/// How a watchdog tells that a job has advanced: what is stored under these keys has changed.
struct ProgressMarks {
  /// None if the job saves nothing on its way, and so starts from nothing each time.
  std::vector<std::string> keys;
  /// For a job that saves each step under a key of its own: has it note the latest of them.
  std::optional<Edit> edit;
};

/// Nothing if the job saves its progress where a handler cannot simply read it. `statusKey` shows no
/// progress, and `spareKey` is free for `edit` to use.
std::optional<ProgressMarks> progressMarksOf(const Detachment& job, std::string_view statusKey,
                                             const std::string& spareKey);

/// A key that can go between quotes as it is.
bool isPlainKey(std::string_view key);

} // namespace durable::fixes
