#include "checks/fixes/fixes.h"
#include "checks/report/rule.h"
#include "checks/report/saved_findings.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

/// Work that no caller watches. Its place is empty if the class has none.
Evidence unwatchedWork(const DurableClass& type, JobLimits limits) {
  if (const std::vector<Detachment>& jobs = detachedJobs(type, limits); !jobs.empty())
    return {jobs.front().at, concat(ticked(type.name()), " starts a background job here")};
  for (const EntryPoint& entry : type.entries())
    if (const Path arm = entry.isWake() ? findFirst(stepsOf(*entry.code), {{Effect::Arm}}) : Path();
        !arm.empty())
      return {arm.back()->at, concat("an alarm of ", ticked(type.name()), " sets the next one here")};
  return {};
}

/// Returns whether the class has work to report.
bool reportNeverOn(const Hosting& hosting, Context& context) {
  if (!hosting.type)
    return false;
  const JobLimits limits = context.jobLimits();
  const auto work =
      savedAnswer<Evidence>(context.project(), *hosting.type, cache::bytesOf("unwatched work", limits),
                            [&] { return unwatchedWork(*hosting.type, limits); });
  if (!work.at)
    return false;
  const config::Value& block = *hosting.environment->observability;
  const config::Value& name = hosting.worker->config->document.root["name"];
  context.report({
      .at = hosting.worker->config->at(block  ? block.keySpan
                                       : name ? name.entrySpan()
                                              : hosting.declared->span),
      .message = concat("this Worker never turns logs on, so if the background work of ",
                        ticked(hosting.type->name()), " fails or loops, it leaves no trace"),
      .label = "keeps no logs",
      .help = "set `observability.enabled` to `true`",
      .evidence = {work},
      .environments = {environmentName(*hosting.environment)},
      .fixes = fixes::enableLogs(*hosting.worker, *hosting.environment),
      .className = hosting.type->name(),
  });
  return true;
}

/// A Tail Worker and Logpush get the logs whatever `observability` says.
bool sendsLogsElsewhere(const Worker& worker, const config::Environment& environment) {
  const config::Value& table = *environment.table;
  const config::Value& logpush =
      table["logpush"] ? table["logpush"] : worker.config->document.root["logpush"];
  return logpush.boolean || !table["tail_consumers"].items.empty() ||
         !table["streaming_tail_consumers"].items.empty();
}

void checkLogsDisabled(const Worker& worker, Context& context) {
  for (const config::Environment* environment : worker.environments) {
    if (sendsLogsElsewhere(worker, *environment))
      continue;
    const config::Value& setting = environment->logsSetting();
    const std::vector<const Hosting*> hosted = worker.hostedIn(*environment);
    if (!hosted.empty() && setting.is(config::Value::Type::Boolean) && !setting.boolean)
      context.report({
          .at = worker.config->at(setting.entrySpan()),
          .message = "this Worker turns logs off, so a Durable Object job that dies or an alarm that loops "
                     "leaves no trace",
          .label = "turns logs off",
          .help = "set this to `true`; if volume is the worry, lower `head_sampling_rate` instead",
          .environments = {environmentName(*environment)},
          .fixes = fixes::enableLogs(worker, *environment),
      });
    for (const Hosting* hosting : hosted)
      if (setting || reportNeverOn(*hosting, context))
        break;
  }
}

} // namespace

Rule logsDisabled() {
  return {.name = "logs-disabled",
          .summary = "A Worker that hosts a class keeps no logs.",
          .severity = Severity::Note,
          .thresholds = jobThresholds(),
          .checkWorker = checkLogsDisabled};
}

} // namespace durable::rules
