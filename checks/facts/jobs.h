#pragma once

#include "checks/facts/durable_class.h"

namespace durable {

/// Its function waits for it, or starts it, when nothing has failed.
bool isOnMainPath(const Step& step);
bool startsNormally(const Step& step);
/// A timer that only bounds another wait is not itself waited out.
bool isRacedDeadline(const Step& step);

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
    /// One remote operation for each item of a list, all at once.
    FanOut,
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
  /// The functions that make it up, down to the one that holds its loop, without wrappers.
  std::vector<const ir::Function*> functions() const;
  /// The steps that run in each round of its loop or recursion.
  std::vector<const Step*> round() const;
  /// "awaits `upload` in a loop".
  std::string describe() const;
};

class Jobs {
public:
  Jobs(const DurableClass& type, JobLimits limits) : type_(type), limits_(limits) {}
  static const Jobs& of(const DurableClass& type, JobLimits limits);

  /// The job that the steps make up when they run one after another, if they do.
  Job startedBy(std::span<const Step* const> steps) const;
  /// The job that a function does in its own body: a loop there, rather than a job that it calls.
  Job loopIn(const Activation& code) const;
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

  bool isBrief(const Loop& loop, const Step& wait) const;
  bool isRetry(const Step& recursion) const;
  Work workOf(const Step& step) const;
  const Work& workOf(const Activation& code) const;
  int longestRun(const Activation& code) const;
  Job explain(const Step& step, Job::Form form) const;

  const DurableClass& type_;
  JobLimits limits_;
  mutable std::unordered_map<const Activation*, Work> work_;
};

/// Whether success ends the loop, so that it goes round only to try one thing again.
bool onlyRetries(const DurableClass& type, const Loop& loop);

/// For how many milliseconds its test lets it go on. Empty if that does not ask the clock, or is not known.
std::optional<double> deadlineOf(const Loop& loop);

bool callsContainer(const Step& call);
/// Whether the wait is over in moments: a call to one of the platform's stores or to another object, or a
/// short pause. Another server, a service, a model or a container may take any time.
bool isQuick(const DurableClass& type, const Step& wait);

/// The same for all that the step waits for.
bool isAllQuick(const DurableClass& type, const Step& step);

/// "`fetch`", "`MAILER.send`", "a sleep".
std::string describeOperation(const Step& step);

} // namespace durable
