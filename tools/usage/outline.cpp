#include "parsers/text.h"
#include "tools/usage/formats.h"

#include <cmath>

namespace durable::usage {
namespace {

using output::Block;

/// A bar for each hour, or for the highest of several in a long period. A dot is an hour with nothing.
std::string chartOf(const std::vector<double>& hours) {
  constexpr std::array bars{"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr size_t mostBars = 48;
  const size_t hoursPerBar = (hours.size() + mostBars - 1) / mostBars;
  const double highest = *std::max_element(hours.begin(), hours.end());
  std::string chart;
  for (size_t end = hours.size(); end > 0; end -= std::min(end, hoursPerBar)) {
    const double height =
        *std::max_element(hours.data() + end - std::min(end, hoursPerBar), hours.data() + end);
    chart.insert(0,
                 bars[height > 0 ? static_cast<size_t>(std::ceil(height / highest * (bars.size() - 1))) : 0]);
  }
  return chart;
}

std::string describeRequests(const Figures& figures) {
  static const std::map<std::string, std::string> names{{"http", "HTTP"},
                                                        {"jsrpc", "RPC"},
                                                        {"alarm", "alarm"},
                                                        {"hibernation", "on hibernating sockets"},
                                                        {"unknown", "of unknown kind"}};
  std::vector<std::string> parts;
  for (const auto& [kind, count] : figures.requests)
    parts.push_back(
        concat(formatAmount(std::round(count)), " ", names.contains(kind) ? names.at(kind) : ticked(kind)));
  if (figures.socketMessages > 0)
    parts.push_back(formatAmount(figures.socketMessages) + " on ordinary sockets");
  return parts.empty() ? "no request" : listed(parts);
}

std::string describeStorage(const ClassUsage& used) {
  const Figures& total = used.total;
  std::vector<std::string> parts;
  const bool isKeyValue = total.readUnits + total.writeUnits + total.deletes > 0;
  if (isKeyValue)
    parts = {formatAmount(total.readUnits) + " units read", formatAmount(total.writeUnits) + " written",
             formatAmount(total.deletes) + " deletes"};
  if (!isKeyValue || total.rowsRead + total.rowsWritten > 0)
    parts.insert(parts.end(),
                 {formatAmount(total.rowsRead) + " rows read", formatAmount(total.rowsWritten) + " written"});
  if (used.storedBytes)
    parts.push_back(formatBytes(*used.storedBytes) + " stored");
  return listed(parts);
}

std::string capitalized(std::string clause) {
  if (!clause.empty() && clause[0] >= 'a' && clause[0] <= 'z')
    clause[0] += 'A' - 'a';
  return clause;
}

class Outliner {
public:
  explicit Outliner(const Assessment& assessment)
      : assessment_(assessment), snapshot_(assessment.snapshot), page_{assessment.analysis} {}

  std::vector<Block> outline() && {
    page_.heading(0, concat("Durable Object usage of account ", ticked(snapshot_.account)));
    page_.paragraph(assessment_.headline());
    for (const auto* clauses : {&assessment_.failures, &assessment_.judgement.unjudged})
      for (const std::string& clause : *clauses)
        page_.item(capitalized(clause) + ".");
    page_.paragraph(concat("Cost of ", counted(snapshot_.namespaces.size(), "namespace", "namespaces"), ": ",
                           priced(assessment_.dollars()), "."));
    addRunaways();
    addClasses();
    addDeployed(assessment_.workers, page_);
    page_.heading(1, "About these figures");
    for (std::string& remark : assessment_.remarks())
      page_.item(std::move(remark));
    page_.item(concat("Dollars are list prices of ", prices::asOf,
                      " before the plan's allowances. They come from analytics, not from the invoice."));
    page_.paragraph(assessment_.headline());
    return std::move(page_.blocks);
  }

private:
  std::string priced(double dollars) const {
    return concat(formatDollars(dollars), ", or ", formatDollars(perMonth(dollars, snapshot_.hours)),
                  " a month at this rate");
  }

  void addRunaways() {
    constexpr size_t mostRunaways = 40;
    const std::vector<Runaway>& runaways = assessment_.judgement.runaways;
    if (!runaways.empty())
      page_.heading(1, "Runaways");
    for (size_t i = 0; i < std::min(runaways.size(), mostRunaways); ++i) {
      const Runaway& runaway = runaways[i];
      const int last = runaway.hours.back();
      page_.item(concat(ticked(runaway.kind), ": ", runaway.evidence));
      page_.item(concat("Over ", ticked(concat(runaway.option, " ", formatFigure(runaway.threshold))), " in ",
                        counted(runaway.hours.size(), "hour", "hours"), " from ",
                        describeTime(snapshot_.startOf(runaway.hours.front())), ", and ",
                        last + 1 == snapshot_.hours
                            ? "still so in the last hour"
                            : "no longer since " + describeTime(snapshot_.startOf(last + 1)),
                        "."),
                 1);
    }
    if (runaways.size() > mostRunaways)
      page_.item(concat("And ", std::to_string(runaways.size() - mostRunaways),
                        " more, which `--format json` lists."));
  }

  /// The dearest in full, the next in a line each, and the rest as a sum. A runaway's class is never in the
  /// sum while the runaway is shown.
  void addClasses() {
    constexpr size_t mostInFull = 15;
    constexpr size_t mostWithRunaways = 55;
    constexpr size_t mostInBrief = 40;
    std::vector<const ClassUsage*> others;
    size_t inFull = 0;
    for (const ClassUsage& used : assessment_.classes)
      if (used.charges.total() > 0 &&
          inFull < (assessment_.explanationOf(used).hasRunaway ? mostWithRunaways : mostInFull)) {
        if (inFull++ == 0)
          page_.heading(1, "Classes, dearest first");
        addClass(used);
      } else {
        others.push_back(&used);
      }
    if (!others.empty())
      page_.heading(1, inFull > 0 ? "Other classes" : "Classes");
    double dollars = 0;
    size_t unexplained = 0;
    for (size_t i = 0; i < others.size(); ++i) {
      const double own = others[i]->charges.total();
      const std::string& why = assessment_.explanationOf(*others[i]).whyUnexplained;
      if (i < mostInBrief) {
        page_.item(concat(titleOf(*others[i]), ": ", own > 0 ? priced(own) : "no usage", ".",
                          why.empty() ? "" : concat(" Unexplained: ", why, ".")));
      } else {
        dollars += own;
        unexplained += why.empty() ? 0 : 1;
      }
    }
    if (others.size() > mostInBrief)
      page_.item(concat("And ", std::to_string(others.size() - mostInBrief), " more, ",
                        std::to_string(unexplained), " of them unexplained: ", priced(dollars),
                        ". `--format json` lists them."));
  }

  std::string titleOf(const ClassUsage& used) const {
    const Namespace& space = *used.instances.front().space;
    if (used.name.empty())
      return capitalized(nameOf(used));
    return concat("Class ", nameOf(used),
                  used.type() ? " at " + page_.place(used.type()->location())
                              : " of Worker " + ticked(space.script));
  }

  void addClass(const ClassUsage& used) {
    std::vector<double> dollars;
    double mostObjects = 0;
    for (int hour = 0; hour < snapshot_.hours; ++hour) {
      const Figures figures = used.in(hour);
      dollars.push_back(chargesOf(figures).total());
      mostObjects = std::max(mostObjects, figures.objectHours());
    }
    const Charges& charges = used.charges;
    page_.heading(2, titleOf(used));
    page_.item("Cost: " + priced(charges.total()));
    page_.item(concat("By hour: ", chartOf(dollars), " ending at ", formatDollars(dollars.back()),
                      " an hour, or ", formatDollars(perMonth(dollars.back())), " a month"));
    page_.item(concat("Duration: ", formatDollars(charges.duration), " for ",
                      formatAmount(used.total.objectHours()), " object-hours, at most ",
                      formatAmount(mostObjects), " in an hour"));
    page_.item(concat("Requests: ", formatDollars(charges.requests), " for ",
                      snapshot_.missingFields.contains("requests") ? "socket messages; the rest is not known"
                                                                   : describeRequests(used.total)));
    page_.item(concat("Storage: ", formatDollars(charges.reads + charges.writes + charges.storage), " for ",
                      describeStorage(used)));
    if (!used.name.empty())
      addInstances(used);
    const Explanation& explanation = assessment_.explanationOf(used);
    if (!explanation.whyUnexplained.empty())
      page_.item(concat("Unexplained: ", explanation.whyUnexplained));
    if (!explanation.findings.empty())
      page_.item("Findings that could explain it:");
    for (const Finding* finding : explanation.findings)
      page_.item(concat(durable::nameOf(finding->severity), " ", ticked(finding->rule), " at ",
                        page_.place(finding->at), ": ", finding->message),
                 1);
  }

  void addInstances(const ClassUsage& used) {
    constexpr size_t mostInstances = 12;
    const auto describe = [](const Instance& it) {
      const bool namesEnvironment = it.hosting && !it.isGuessed && !it.hosting->environment->name.empty();
      return concat("Worker ", ticked(it.space->script),
                    namesEnvironment ? ", environment " + ticked(it.hosting->environment->name) : "",
                    it.preview.empty() ? "" : ", preview " + ticked(it.preview),
                    it.isGuessed ? " (in no config, and matched by its name alone)" : "");
    };
    if (used.instances.size() == 1) {
      page_.item("In " + describe(used.instances.front()));
      return;
    }
    page_.item(concat("In ", std::to_string(used.instances.size()), " namespaces:"));
    double rest = 0;
    for (size_t i = 0; i < used.instances.size(); ++i)
      if (const Instance& instance = used.instances[i]; i < mostInstances)
        page_.item(concat(describe(instance), ": ", formatDollars(instance.charges.total())), 1);
      else
        rest += instance.charges.total();
    if (used.instances.size() > mostInstances)
      page_.item(concat("And ", std::to_string(used.instances.size() - mostInstances),
                        " more: ", formatDollars(rest)),
                 1);
  }

  const Assessment& assessment_;
  const Snapshot& snapshot_;
  output::Page page_;
};

} // namespace

std::vector<Block> outlineOf(const Assessment& assessment) {
  return Outliner(assessment).outline();
}

} // namespace durable::usage
