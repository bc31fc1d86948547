#include "parsers/text.h"
#include "tools/audit/outline.h"

namespace durable::audit {
namespace {

/// One flag, across the Workers that it applies to.
struct FlagUse {
  const FlagChange* flag = nullptr;
  /// An implied flag's date differs from Worker to Worker.
  std::string_view earliest;
  std::set<const WorkerAudit*> workers;
  std::set<Location> places;

  std::string meaning() const {
    return std::string(flag->meaning.empty() ? "No description is published" : flag->meaning);
  }
};

void addFlagInCode(const FlagUse& use, bool isDetailed, Page& page) {
  const std::string_view off = use.flag->disableName;
  page.item(concat(ticked(use.flag->name), ", from ", use.earliest, ". ", use.meaning(), ".",
                   off.empty() ? "" : concat(" To keep it off: ", ticked(off), ".")));
  if (!isDetailed)
    return page.item(concat("See ", page.places({use.places.begin(), use.places.end()}, 2)), 1);
  for (const Location at : use.places)
    page.item(concat("See ", page.place(at)), 1);
}

} // namespace

void addFlags(const Audit& audit, Page& page) {
  std::map<std::string_view, FlagUse> byName;
  std::set<std::string_view> all;
  for (const WorkerAudit& worker : audit.workers())
    for (const EnvironmentAudit& environment : worker.environments)
      for (const FlagChange& flag : environment.flagsTurningOn) {
        all.insert(flag.name);
        if (!flag.applies)
          continue;
        FlagUse& use = byName.try_emplace(flag.name, FlagUse{&flag, flag.date}).first->second;
        use.earliest = std::min(use.earliest, flag.date);
        use.workers.insert(&worker);
        use.places.insert(flag.places.begin(), flag.places.end());
      }
  if (all.empty())
    return;
  std::vector<const FlagUse*> uses;
  uses.reserve(byName.size());
  for (const auto& entry : byName)
    uses.push_back(&entry.second);
  std::ranges::stable_sort(uses, {}, &FlagUse::earliest);

  const bool isDetailed = audit.options().isDetailed;
  page.heading(1, concat("Flags that turn on by ", audit.options().targetDate));
  if (std::ranges::any_of(uses, [](const FlagUse* it) { return !it->places.empty(); }))
    page.paragraph("These may change your code:");
  Block::Rows others{{"From", "Workers", "Flag", "What it changes", "To keep it off"}};
  for (const FlagUse* use : uses)
    if (const std::string_view off = use->flag->disableName; use->places.empty())
      others.push_back({std::string(use->earliest), std::to_string(use->workers.size()),
                        ticked(use->flag->name), use->meaning(), off.empty() ? "" : ticked(off)});
    else
      addFlagInCode(*use, isDetailed, page);
  if (others.size() > 1) {
    if (!isDetailed)
      std::ranges::for_each(others, [](auto& row) { row.pop_back(); });
    page.paragraph("No sign of these was found in your code, though not all of them leave one:");
    page.table(std::move(others));
  }
  if (all.size() > uses.size())
    page.paragraph(concat("Left out: ", counted(all.size() - uses.size(), "flag", "flags"),
                          " for a language or a product that these Workers do not use."));
}

} // namespace durable::audit
