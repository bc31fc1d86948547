#pragma once

#include "checks/facts/durable_class.h"

namespace durable {

/// Where short work ends and a job begins.
struct JobLimits {
  double retryAttempts = 5;
  double stepsInARow = 3;
  double sleepSeconds = 10;

  std::string key() const;
};

/// Long work, and the step that shows it to be long.
struct Job {
  /// In rising order of how well each explains the length.
  enum class Form : uint8_t {
    None,
    Named,
    Steps,
    Sleep,
    Monitor,
    Recursion,
    EachLoop,
    ModelWithTools,
    OpenLoop
  };

  Form form = Form::None;
  /// From the step that starts the job to the operation.
  Path path;
  /// For a loop or a recursion: the step of `path` that is repeated.
  const Step* repeated = nullptr;
  const Loop* loop = nullptr;
  /// For `Steps`: how many remote operations come in a row.
  int length = 0;
  /// How many of them are in no branch.
  int certainLength = 0;

  explicit operator bool() const { return form != Form::None; }
  /// "awaits `upload` in a loop".
  std::string describe() const;
};

class Jobs {
public:
  explicit Jobs(JobLimits limits) : limits_(limits) {}
  static const Jobs& of(const DurableClass& type, JobLimits limits);

  /// The job that the steps make up when they run one after another, if they do.
  Job startedBy(std::span<const Step* const> steps) const;
  /// The job that a function does in its own body: a loop there, rather than a job that it calls.
  Job loopIn(const Activation& code) const;
  bool isRetry(const Loop& loop) const;
  /// A few calls that are made only now and then, to refresh a token say, hold nobody for long.
  bool isCertainlyLong(const Job& job) const {
    return job && (job.form != Job::Form::Steps || job.certainLength >= limits_.stepsInARow);
  }

private:
  struct Work {
    Job::Form form = Job::Form::None;
    /// The step to follow towards the operation that explains `form`, or towards any wait.
    const Step* witness = nullptr;
    const Loop* loop = nullptr;
    /// The step with the longest run of remote operations, and the run of the whole.
    const Step* longest = nullptr;
    int length = 0;
    int certainLength = 0;
    bool waits = false;
  };

  Work workOf(const Step& step) const;
  const Work& workOf(const Activation& code) const;
  int longestRun(const Activation& code) const;
  Job explain(const Step& step, Job::Form form) const;

  JobLimits limits_;
  mutable std::unordered_map<const Activation*, Work> work_;
};

/// "`fetch`", "`MAILER.send`", "a sleep".
std::string describeOperation(const Step& step);

} // namespace durable
