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

/// Whether the timer's callback calls and assigns nothing but the executor's own `resolve` or `reject`.
bool onlySettles(const Site& executor) {
  const Nodes settlers = executor.function().parameters;
  const auto settles = [&](const Node& node) {
    return node.kind == Kind::Name && std::ranges::any_of(settlers, [&](const Node* settler) {
             return settler->kind == Kind::Name && settler->variable == node.variable;
           });
  };
  const Node* call = executor.enclosing(Kind::Call);
  const Node* callback = call ? call->optional(1) : nullptr;
  if (!callback || callback->kind != Kind::Function)
    return callback && settles(*callback);
  return !anyWithin(std::array{callback}, [&](const Node& node) {
    return node.kind == Kind::Assign || (node.kind == Kind::Call && !settles(node[0]));
  });
}

/// Assigns the handle in an executor that has no braces. One that has lines of its own gains them.
Edit keepInArrow(const Site& site, const Node& promise, Span timer, std::string_view name) {
  const uint32_t arrowEnd = site.file().text().find_last_not_of(" \t\r\n", timer.begin - 1) + 1;
  const uint32_t closing = promise.span.end - 1;
  const bool hasOwnLines = site.startsLine(timer.begin) && site.startsLine(closing) &&
                           !site.startsLine(promise[1].span.begin) &&
                           site.text({promise[1].span.begin, arrowEnd}).ends_with("=>") &&
                           isOneOf(trim(site.text({timer.end, closing})), {"", ","});
  if (!hasOwnLines)
    return site.replace(timer, concat("(", name, " = ", site.text(timer), ")"));
  return site.replace({arrowEnd, closing},
                      site.compose(site.indentAt(closing), " {$0$1 = $2;\n}",
                                   {site.text({arrowEnd, timer.begin}), name, site.text(timer)}));
}

} // namespace

Fixes clearAfterRace(const Step& timer) {
  const std::optional<Site> executor = Site::of(timer);
  if (!executor || executor->isInLoop() || timer.has(Trait::Unclearable))
    return {};
  const Node& start = executor->statement();
  const bool isArrowBody = start.kind == Kind::Return && executor->function().body == &start;
  if (start.kind != Kind::Discard && !isArrowBody)
    return {};
  const bool isKept =
      start[0].kind == Kind::Assign && start[0].text.empty() && start[0][0].kind == Kind::Name;
  const std::optional<Site> site = Site::at(executor->module(), executor->function().span);
  const Node* promise = site ? site->enclosing(Kind::New) : nullptr;
  if ((isKept ? start[0][1] : start[0]).span != timer.at.span || !promise ||
      (*promise)[0].text != "Promise" || !promise->optional(1) ||
      (*promise)[1].span != executor->function().span || !site->block())
    return {};
  const Node* race = raceOf(*site, *promise);
  const uint32_t begin = site->statement().span.begin;
  if (!race || !site->startsLine(begin))
    return {};

  const std::string name =
      isKept ? std::string(start[0][0].text) : site->freshName("timer", site->function().span);
  // A callback that does more than settle the promise may be meant to run whoever wins.
  Fix fix{"Clear the timer when the race is over", onlySettles(*executor)};
  if (isKept) {
    const ir::Variable* handle = start[0][0].variable;
    if (!handle || std::ranges::find(site->before(), handle->definition) == site->before().end())
      return {};
    // The variable may hold another timer by then. In a closure, TypeScript no longer knows that it is set.
    fix.isSafe &= !site->isTypeScript() && !anyWithin(site->block()->operands, [&](const Node& node) {
      return node.kind == Kind::Assign && &node != &start[0] && node[0].kind == Kind::Name &&
             node[0].variable == handle;
    });
  } else {
    const std::string_view type = site->isTypeScript() ? ": ReturnType<typeof setTimeout>" : "";
    fix.edits = {site->insertAbove(site->compose(site->indentAt(begin), "let $0$1;\n", {name, type})),
                 isArrowBody ? keepInArrow(*site, *promise, timer.at.span, name)
                             : site->insert(timer.at.span.begin, concat(name, " = "))};
  }
  fix.edits.push_back(site->insert(race->span.end, concat(".finally(() => clearTimeout(", name, "))")));
  return {fix};
}

} // namespace durable::fixes
