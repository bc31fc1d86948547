#include "rules/storage/row_findings.h"

#include "checks/report/costs.h"
#include "parsers/text.h"

namespace durable::rules {

Cost costOfRows(const Context& context, const DurableClass& type, const storage::Heat& heat, double rowsEach,
                bool areWritten) {
  return costFor(context.project(), type, Cost::ofRows(rowsEach, areWritten, heat.period));
}

Story storyOfRows(const storage::Heat& heat, Location at, std::string what,
                  const storage::Collection& collection) {
  Occurrence way = heat.way;
  // What a wrapper does with the statement adds nothing.
  if (const auto last = std::ranges::find(way.path, at, &Step::at); last != way.path.end())
    way.path.erase(last + 1, way.path.end());
  Story story;
  story.reaching(way).at(at, std::move(what));
  if (collection.addedAt != at)
    story.at(collection.addedAt, concat("adds a ", collection.unit(), " each time"));
  if (collection.growth == storage::Collection::Growth::KeptLong && collection.removedAt != at)
    story.at(collection.removedAt, concat("removes rows only ", collection.kept));
  return story;
}

std::string doubtIn(std::string_view doubt) {
  return doubt.empty() ? "" : concat("; it may stay small, as ", doubt);
}

void overruleGrowth(Finding& finding, const DurableClass& type, const storage::Collection& collection) {
  for (const Step* addition : collection.additions)
    finding.overrules.push_back({"unbounded-growth", placeOfAddition(type, *addition)});
}

Location placeOfAccess(const DurableClass& type, const Path& path) {
  const std::string_view key = path.back()->place->key;
  const Step& site = type.siteOf(path);
  const auto givesKey = [&](const Step* call) {
    return std::ranges::any_of(call->arguments, [&](const Value& it) {
      return !it.string().empty() && key.starts_with(it.string());
    });
  };
  const auto call = std::find_if(std::ranges::find(path, &site), path.end() - 1, givesKey);
  return path.back()->query ? placeOfAddition(type, *path.back()) : (*call)->at;
}

Location placeOfAddition(const DurableClass& type, const Step& addition) {
  using ByStep = std::unordered_map<const Step*, Location>;
  const ByStep& places = type.cached<ByStep>("statements", [&] {
    ByStep all;
    for (const storage::Judged& statement : storage::Model::of(type).statements())
      for (const Step* step : statement.steps)
        all.try_emplace(step, statement.at);
    return all;
  });
  // The finding keeps the place.
  type.effort().spend(Effort::perSearch);
  const auto found = addition.query ? places.find(&addition) : places.end();
  return found == places.end() ? addition.at : found->second;
}

} // namespace durable::rules
