#include "checks/fixes/sql.h"
#include "checks/storage/scans.h"
#include "parsers/text.h"
#include "rules/storage/row_findings.h"

namespace durable::rules {
namespace {

using storage::Scan;

/// Whether rows leave the state that the scan looks for, so that most are passed over.
bool looksForPassingState(const storage::Model& model, const Scan& scan, const storage::Heat& heat) {
  std::vector<const Step*> updates;
  for (const storage::Judged& other : model.statements())
    for (const std::string& flag : scan.flags)
      if (other.updates.contains({scan.table->name, flag}))
        updates.insert(updates.end(), other.steps.begin(), other.steps.end());
  return std::ranges::count(updates, &heat.way.step()) > 0 || storage::runsWith(heat.way, updates);
}

std::string purposeOf(const Scan& scan) {
  const std::string table = ticked(scan.table->name);
  if (scan.purpose == Scan::Purpose::Extreme)
    return concat("reads every row of ", table, " to find the least or greatest value");
  if (scan.purpose == Scan::Purpose::Sort)
    return concat("reads and sorts every row of ", table, " to give the first few");
  return scan.mayEndEarly
             ? concat("reads rows of ", table, " until enough match, and all of them if too few do")
             : concat("reads every row of ", table, " to find those that match");
}

std::optional<Finding> findingFor(const DurableClass& type, const storage::Judged& statement,
                                  const Scan& scan, Context& context, std::string& cure) {
  const storage::Model& model = storage::Model::of(type);
  const storage::Collection& rows = *storage::collectionOf(type, *scan.table);
  if (scan.purpose == Scan::Purpose::Everything || rows.growth < storage::Collection::Growth::KeptLong ||
      !model.knowsSchemaOf(rows.name))
    return std::nullopt;
  const storage::Heat heat = storage::heatOf(type, statement.steps, rows.additions);
  if (!heat.way)
    return std::nullopt;
  const std::string doubt = rows.doubtFor(heat);
  const bool isSelective = scan.isSelective || looksForPassingState(model, scan, heat);
  const std::optional<storage::IndexAdvice> index = storage::indexFor(model, statement, scan);
  if (!isSelective && scan.mayEndEarly)
    return std::nullopt;
  const bool hasCure = index || (scan.table->isVirtual && scan.purpose == Scan::Purpose::Filter);
  if (!heat.isHot() && (!hasCure || !isSelective || !doubt.empty()))
    return std::nullopt;
  cure = index ? index->statement : hasCure ? rows.name : "";
  Finding finding{
      .at = statement.at,
      .message = concat(heat.describe(), ", this statement ", purposeOf(scan),
                        ", so the rows billed rise with every row kept", doubtIn(doubt)),
      .label = "no index serves this",
      .help =
          index ? concat("add ", ticked(index->statement), "; SQLite then plans it without the scan")
          : hasCure
              ? "a full-text table is indexed only for `MATCH` and `rowid`: keep each entry's `rowid` in an "
                "ordinary table, and choose by that"
              : "no index on its columns would serve it: narrow it by an indexed column, or trim the table",
      .evidence = storyOfRows(heat, statement.at, "scans the table", rows),
      .severity =
          heat.isHot() && hasCure && isSelective && doubt.empty() ? Severity::Warning : Severity::Note,
      .cost = costOfRows(context, type, heat, scan.purpose == Scan::Purpose::Sort ? 2 : 1),
      .fixes = index ? fixes::addIndex(model, *scan.table, index->statement) : fixes::Fixes(),
      .overrules = {{"unbounded-read", statement.at}},
  };
  overruleGrowth(finding, type, rows);
  return finding;
}

void checkUnindexedScan(const DurableClass& type, Context& context) {
  const storage::Model& model = storage::Model::of(type);
  std::vector<std::pair<Finding, std::string>> found;
  for (const storage::Judged& statement : model.statements())
    for (const Scan& scan : storage::scansOf(model, statement))
      if (std::string cure; std::optional<Finding> finding = findingFor(type, statement, scan, context, cure))
        found.emplace_back(std::move(*finding), cure);
  // Statements that one index serves are one finding.
  std::ranges::stable_sort(found, [](const auto& a, const auto& b) {
    return a.first.severity != b.first.severity ? a.first.severity > b.first.severity
                                                : a.first.at < b.first.at;
  });
  std::vector<Finding> findings;
  std::map<std::string, size_t> byCure;
  for (auto& [finding, cure] : found) {
    const size_t first =
        cure.empty() ? findings.size() : byCure.try_emplace(cure, findings.size()).first->second;
    if (first == findings.size())
      findings.push_back(std::move(finding));
    else if (findings[first].at != finding.at)
      findings[first].evidence.push_back({finding.at, "the same change serves this statement"});
  }
  for (Finding& finding : findings)
    context.report(std::move(finding));
}

} // namespace

Rule unindexedScan() {
  return {.name = "unindexed-scan",
          .summary = "A hot path filters or sorts a growing table that has no index for it.",
          .checkClass = checkUnindexedScan};
}

} // namespace durable::rules
