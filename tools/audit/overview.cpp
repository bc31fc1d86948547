#include "parsers/text.h"
#include "tools/audit/advice.h"
#include "tools/audit/outline.h"

namespace durable::audit {
namespace {

using Action = Advice::Action;

/// With the title above it, the table ends within 40 lines.
constexpr size_t mostRows = 30;

/// Those environments of a Worker that have one date and one piece of advice.
struct Row {
  std::string label;
  std::string date;
  std::vector<std::string> environments;
  std::set<std::string_view> flags;
  std::set<const Finding*> blockers;
};

/// The rows that get one piece of advice for one reason.
struct Course {
  Advice advice;
  std::vector<Row> rows;
};

size_t urgencyOf(Action action) {
  constexpr std::array mildestFirst{Action::None,   Action::MoveDate, Action::ReviewByHand,
                                    Action::OptOut, Action::AddFlag,  Action::FixFirst};
  return std::ranges::find(mildestFirst, action) - mildestFirst.begin();
}

class Overview {
public:
  explicit Overview(const Audit& audit) : audit_(audit) {
    for (const WorkerAudit& worker : audit.workers())
      ++namesakes_[worker.name()];
    for (const WorkerAudit& worker : audit.workers())
      addRowsOf(worker);
    std::ranges::stable_sort(courses_, std::greater(),
                             [](const Course& it) { return urgencyOf(it.advice.action); });
  }

  /// The most urgent Workers have a row each. Those that do not fit share one with their like.
  void addTable(Page& page) const {
    Block::Rows table{{"Worker", "Date", "Flags", "Advice", "Why"}};
    size_t spare = mostRows - std::min(mostRows, courses_.size());
    bool isCrowded = false;
    for (const auto& [advice, rows] : courses_) {
      const bool isUrgent = urgencyOf(advice.action) > urgencyOf(Action::MoveDate);
      const bool fits = audit_.options().isDetailed || rows.size() - 1 <= (isCrowded ? 0 : spare);
      isCrowded |= !fits;
      const size_t shown = fits ? rows.size() : isUrgent ? spare : 0;
      spare -= std::min(spare, fits ? shown - 1 : shown);
      std::vector<Row> lines(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(shown));
      if (!fits)
        lines.push_back(merged(std::span(rows).subspan(shown), shown > 0));
      for (const Row& row : lines)
        table.push_back({row.label, row.date, std::to_string(row.flags.size()),
                         std::string(wordingOf(advice.action)), std::string(advice.gist)});
    }
    if (!courses_.empty())
      page.table(std::move(table));
  }

  void addReasons(Page& page) const {
    if (!courses_.empty())
      page.heading(1, "Advice");
    for (const auto& [advice, rows] : courses_) {
      page.paragraph(concat("Advice: ", wordingOf(advice.action), ". ", advice.reason));
      std::vector<std::string> plain;
      for (const Row& row : rows) {
        if (row.blockers.empty())
          plain.push_back(row.label);
        for (const Finding* blocker : row.blockers)
          page.item(
              concat("In ", row.label, ", fix ", ticked(blocker->rule), " at ", page.place(blocker->at)));
      }
      // Markdown cuts a long line short.
      constexpr size_t mostInItem = 8;
      for (std::span<const std::string> rest(plain); !rest.empty();) {
        const auto some = rest.first(std::min(mostInItem, rest.size()));
        page.item(concat("For ", listed({some.begin(), some.end()})));
        rest = rest.subspan(some.size());
      }
    }
  }

private:
  static Row merged(std::span<const Row> rows, bool followsOthers) {
    Row all{concat(std::to_string(rows.size()), followsOthers ? " more" : " Workers", ", named below"),
            rows[0].date};
    for (const Row& row : rows) {
      all.date = row.date == all.date ? all.date : "various";
      all.flags.insert(row.flags.begin(), row.flags.end());
    }
    return all;
  }

  void add(const Advice& advice, Row row) {
    const auto course =
        std::ranges::find_if(courses_, [&](const Course& it) { return it.advice.reason == advice.reason; });
    (course == courses_.end() ? courses_.emplace_back(Course{advice}) : *course)
        .rows.push_back(std::move(row));
  }

  void addRowsOf(const WorkerAudit& worker) {
    if (!worker.worker)
      return add({Action::ReviewByHand, "no config hosts them",
                  "No config hosts these classes, so their date is not known."},
                 {counted(worker.classes.size(), "other class", "other classes"), "unknown"});
    const bool hasOwnName = !worker.name().empty() && namesakes_.at(worker.name()) == 1;
    const std::string name =
        ticked(hasOwnName ? worker.name() : audit_.analysis().display(worker.worker->path()));
    if (worker.environments.empty())
      return add({Action::FixFirst, "the config does not parse", "The config does not parse."},
                 {name, "unknown"});

    std::map<std::pair<std::string, std::string>, std::pair<const Advice*, Row>> rows;
    for (const EnvironmentAudit& audit : worker.environments) {
      const std::string date = dateOf(*audit.environment);
      auto& [advice, row] = rows[{audit.advice.reason, date}];
      advice = &audit.advice;
      row.date = date;
      row.environments.push_back(environmentName(*audit.environment));
      row.blockers.insert(advice->blockers.begin(), advice->blockers.end());
      for (const FlagChange& flag : audit.flagsTurningOn)
        if (flag.applies)
          row.flags.insert(flag.name);
    }
    for (auto& [key, entry] : rows) {
      Row& row = entry.second;
      const size_t others = row.environments.size() - 1;
      row.label = rows.size() == 1
                      ? name
                      : concat(name, " in ", ticked(row.environments[0]),
                               others == 0 ? "" : concat(" and ", std::to_string(others), " more"));
      add(*entry.first, std::move(row));
    }
  }

  const Audit& audit_;
  std::map<std::string, size_t> namesakes_;
  std::vector<Course> courses_;
};

} // namespace

void addOverview(const Audit& audit, Page& page) {
  const Overview overview(audit);
  overview.addTable(page);
  overview.addReasons(page);
}

} // namespace durable::audit
