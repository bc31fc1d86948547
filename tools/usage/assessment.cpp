#include "tools/usage/assessment.h"

#include "checks/report/concern.h"
#include "parsers/text.h"

namespace durable::usage {
namespace {

/// A rule that wakes objects cannot explain a class that ran no alarm, nor one that holds them a bill that is
/// not for duration.
bool couldExplain(const Finding& finding, const ClassUsage& used, const Snapshot& snapshot) {
  if (isOneOf(finding.rule, {"unconditional-wake-append", "endless-alarm", "flat-retry",
                             "eager-backoff-reset", "deploy-resets-backoff", "startup-alarm",
                             "unbounded-watchdog", "unbounded-population", "orphaned-alarm"}))
    return used.total.requestsOf("alarm") > 0 || used.total.requestsOf("unknown") > 0 ||
           snapshot.missingFields.contains("requests");
  if (holdsObject(finding))
    return used.charges.duration > used.charges.total() / 10;
  return finding.cost.has_value();
}

std::string whyUnexplained(const ClassUsage& used, size_t suppressed) {
  switch (used.code) {
  case ClassUsage::Code::None:
    return used.name.empty() ? "the account's list of namespaces does not name its class"
                             : "the repository has no code for it, as with a forgotten preview";
  case ClassUsage::Code::Unread: return "its code is a framework's own, or could not be read";
  case ClassUsage::Code::NotAskedAbout:
    return "it is outside the paths, config or environment that were named";
  default:
    return concat("no finding in its code accounts for this usage",
                  suppressed > 0 ? ", though one that is suppressed may" : "");
  }
}

/// No rows can mean a quiet account, but also the wrong one or analytics that are behind.
void addDoubts(Assessment& assessment) {
  const Snapshot& snapshot = assessment.snapshot;
  std::set<int> activeHours;
  bool hasDuration = false;
  for (const Namespace& space : snapshot.namespaces)
    for (const auto& [hour, figures] : space.hours) {
      activeHours.insert(hour);
      hasDuration = hasDuration || figures.residentSeconds > 0;
    }
  const auto hostsClass = [](const Worker* it) { return !it->hostings.empty(); };
  const auto hasCode = [](const ClassUsage& it) { return it.instances.front().hosting != nullptr; };
  std::vector<std::string>& unjudged = assessment.judgement.unjudged;
  if (snapshot.namespaces.empty() && snapshot.failures.empty())
    assessment.failures.emplace_back(
        "the account has no Durable Object namespace, so it may be the wrong one");
  else if (snapshot.failures.empty() && std::ranges::any_of(assessment.analysis.workers(), hostsClass) &&
           std::ranges::none_of(assessment.classes, hasCode))
    unjudged.emplace_back("none of the repository's classes is in this account, so it may be the wrong one");
  if (!activeHours.empty() && !hasDuration)
    assessment.failures.emplace_back("the analytics have requests but no duration, so they are incomplete");
  else if (activeHours.contains(snapshot.hours - 2) && !activeHours.contains(snapshot.hours - 1))
    unjudged.emplace_back("the last hour has no figures, so either all was quiet or the analytics are late");
}

} // namespace

Assessment::Assessment(const Snapshot& taken, const Analysis& analysed, const Thresholds& limits)
    : snapshot(taken), analysis(analysed), thresholds(limits), report(analysed.check()),
      classes(classesOf(taken, analysed)), explanations(classes.size()),
      judgement(judge(taken, classes, limits)), workers(liveWorkersOf(taken, analysed)),
      failures(taken.failures) {
  for (const Runaway& runaway : judgement.runaways)
    for (const ClassUsage* used : runaway.classes)
      explanations[used - classes.data()].hasRunaway = true;
  const std::vector<std::vector<const Finding*>> findings = findingsIn(classes, report.findings);
  for (size_t i = 0; i < classes.size(); ++i) {
    const ClassUsage& used = classes[i];
    Explanation& explanation = explanations[i];
    for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note})
      for (const Finding* finding : findings[i])
        if (finding->severity == severity && couldExplain(*finding, used, snapshot))
          explanation.findings.push_back(finding);
    const double rate = std::max(perMonth(used.charges.total(), snapshot.hours),
                                 perMonth(chargesOf(used.in(snapshot.hours - 1)).total()));
    if (explanation.findings.empty() &&
        (explanation.hasRunaway || rate >= thresholds.dollars || used.code == ClassUsage::Code::None))
      explanation.whyUnexplained = whyUnexplained(used, report.summary.suppressed);
  }
  addDoubts(*this);
}

double Assessment::dollars() const {
  double total = dollarsToStore(snapshot.keyValueBytes.value_or(0), snapshot.hours);
  for (const ClassUsage& used : classes)
    total += used.charges.total();
  return total;
}

Verdict Assessment::verdict() const {
  return !judgement.runaways.empty()   ? Verdict::Runaway
         : !failures.empty()           ? Verdict::Unknown
         : !judgement.unjudged.empty() ? Verdict::Partial
                                       : Verdict::Clear;
}

std::string Assessment::headline() const {
  constexpr size_t mostNames = 5;
  switch (verdict()) {
  case Verdict::Clear: return concat("No runaway in ", snapshot.period(), ".");
  case Verdict::Partial:
    return concat("No threshold was passed in ", snapshot.period(), ", but not all could be judged.");
  case Verdict::Unknown:
    return concat("Could not tell whether there is a runaway in ", snapshot.period(), ".");
  default: break;
  }
  std::vector<std::string> names;
  for (const ClassUsage& used : classes)
    if (explanationOf(used).hasRunaway)
      names.push_back(nameOf(used));
  if (const size_t count = names.size(); count > mostNames) {
    names.resize(mostNames);
    names.push_back(std::to_string(count - mostNames) + " more");
  }
  return concat("Runaway in ", listed(names), ", in ", snapshot.period(), ".");
}

std::vector<std::string> Assessment::remarks() const {
  std::vector<std::string> remarks = remarksOn(snapshot);
  if (const double bytes = snapshot.keyValueBytes.value_or(0); bytes > 0)
    remarks.push_back(concat("Key-value classes store ", formatBytes(bytes),
                             " together. Cloudflare does not say which, so it counts only in the total."));
  return remarks;
}

std::vector<std::string> remarksOn(const Snapshot& snapshot) {
  std::vector<std::string> remarks;
  if (snapshot.isSampled)
    remarks.emplace_back(
        "Cloudflare sampled these figures, so they are estimates, and rare events may be missing.");
  std::vector<std::string> uncounted;
  for (const std::string& field : snapshot.missingFields)
    if (field == "type")
      remarks.emplace_back(
          "The analytics do not tell the kinds of request apart, so socket messages are priced too high.");
    else if (field == "duration")
      remarks.emplace_back("The analytics lack `duration`, so every object is priced at 128 MB.");
    else if (field != "sampleInterval")
      uncounted.push_back(ticked(field));
    else if (!snapshot.isSampled)
      remarks.emplace_back("The analytics do not say of every figure whether it is sampled.");
  if (!uncounted.empty())
    remarks.push_back(concat("The figures leave out ", listed(uncounted), ", which could not be read."));
  return remarks;
}

std::string formatBytes(double bytes) {
  constexpr std::array<std::pair<double, const char*>, 4> units{
      {{1e12, "TB"}, {1e9, "GB"}, {1e6, "MB"}, {1e3, "kB"}}};
  for (const auto& [size, unit] : units)
    if (bytes >= size)
      return concat(formatAmount(bytes / size), " ", unit);
  return formatAmount(bytes) + " bytes";
}

} // namespace durable::usage
