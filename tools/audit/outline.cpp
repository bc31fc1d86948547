#include "tools/audit/outline.h"

#include "parsers/text.h"
#include "rules/wake/thresholds.h"
#include "tools/audit/advice.h"
#include "tools/lib/output/formats.h"
#include "tools/lib/output/graph.h"

namespace durable::audit {
namespace {

using Kind = Block::Kind;

std::string percent(double share) {
  return formatAmount(share * 100) + "%";
}

std::string tickedList(std::vector<std::string> names) {
  for (std::string& name : names)
    name = ticked(name);
  return listed(names);
}

/// Environments of which the report would say the same share a section.
bool readAlike(const EnvironmentAudit& a, const EnvironmentAudit& b) {
  return a.environment->date->text == b.environment->date->text && a.keepAlive == b.keepAlive &&
         a.classes == b.classes && a.frameworkClasses == b.frameworkClasses &&
         a.unreadClasses == b.unreadClasses && a.advice.reason == b.advice.reason &&
         a.advice.blockers == b.advice.blockers &&
         std::ranges::equal(a.flagsTurningOn, b.flagsTurningOn, {}, &CompatibilityFlag::name,
                            &CompatibilityFlag::name);
}

struct EnvironmentGroup {
  const EnvironmentAudit* audit;
  std::vector<std::string> names;

  std::string title() const { return concat(names.size() == 1 ? " " : "s ", tickedList(names)); }
};

std::vector<EnvironmentGroup> groupsOf(const WorkerAudit& worker) {
  std::vector<EnvironmentGroup> groups;
  for (const EnvironmentAudit& audit : worker.environments) {
    const auto same =
        std::ranges::find_if(groups, [&](const auto& it) { return readAlike(*it.audit, audit); });
    (same == groups.end() ? groups.emplace_back(EnvironmentGroup{&audit}) : *same)
        .names.push_back(environmentName(*audit.environment));
  }
  return groups;
}

class Outliner {
public:
  explicit Outliner(const Audit& audit)
      : audit_(audit), analysis_(audit.analysis()),
        objects_(concat(formatAmount(audit.options().objects),
                        audit.options().objects == 1 ? " object" : " objects")) {}

  std::vector<Block> outline(const WakeGraph* graph) && {
    heading(0, concat("Audit for compatibility date ", audit_.options().targetDate));
    paragraph(output::summaryOf(audit_.report()));
    for (const WorkerAudit& worker : audit_.workers())
      addOverview(worker);
    for (const WorkerAudit& worker : audit_.workers())
      addWorker(worker, graph);
    addFindings(1, "Other findings", audit_.otherFindings());
    addCharges();
    heading(1, "What this audit cannot see");
    for (std::string& spot : audit_.blindSpots())
      item(std::move(spot));
    return std::move(blocks_);
  }

private:
  void heading(size_t depth, std::string text) { blocks_.push_back({Kind::Heading, std::move(text), depth}); }
  void paragraph(std::string text) { blocks_.push_back({Kind::Paragraph, std::move(text)}); }
  void item(std::string text, size_t depth = 0) { blocks_.push_back({Kind::Item, std::move(text), depth}); }

  std::string place(Location at) const { return ticked(output::placeOf(analysis_, at)); }

  std::string titleOf(const WorkerAudit& worker) const {
    if (!worker.worker)
      return "Classes that no config hosts";
    return concat("Worker ", worker.name().empty() ? "" : ticked(worker.name()) + " ", "in ",
                  ticked(analysis_.display(worker.worker->path())));
  }

  void addOverview(const WorkerAudit& worker) {
    for (const EnvironmentGroup& group : groupsOf(worker))
      item(concat(titleOf(worker), ", environment", group.title(), ": ",
                  wordingOf(group.audit->advice.action)));
    if (worker.environments.empty())
      item(
          concat(titleOf(worker), worker.worker ? ": the config does not parse" : ": the date is not known"));
  }

  void addWorker(const WorkerAudit& worker, const WakeGraph* graph) {
    heading(1, titleOf(worker));
    for (const EnvironmentGroup& group : groupsOf(worker))
      addEnvironments(group);
    std::vector<const DurableClass*> types;
    for (const ClassAudit* type : worker.classes) {
      addClass(*type);
      types.push_back(type->type);
    }
    addFindings(2, "Findings", worker.findings);
    const output::GraphPart part =
        graph ? output::graphPart(*graph, worker.name(), types) : output::GraphPart();
    if (part.edges.empty())
      return;
    heading(2, "What wakes what");
    blocks_.push_back({Kind::Diagram, output::mermaid(analysis_, *graph, part)});
  }

  void addEnvironments(const EnvironmentGroup& group) {
    const EnvironmentAudit& audit = *group.audit;
    const config::Environment& environment = *audit.environment;
    heading(2, concat("Environment", group.title()));
    paragraph(concat("Advice: ", wordingOf(audit.advice.action), ". ", audit.advice.reason));
    for (const Finding* blocker : audit.advice.blockers)
      item(concat("Fix ", ticked(blocker->rule), " at ", place(blocker->at)));
    paragraph("As it stands:");
    item(concat("Date: ", !hasKnownDate(environment) ? "unknown"
                          : *environment.date        ? environment.date->text
                                                     : "none"));
    item(concat("Keep-alive: ", nameOf(audit.keepAlive)));
    std::vector<std::string> names;
    for (const ClassAudit* type : audit.classes)
      names.push_back(type->type->name());
    if (!names.empty())
      item(concat("Classes: ", tickedList(names)));
    if (!audit.frameworkClasses.empty())
      item(concat("Classes of a framework, whose code is not read: ", tickedList(audit.frameworkClasses)));
    if (!audit.unreadClasses.empty())
      item(concat("Classes whose code was not read: ", tickedList(audit.unreadClasses)));
    if (!names.empty())
      item(concat("Duration with keep-alive: ", describeDuration(audit.residence)));
    if (hasKnownDate(environment))
      addFlags(audit.flagsTurningOn);
  }

