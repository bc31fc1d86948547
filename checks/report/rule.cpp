#include "checks/report/rule.h"

namespace durable {

std::vector<Threshold> jobThresholds(std::initializer_list<Threshold> own) {
  const JobLimits defaults;
  std::vector<Threshold> all{{"retry-attempts", defaults.retryAttempts},
                             {"steps-in-a-row", defaults.stepsInARow},
                             {"sleep-seconds", defaults.sleepSeconds}};
  all.insert(all.end(), own);
  return all;
}

double Context::threshold(std::string_view name) const {
  const auto found = std::ranges::find(thresholds_, name, &Threshold::name);
  if (found == thresholds_.end())
    throw std::logic_error(std::string(rule_.name) + " does not declare the threshold " + std::string(name));
  return found->value;
}

JobLimits Context::jobLimits() const {
  return {threshold("retry-attempts"), threshold("steps-in-a-row"), threshold("sleep-seconds")};
}

void Context::report(Finding finding) {
  finding.rule = rule_.name;
  finding.severity = std::min(finding.severity, rule_.severity);
  findings_.push_back(std::move(finding));
}

std::string environmentName(const config::Environment& environment) {
  return environment.name.empty() ? "top-level" : environment.name;
}

} // namespace durable
