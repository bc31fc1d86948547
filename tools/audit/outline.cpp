#include "tools/audit/outline.h"

#include "parsers/text.h"
#include "rules/wake/thresholds.h"
#include "tools/audit/advice.h"
#include "tools/audit/formats.h"
#include "tools/lib/output/formats.h"
#include "tools/lib/output/graph.h"
#include "tools/usage/formats.h"

namespace durable::audit {
namespace {

std::string percent(double share) {
  return formatAmount(share * 100) + "%";
}

/// Environments of which the report would say the same share a section.
bool readAlike(const EnvironmentAudit& a, const EnvironmentAudit& b) {
  return a.environment->date->text == b.environment->date->text && a.keepAlive == b.keepAlive &&
         a.classes == b.classes && a.frameworkClasses == b.frameworkClasses &&
         a.unreadClasses == b.unreadClasses && a.advice.reason == b.advice.reason &&
         a.advice.blockers == b.advice.blockers &&
         std::ranges::equal(a.flagsTurningOn, b.flagsTurningOn, {}, &FlagChange::name, &FlagChange::name);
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

/// What was skipped limits the advice, so it is shown although it is a note.
bool isInSummary(const Finding* finding) {
  return finding->severity != Severity::Note || finding->rule == "not-analyzed";
}

bool accumulates(const StoredData& data) {
  return data.growth >= storage::Collection::Growth::KeptLong;
}

bool hasSummary(const ClassAudit& audit) {
  return !audit.jobs.empty() || std::ranges::any_of(audit.storage.data, accumulates);
}

class Outliner : Page {
public:
  explicit Outliner(const Audit& audit)
      : Page{audit.analysis()}, audit_(audit), isDetailed_(audit.options().isDetailed),
        objects_(concat(formatAmount(audit.options().objects()),
                        audit.options().objects() == 1 ? " object" : " objects")) {}

  std::vector<Block> outline(const WakeGraph* graph) && {
    heading(0, concat("Audit for compatibility date ", audit_.options().targetDate));
    paragraph(output::summaryOf(audit_.report()));
    addOverview(audit_, *this);
    if (const usage::Snapshot* snapshot = audit_.options().pricing.snapshot.get()) {
      usage::addDeployed(usage::liveWorkersOf(*snapshot, analysis), *this);
      usage::addBills(*snapshot, *this);
    }
    addFlags(audit_, *this);
    for (const WorkerAudit& worker : audit_.workers())
      addWorker(worker, graph);
    addFindings(1, "Other findings", audit_.otherFindings());
    addCharges();
    heading(1, "What this audit cannot see");
    for (std::string& spot : audit_.blindSpots())
      item(std::move(spot));
    if (!isDetailed_)
      paragraph("`--detail` adds each environment, every pending operation, every answer about a job, and "
                "the notes.");
    return std::move(blocks);
  }

private:
  std::string titleOf(const WorkerAudit& worker) const {
    if (!worker.worker)
      return "Classes that no config hosts";
    return concat("Worker ", worker.name().empty() ? "" : ticked(worker.name()) + " ", "in ",
                  ticked(analysis.display(worker.worker->path())));
  }

  void addWorker(const WorkerAudit& worker, const WakeGraph* graph) {
    if (!isDetailed_ && std::ranges::none_of(worker.findings, isInSummary) &&
        std::ranges::all_of(worker.classes, [](const ClassAudit* it) { return !hasSummary(*it); }))
      return;
    heading(1, titleOf(worker));
    if (isDetailed_)
      for (const EnvironmentGroup& group : groupsOf(worker))
        addEnvironments(group);
    std::vector<const DurableClass*> types;
    for (const ClassAudit* type : worker.classes) {
      if (isDetailed_ || hasSummary(*type))
        addClass(*type);
      types.push_back(type->type);
    }
    addFindings(2, "Findings", worker.findings);
    const output::GraphPart part =
        graph ? output::graphPart(*graph, worker.name(), types) : output::GraphPart();
    if (part.edges.empty())
      return;
    heading(2, "What wakes what");
    blocks.push_back({Block::Kind::Diagram, output::mermaid(analysis, *graph, part)});
  }

  void addEnvironments(const EnvironmentGroup& group) {
    const EnvironmentAudit& audit = *group.audit;
    heading(2, concat("Environment", group.title()));
    item(concat("Advice: ", wordingOf(audit.advice.action)));
    item(concat("Date: ", dateOf(*audit.environment)));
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
  }

  std::string describeDuration(std::optional<Residence> residence) const {
    if (!residence)
      return "no change, since no work was found that outlives the event that starts it";
    const Charge charge = chargeFor(*residence, audit_.options().objects());
    return concat(
        *residence == Residence::Always ? "a finding can keep an object in memory"
                                        : "each pending operation holds an object for up to 15 minutes",
        ". Holding ", objects_, " ", charge.wording, " takes ", percent(charge.shareOfFreeAllowance),
        " of the Free allowance, or ", percent(charge.shareOfPaidAllowance), " of the Paid one and ",
        formatDollars(charge.dollarsPerMonthBeyondAllowance), " a month beyond it");
  }

  void addClass(const ClassAudit& audit) {
    heading(2, concat("Class ", ticked(audit.type->name()), " at ", place(audit.type->location())));
    if (isDetailed_)
      addPendingWork(audit);
    for (const JobReview& job : audit.jobs)
      addJob(job);
    addStorage(audit.storage);
  }

  /// In brief, only what accumulates.
  void addStorage(const StorageAudit& audit) {
    if (isDetailed_ ? audit.data.empty() && audit.statements.empty()
                    : std::ranges::none_of(audit.data, accumulates))
      return;
    const size_t prepared = std::ranges::count_if(audit.statements, [](const auto& it) { return it.second; });
    paragraph(audit.statements.empty()
                  ? "Storage:"
                  : concat("Storage, with ", std::to_string(prepared), " of ",
                           counted(audit.statements.size(), "SQL statement", "SQL statements"),
                           " prepared:"));
    for (const StoredData& data : audit.data)
      if (isDetailed_ || accumulates(data))
        item(concat(
            data.kind == "keys" ? "The prefix" : concat("The ", data.kind), " ", ticked(data.name), " ",
            wordingOf(data.growth), data.addedAt ? concat("; added to at ", place(data.addedAt)) : "",
            data.removedAt ? concat("; deleted from at ", place(data.removedAt)) : "",
            data.scans.empty() ? "" : concat("; scanned at ", places(data.scans, isDetailed_ ? 3 : 1))));
  }

  void addPendingWork(const ClassAudit& audit) {
    if (!audit.type->exceededLimit().empty())
      paragraph("It was not analysed.");
    else
      paragraph(audit.work.empty() ? "It starts none of the operations that keep-alive protects."
                                   : "Operations that keep-alive protects:");
    for (const PendingWork& work : audit.work)
      item(concat("At ", place(work.at), ": ", work.description,
                  work.outlivesEvent ? ", in the background" : ""));
  }

  /// In brief, only a "no" has a line of its own.
  void addJob(const JobReview& job) {
    paragraph(concat("Job at ", place(job.at), ": ", job.description, "."));
    std::string others;
    for (const auto& [key, wording, answer] : job.questions)
      if (isDetailed_ || answer.verdict == Answer::Verdict::No)
        item(
            concat(wording, " ", nameOf(answer.verdict), ": ", answer.reason,
                   answer.places.empty() ? "" : concat(", at ", places(answer.places, isDetailed_ ? 3 : 1))));
      else
        others += concat(others.empty() ? "" : " ", wording, " ", nameOf(answer.verdict), ".");
    if (!others.empty())
      item(std::move(others));
  }

  void addFindings(size_t depth, std::string title, std::vector<const Finding*> findings) {
    if (!isDetailed_)
      std::erase_if(findings, std::not_fn(isInSummary));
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
    Block::Rows rows{{"Each is held", "GB-s a day", "Of Free", "GB-s a month", "Of Paid", "Beyond Paid"}};
    for (const Residence residence : residences) {
      const Charge charge = chargeFor(residence, audit_.options().objects());
      rows.push_back({std::string(charge.wording), formatAmount(charge.gigabyteSecondsPerDay),
                      percent(charge.shareOfFreeAllowance), formatAmount(charge.gigabyteSecondsPerMonth),
                      percent(charge.shareOfPaidAllowance),
                      formatDollars(charge.dollarsPerMonthBeyondAllowance)});
    }
    table(std::move(rows));
    paragraph(
        concat("An object is billed at 128 MB. Free allows ",
               formatAmount(prices::freePerDay.gigabyteSeconds), " GB-s a day, and Paid includes ",
               formatAmount(prices::paidPerMonth.gigabyteSeconds), " a month. Beyond that, ", objects_,
               " in memory: ", formatDollars(dollarsPerResidentHour(audit_.options().objects())),
               " an hour. List prices of ", prices::asOf,
               audit_.options().pricing.snapshot ? "." : ". Set the number of objects with `--objects`."));
  }

  const Audit& audit_;
  bool isDetailed_;
  std::string objects_;
};

} // namespace

std::vector<Block> outlineOf(const Audit& audit, bool withGraphs) {
  const WakeGraph graph = withGraphs ? rules::wakeGraphOf(audit.analysis()) : WakeGraph();
  return Outliner(audit).outline(withGraphs ? &graph : nullptr);
}

std::string text(const Audit& audit, output::Painter paint) {
  return output::asText(outlineOf(audit, false), paint);
}

std::string markdown(const Audit& audit) {
  return output::asMarkdown(outlineOf(audit, true));
}

} // namespace durable::audit
