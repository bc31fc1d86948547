#pragma once

#include "checks/facts/hand_offs.h"

namespace durable {

struct Answer {
  enum class Verdict : uint8_t { Yes, No, Unknown };

  Verdict verdict;
  std::string reason;
  std::vector<Location> places;
};

std::string_view nameOf(Answer::Verdict verdict);

/// Whether a detached job is ready for a restart, and for being kept alive.
struct JobReview {
  struct Question {
    /// Its name in JSON.
    std::string_view key;
    std::string_view wording;
    Answer answer;
  };

  Location at;
  /// "`run`, started by `submit`, awaits `fetch` in a loop".
  std::string description;
  std::vector<Question> questions;
};

/// The settings of the rules whose questions a review asks again.
struct ReviewLimits {
  JobLimits jobs;
  double strayTimeoutMs;
  double windowMs;
};

/// One for each place that detaches a job, in the order of the source.
std::vector<JobReview> reviewJobs(const DurableClass& type, ReviewLimits limits);

} // namespace durable
