#include "parsers/text.h"
#include "tools/usage/formats.h"

namespace durable::usage {

void addDeployed(const std::vector<LiveWorker>& workers, output::Page& page) {
  if (workers.empty())
    return;
  page.heading(1, "What is deployed");
  size_t matching = 0;
  for (const LiveWorker& live : workers) {
    const std::string title = "Worker " + ticked(live.environment->workerName);
    if (!live.script)
      page.item(title + " is not in this account.");
    else if (live.script->date.empty())
      page.item(title + ": Cloudflare does not give its date, flags and logs.");
    else if (live.differences.empty())
      ++matching;
    for (const Difference& difference : live.differences)
      page.item(concat(title, ": ", difference.description, " (", page.place(difference.at), ")."));
  }
  if (matching > 0)
    page.item(concat("Date, flags, migration and logs are as configured in ",
                     counted(matching, "Worker", "Workers"), "."));
}

void addBills(const Snapshot& snapshot, output::Page& page) {
  output::Block::Rows rows{{"Class", "Worker", "Object-hours", "Cost", "A month"}};
  for (const ClassUsage& used : classesOf(snapshot, page.analysis))
    if (used.code == ClassUsage::Code::Analysed || used.code == ClassUsage::Code::Unread)
      rows.push_back({ticked(used.name), ticked(used.instances.front().hosting->environment->workerName),
                      formatAmount(used.total.objectHours()), formatDollars(used.charges.total()),
                      formatDollars(perMonth(used.charges.total(), snapshot.hours))});
  if (rows.size() == 1)
    return;
  page.heading(1, "Real usage");
  page.paragraph(concat("In ", snapshot.period(), ", with each class's other environments and previews."));
  page.table(std::move(rows));
}

} // namespace durable::usage
