#include "checks/project/deploys/deploy.h"
#include "checks/report/rule.h"
#include "parsers/text.h"
#include "rules/deploy/samples.h"
#include "rules/deploy/sql_places.h"

#include <iterator>
#include <llvm/ADT/MapVector.h>

namespace durable::rules {
namespace {

using NamedCell = std::pair<const std::string, StoredCell>;

/// Whether any use of the revision's storage may be one of that cell.
bool mayUse(const StoredState& state, const NamedCell& cell, bool countsUnknown) {
  if (cell.second.isTable && state.namesInSql.contains(cell.first))
    return true;
  return std::ranges::any_of(state.cells, [&](const NamedCell& it) {
    if (it.first == cell.first || it.second.isTable != cell.second.isTable)
      return it.first == cell.first;
    const bool isUnknown = it.first.empty() || it.first == std::string{wildcard};
    return isUnknown ? countsUnknown && it.second.isRead : mayMatch(it.first, cell.first);
  });
}

size_t countShared(const std::set<std::string>& one, const std::set<std::string>& other) {
  return std::ranges::count_if(one, [&](const std::string& it) { return other.contains(it); });
}

/// How much speaks for one having taken the other's place. Zero if the same code does not use both.
size_t kinshipOfCells(const StoredCell& now, const StoredCell& old) {
  const size_t readers = countShared(now.readers, old.readers);
  const size_t writers = countShared(now.writers, old.writers);
  const size_t contents = countShared(now.contents, old.contents);
  return (readers > 0 ? 1 : 0) + (writers > 0 ? 1 : 0) + (contents > 0 ? 1 : 0) < 2
             ? 0
             : readers + writers + 2 * contents;
}

std::string describedCell(const NamedCell& cell) {
  return concat(cell.second.isTable ? "the table " : "the key ", ticked(withStars(cell.first)));
}

Location placeOfNewName(const Deploy& deploy, const Deploy::Survivor& type, const NamedCell& cell) {
  for (const storage::Judged& it : storage::Model::of(type.after).statements())
    if (cell.second.isTable && it.changesSchema() && it.table == cell.first)
      return placeInSql(deploy.head().project(), type.after, it, cell.first);
  const Location literal = deploy.causeOf(type, cell.second.trail, [&](Code it) {
    const std::string_view text = it.is(ir::Kind::String) ? it.node->text : it.at().text();
    return !text.empty() && contains(cell.first, text);
  });
  return literal ? literal : cell.second.trail.front();
}

/// `olds` are those that the same code used, of which some may only have gone with their feature.
void reportCell(const Deploy& deploy, const Deploy::Survivor& type, const std::vector<const NamedCell*>& olds,
                const NamedCell& now, Context& context) {
  std::vector<std::string> names;
  std::ranges::transform(olds, std::back_inserter(names),
                         [](const NamedCell* it) { return describedCell(*it); });
  Finding finding{
      .at = placeOfNewName(deploy, type, now),
      .message = concat(ticked(type.after.name()), " now uses ", describedCell(now), " in place of ",
                        listed(names), ", and nothing reads what its objects have stored there"),
      .label = "empty in every object that exists",
      .help = "keep the old name, fall back to it, or move the data at start-up; if it may be lost, "
              "suppress this with the reason",
      .evidence = {{now.second.trail.front(), concat("writes ", describedCell(now))}},
      .className = type.after.name(),
  };
  if (std::ranges::all_of(
          olds, [&](const NamedCell* it) { return onlyMarksJob(type.before, it->first, it->second); }))
    finding = softened("the old key only says how a job stands, and nothing resumes one", std::move(finding));
  if (std::ranges::all_of(olds, [](const NamedCell* it) { return it->second.expires; }))
    finding = softened("what is stored there lapses anyway", std::move(finding));
  context.report(softenedIfNotMissed(deploy, type, std::move(finding)));
}

void checkCells(const Deploy& deploy, const Deploy::Survivor& type, Context& context) {
  const StoredState& before = deploy.base().stateOf(type.before);
  const StoredState& after = deploy.head().stateOf(type.after);
  const auto isKnownData = [](const NamedCell& it) {
    return it.second.isWritten && it.second.isRead &&
           it.first.find_first_not_of(wildcard) != std::string::npos;
  };
  std::vector<const NamedCell*> gained;
  for (const NamedCell& cell : after.cells)
    if (isKnownData(cell) && !mayUse(before, cell, false))
      gained.push_back(&cell);
  llvm::MapVector<const NamedCell*, std::vector<const NamedCell*>> replaced;
  for (const NamedCell& old : before.cells) {
    if (gained.empty() || !after.isAllInView || !isKnownData(old) || old.second.isCache ||
        mayUse(after, old, true))
      continue;
    const auto kinship = [&](const NamedCell* it) { return kinshipOfCells(it->second, old.second); };
    const NamedCell& now = *std::ranges::max(gained, {}, kinship);
    if (kinship(&now) > 0)
      replaced[&now].push_back(&old);
  }
  for (const auto& [now, olds] : replaced)
    reportCell(deploy, type, olds, *now, context);
}

std::string periodOf(const StoredSchedule& schedule) {
  return schedule.cron.empty() ? describeDuration(schedule.milliseconds.value_or(0)) : ticked(schedule.cron);
}

bool hasSchedule(const StoredState& state, const std::function<bool(const StoredSchedule&)>& isWanted) {
  return std::ranges::any_of(state.schedules, isWanted);
}

void checkCallback(const Deploy& deploy, const Deploy::Survivor& type, const StoredSchedule& old,
                   Context& context) {
  constexpr double briefMs = 60'000;
  const StoredState& after = deploy.head().stateOf(type.after);
  const auto successor = std::ranges::find_if(after.schedules, [&](const StoredSchedule& now) {
    return now.repeats == old.repeats && !type.before.type().find(now.callback).member &&
           !type.before.entry(now.callback) &&
           (now.entries == old.entries || (now.milliseconds && now.milliseconds == old.milliseconds));
  });
  const bool isReplaced = successor != after.schedules.end();
  // One that is dropped with its feature runs out, and few of the brief ones are pending at a deploy.
  if (after.cancelsOnWake || (isReplaced && successor->cancelsOthers && old.repeats) ||
      (!old.repeats && (!isReplaced || (!old.renews && old.milliseconds.value_or(briefMs) < briefMs))))
    return;
  context.report(softenedForSample(
      deploy, type.after,
      {
          .at = isReplaced ? successor->trail.front() : type.after.location(),
          .message = concat("stored schedules name ", ticked(old.callback), ", which ",
                            ticked(type.after.name()), " no longer has, so ",
                            old.repeats ? "they go on waking each object for nothing"
                                        : "they are dropped without running"),
          .label = concat(ticked(old.callback), " is gone"),
          .help = old.repeats
                      ? "cancel them in `onStart`, with `getSchedules` and `cancelSchedule`"
                      : concat("keep ", ticked(old.callback),
                               " as a method that calls the new one, until the stored schedules have run"),
          .className = type.after.name(),
      }));
}

void checkPeriod(const Deploy& deploy, const Deploy::Survivor& type, const StoredSchedule& old,
                 Context& context) {
  const auto isLike = [](const StoredSchedule& one) {
    return [&one](const StoredSchedule& it) {
      return it.callback == one.callback && it.repeats && (!it.milliseconds || periodOf(it) == periodOf(one));
    };
  };
  const StoredState& after = deploy.head().stateOf(type.after);
  if (!old.repeats || !old.milliseconds || after.cancelsOnWake || hasSchedule(after, isLike(old)))
    return;
  for (const StoredSchedule& now : after.schedules)
    if (now.repeats && now.callback == old.callback && !now.cancelsOthers &&
        !hasSchedule(deploy.base().stateOf(type.before), isLike(now)))
      context.report(
          softenedForSample(deploy, type.after,
                            {
                                .at = now.trail.front(),
                                .message = concat("the schedule of ", ticked(old.callback), " changes from ",
                                                  periodOf(old), " to ", periodOf(now),
                                                  ", but each object that has the old one keeps running it"),
                                .label = "does not replace the stored schedule",
                                .help = "cancel the old one first, with `getSchedules` and `cancelSchedule`",
                                .className = type.after.name(),
                            }));
}

void checkStrandedState(const Deploy& deploy, Context& context) {
  for (const Deploy::Survivor& type : deploy.rewritten()) {
    checkCells(deploy, type, context);
    if (type.after.type().opaque || type.after.entries().empty() || type.after.reachesSyntaxError())
      continue;
    for (const StoredSchedule& old : deploy.base().stateOf(type.before).schedules)
      if (type.after.type().find(old.callback).member || type.after.entry(old.callback))
        checkPeriod(deploy, type, old, context);
      else if (type.before.entry(old.callback))
        checkCallback(deploy, type, old, context);
  }
}

} // namespace

Rule strandedState() {
  return {.name = "stranded-state",
          .summary = "A change leaves stored data or schedules where nothing reads them.",
          .checkDeploy = checkStrandedState};
}

} // namespace durable::rules
