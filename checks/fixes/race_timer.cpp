#include "checks/fixes/fixes.h"
#include "checks/fixes/site.h"
#include "parsers/text.h"

namespace durable::fixes {
namespace {

using ir::Kind;
using ir::Node;

/// The `Promise.race([...])` that the statement always runs, with a wanted entrant.
const Node* raceIn(const Node& statement, const NodeFilter& isEntrant) {
  const Node* race = nullptr;
  const auto isRace = [&](const Node& node) {
    race = &node;
    return isCallOf(node, "race") && node[0].kind == Kind::Member && node[0][0].text == "Promise" &&
           node.optional(1) && node[1].kind == Kind::Array &&
           std::ranges::any_of(node[1].operands, [&](const Node* entrant) { return isEntrant(*entrant); });
  };
  // A race in a loop may share one deadline between its rounds.
  const auto loopsOverRace = [&](const Node& node) {
    return (node.kind == Kind::While || node.kind == Kind::ForEach) && anyDirectly(node.operands, isRace);
  };
  const std::array whole{&statement};
  return !anyDirectly(whole, loopsOverRace) && anyDirectly(whole, isRace) ? race : nullptr;
}

/// The race that the promise is written in, or the only use of the constant that holds it.
const Node* raceOf(const Site& site, const Node& promise) {
  const Node& statement = site.statement();
  if (const Node* race = raceIn(statement, [&](const Node& entrant) { return &entrant == &promise; }))
    return race;
  if (statement.kind != Kind::Declare || statement[0].kind != Kind::Name ||
      statement.optional(1) != &promise || statement[0].variable->reads != 1)
    return nullptr;
  for (const Node* later : site.after())
    if (const Node* race = raceIn(*later, [&](const Node& entrant) {
          return entrant.kind == Kind::Name && entrant.variable == statement[0].variable;
        }))
      return race;
  return nullptr;
}

} // namespace

Fixes clearAfterRace(const Step& timer) {
  const std::optional<Site> executor = Site::of(timer);
  if (!executor || executor->isInLoop() || timer.has(Trait::Unclearable))
    return {};
  const Node& start = executor->statement();
  const bool isArrowBody = start.kind == Kind::Return && executor->function().body == &start;
  if ((start.kind != Kind::Discard && !isArrowBody) || start[0].span != timer.at.span)
    return {};
  const std::optional<Site> site = Site::at(executor->module(), executor->function().span);
  const Node* promise = site ? site->enclosing(Kind::New) : nullptr;
  if (!promise || (*promise)[0].text != "Promise" || !promise->optional(1) ||
      (*promise)[1].span != executor->function().span || !site->block())
    return {};
  const Node* race = raceOf(*site, *promise);
  const uint32_t begin = site->statement().span.begin;
  if (!race || !site->startsLine(begin))
    return {};

  const std::string name = site->freshName("timer", site->function().span);
  const std::string_view type = site->isTypeScript() ? ": ReturnType<typeof setTimeout>" : "";
  const std::string kept = concat(name, " = ", timer.at.text());
  // Above the comments that describe the statement, one of which may suppress something on its line.
  const uint32_t previous =
      site->before().empty() ? site->block()->span.begin + 1 : site->before().back()->span.end;
  const uint32_t top =
      site->file().text().find_first_not_of(" \t\r\n", site->endOfLineAfter(previous).value_or(begin));
  return {{"Clear the timer when the race is over",
           true,
           {site->insert(top, site->compose(site->indentAt(begin), "let $0$1;\n", {name, type})),
            site->replace(timer.at.span, isArrowBody ? concat("(", kept, ")") : kept),
            site->insert(race->span.end, concat(".finally(() => clearTimeout(", name, "))"))}}};
}

} // namespace durable::fixes
