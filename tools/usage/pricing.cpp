#include "tools/usage/pricing.h"

#include "parsers/text.h"
#include "tools/usage/assessment.h"

namespace durable::usage {
namespace {

bool hasEstimate(const std::optional<Cost>& cost) {
  return cost && (cost->dollarsPerMonth || cost->gigabyteSecondsEach);
}

void setBills(const Snapshot& snapshot, const Analysis& analysis, std::vector<Finding>& findings) {
  const std::vector<ClassUsage> classes = classesOf(snapshot, analysis);
  const std::vector<std::vector<const Finding*>> found = findingsIn(classes, findings);
  std::map<size_t, Bill> bills;
  for (size_t i = 0; i < classes.size(); ++i)
    for (const Finding* finding : found[i]) {
      Bill& bill = bills.try_emplace(finding - findings.data(), Bill{.classes = 0}).first->second;
      ++bill.classes;
      for (const Instance& instance : classes[i].instances)
        bill.dollars += instance.runs(*finding) ? instance.charges.total() : 0;
    }
  for (auto& [position, bill] : bills) {
    bill.dollarsPerMonth = perMonth(bill.dollars, snapshot.hours);
    bill.period = snapshot.period();
    std::optional<Cost>& cost = findings[position].cost;
    // Without an estimate, its assumptions and multipliers would be read as the bill's.
    if (!hasEstimate(cost))
      cost.emplace();
    cost->bill = std::move(bill);
  }
}

void setObjects(double objects, std::vector<Finding>& findings) {
  for (Finding& finding : findings)
    if (hasEstimate(finding.cost) && !finding.cost->isSingleton) {
      finding.cost->objects = objects;
      std::erase_if(finding.cost->multipliers,
                    [](const std::string& it) { return it.starts_with("the number of objects"); });
    }
}

} // namespace

void Pricing::apply(const Analysis& analysis, std::vector<Finding>& findings) const {
  if (snapshot)
    setBills(*snapshot, analysis, findings);
  else if (objects)
    setObjects(*objects, findings);
}

Report Pricing::priced(const Analysis& analysis, Report report) const {
  apply(analysis, report.findings);
  if (*this)
    std::stable_sort(report.findings.begin(), report.findings.end(), isDearer);
  return report;
}

std::shared_ptr<const AppliedTags> Pricing::appliedTags() const {
  if (!snapshot || !snapshot->scripts)
    return nullptr;
  auto tags = std::make_shared<AppliedTags>();
  for (const Script& script : *snapshot->scripts)
    (*tags)[script.name] = script.date.empty() && script.migrationTag.empty()
                               ? std::nullopt
                               : std::optional(script.migrationTag);
  return tags;
}

std::vector<std::string> Pricing::remarks(const Analysis& analysis) const {
  if (!snapshot)
    return {};
  std::vector<std::string> remarks = remarksOn(*snapshot);
  for (const std::string& failure : snapshot->failures)
    remarks.push_back(concat("The snapshot is incomplete: ", failure, "."));
  if (!analysis.classes().empty() &&
      std::ranges::none_of(classesOf(*snapshot, analysis),
                           [](const ClassUsage& it) { return it.code == ClassUsage::Code::Analysed; }))
    remarks.push_back(concat("The snapshot of account ", ticked(snapshot->account),
                             " has none of these classes, so no finding has a bill."));
  return remarks;
}

bool isDearer(const Finding& a, const Finding& b) {
  const auto weightOf = [](const Finding& it) { return it.cost ? it.cost->weight() : 0; };
  return weightOf(a) > weightOf(b);
}

} // namespace durable::usage