  std::string describeDuration(std::optional<Residence> residence) const {
    if (!residence)
      return "no change, since no work in view outlives the event that starts it";
    const Charge charge = chargeFor(*residence, audit_.options().objects);
    return concat(
        *residence == Residence::Always ? "a finding can keep an object in memory"
                                        : "each pending operation holds an object for up to 15 minutes",
        ". Holding ", objects_, " ", charge.wording, " takes ", percent(charge.shareOfFreeAllowance),
        " of the Free allowance, or ", percent(charge.shareOfPaidAllowance), " of the Paid one and ",
        formatDollars(charge.dollarsPerMonthBeyondAllowance), " a month beyond it");
  }

  void addFlags(const std::vector<CompatibilityFlag>& flags) {
    item(concat("Flags that turn on by ", audit_.options().targetDate, ": ",
                flags.empty() ? "none" : std::to_string(flags.size())));
    if (flags.empty())
      return;
    Block table{.kind = Kind::Table, .rows = {{"From", "Flag", "To keep it off"}}};
    for (const CompatibilityFlag& flag : flags)
      table.rows.push_back({std::string(flag.date), ticked(flag.name),
                            flag.disableName.empty() ? "" : ticked(flag.disableName)});
    blocks_.push_back(std::move(table));
  }

  void addClass(const ClassAudit& audit) {
    heading(2, concat("Class ", ticked(audit.type->name()), " at ", place(audit.type->location())));
    if (!audit.type->exceededLimit().empty())
      paragraph("It was not analysed.");
    else
      paragraph(audit.work.empty() ? "It starts none of the operations that keep-alive protects."
                                   : "Operations that keep-alive protects:");
    for (const PendingWork& work : audit.work)
      item(concat("At ", place(work.at), ": ", work.description,
                  work.outlivesEvent ? ", in the background" : ""));
    for (const JobReview& job : audit.jobs) {
      paragraph(concat("Job at ", place(job.at), ": ", job.description, "."));
      for (const JobReview::Question& question : job.questions)
        item(concat(question.wording, " ", nameOf(question.answer.verdict), ": ", question.answer.reason,
                    placesOf(question.answer)));
    }
  }

  std::string placesOf(const Answer& answer) const {
    constexpr size_t mostPlaces = 3;
    std::vector<std::string> places;
    for (size_t i = 0; i < std::min(answer.places.size(), mostPlaces); ++i)
      places.push_back(place(answer.places[i]));
    if (answer.places.size() > mostPlaces)
      places.push_back(std::to_string(answer.places.size() - mostPlaces) + " more");
    return places.empty() ? "" : concat(", at ", listed(places));
  }

  void addFindings(size_t depth, std::string title, const std::vector<const Finding*>& findings) {
    if (!findings.empty())
      heading(depth, std::move(title));
    for (const Finding* finding : findings) {
      item(concat(durable::nameOf(finding->severity), " ", ticked(finding->rule), " at ", place(finding->at),
                  ": ", finding->message));
      if (finding->cost)
        item(concat("Cost: ", finding->cost->summary()), 1);
    }
  }

  void addCharges() {
    heading(1, concat("Duration charges for ", objects_));
    Block table{
        .kind = Kind::Table,
        .rows = {{"Each is held", "GB-s a day", "Of Free", "GB-s a month", "Of Paid", "Beyond Paid"}}};
    for (const Residence residence : residences) {
      const Charge charge = chargeFor(residence, audit_.options().objects);
      table.rows.push_back(
          {std::string(charge.wording), formatAmount(charge.gigabyteSecondsPerDay),
           percent(charge.shareOfFreeAllowance), formatAmount(charge.gigabyteSecondsPerMonth),
           percent(charge.shareOfPaidAllowance), formatDollars(charge.dollarsPerMonthBeyondAllowance)});
    }
    blocks_.push_back(std::move(table));
    paragraph(concat("An object is billed at 128 MB. Free allows ",
                     formatAmount(prices::freePerDay.gigabyteSeconds), " GB-s a day, and Paid includes ",
                     formatAmount(prices::paidPerMonth.gigabyteSeconds), " a month. Beyond that, ", objects_,
                     " in memory: ", formatDollars(dollarsPerResidentHour(audit_.options().objects)),
                     " an hour. List prices of ", prices::asOf,
                     ". Set the number of objects with `--objects`."));
  }

  const Audit& audit_;
  const Analysis& analysis_;
  std::string objects_;
  std::vector<Block> blocks_;
};

} // namespace

std::vector<Block> outlineOf(const Audit& audit, bool withGraphs) {
  const WakeGraph graph = withGraphs ? rules::wakeGraphOf(audit.analysis()) : WakeGraph();
  return Outliner(audit).outline(withGraphs ? &graph : nullptr);
}

} // namespace durable::audit
