#include "checks/project/deploys/stored_state.h"

#include "checks/facts/alarms.h"
#include "checks/facts/cells.h"
#include "checks/facts/endless_chains.h"
#include "checks/facts/hand_offs.h"
#include "checks/platform/cron.h"
#include "checks/platform/prices.h"
#include "checks/project/deploys/definitions.h"
#include "checks/trace/query.h"
#include "parsers/sql/tokens.h"
#include "parsers/text.h"

#include <llvm/ADT/STLExtras.h>

namespace durable {
namespace {

constexpr double dayMs = prices::secondsPerDay * 1000;

std::vector<Location> trailOf(const Path& path) {
  std::vector<Location> trail;
  for (const Step* step : llvm::reverse(path))
    trail.push_back(step->at);
  return trail;
}

/// The entry point and the function nearest to it that uses the storage for it.
void addUsers(const DurableClass& type, const Step& step, std::set<std::string>& users) {
  for (const Occurrence& way : type.occurrences(step, anyStep))
    users.insert(concat(way.entry->name, " ", type.siteOf(way.path).owner->name()));
}

/// It keeps a remote answer that a miss, or the next alarm, asks for again. Or it notes only the time.
bool onlyCaches(const DurableClass& type, const Step& write) {
  const Origins origins = write.value.origins;
  const Sources sources = type.sourcesBehind(origins);
  if (sources == Sources{Source::Clock})
    return true;
  if (!sources.hasAny({Source::Remote, Source::Unresolved}) || write.has(Trait::Appends) ||
      origins.hasAny({Source::Incremented, Source::Adjusted, Source::Extended, Source::Random}))
    return false;
  return std::ranges::all_of(type.occurrences(write, anyStep), [&](const Occurrence& way) {
    const auto isMiss = [&](const Guard& it) {
      return std::ranges::any_of(type.placesBehind(it.condition.origins), [&](const Place* place) {
        return place->isStored() && place->key == write.place->key;
      });
    };
    return sources.has(Source::Remote) && (way.entry->isWake() || findGuard(way.path, isMiss));
  });
}

/// It waits for an entry's age to pass a day or less, as against a deadline, which may be any time.
bool removesByAge(const Step& removal) {
  // It must be in milliseconds.
  const auto isAge = [&](const Value& age, const Value& limit) {
    return age.origins.has(Source::Clock) && age.origins.mentions(*removal.place) && limit.constant() &&
           limit.least() > 0.0 && limit.least() <= dayMs && !age.origins.has(Source::Cut) &&
           (!age.term || age.term->left.has(Atom::Kind::Time));
  };
  return removal.findGuard([&](const Guard& guard) {
    return guard.anyTest([&](const Comparison& test, bool holds) {
      return test.comparesSize() && (holds ? isAge(test.right, test.left) : isAge(test.left, test.right));
    });
  });
}

bool isOfTable(const Step& step) {
  return step.query != nullptr;
}

/// Creating a table or an index is no use of what it holds.
void addNamesInSql(const Step& step, StoredState& state) {
  for (const std::string_view statement : sql::statementsIn(step.query->text))
    if (const std::vector<sql::Token> tokens = sql::tokenize(statement);
        !tokens.empty() && (!tokens[0].is("create") || sql::mentions(tokens, "select")) &&
        (!tokens[0].is("alter") || sql::mentions(tokens, "rename")))
      for (const sql::Token& token : tokens)
        state.namesInSql.insert(token.text);
}

/// The expression that a `put` is given as its value.
std::string contentsOf(const Step& write) {
  std::string contents;
  const ir::Function* function = isOfTable(write) ? nullptr : write.owner->function;
  ir::walk(function ? function->body : nullptr, [&](const ir::Node& node) {
    if (node.kind == ir::Kind::Call && node.span == write.at.span && node.optional(2))
      contents = outlineOf(node[2]);
  });
  return contents;
}

Sources sourcesWrittenBy(const DurableClass& type, const Step& write) {
  Sources all;
  for (const Slot& part : partsWrittenBy(write))
    if (const Sources sources = sourcesOf(part.value) | type.sourcesBehind(part.value.origins);
        part.name.empty() || !sources.has(Source::Random))
      all |= sources;
  return all;
}

void addCells(const DurableClass& type, StoredState& state) {
  for (const Effect effect : {Effect::Read, Effect::Write, Effect::Delete})
    for (const Step* step : type.steps(effect)) {
      if (isOfTable(*step))
        addNamesInSql(*step, state);
      if (isOneOf(step->place->key, {"sqlite_schema", "socket attachment"}))
        continue;
      StoredCell& cell = state.cells[std::string(step->place->key)];
      cell.isTable |= isOfTable(*step);
      cell.isRead |= effect == Effect::Read;
      cell.expires |= effect == Effect::Delete && removesByAge(*step);
      if (effect != Effect::Delete)
        addUsers(type, *step, effect == Effect::Read ? cell.readers : cell.writers);
      if (effect != Effect::Write)
        continue;
      if (!std::exchange(cell.isWritten, true))
        cell.trail = trailOf(type.occurrence(*step).path);
      cell.isCache = cell.isCache && onlyCaches(type, *step);
      cell.sources |= sourcesWrittenBy(type, *step);
      cell.contents.insert(contentsOf(*step));
      cell.contents.erase("");
      state.holdsData |= !cell.isCache;
    }
  // A record may be read, changed and put back.
  for (const Step* change : type.steps(Effect::Assign))
    if (change->place && change->place->isStored())
      if (const auto cell = state.cells.find(std::string(change->place->key)); cell != state.cells.end())
        cell->second.sources |= sourcesWrittenBy(type, *change);
}

bool mayCancel(const EntryPoint& entry) {
  return entry.code->effects.has(Effect::Disarm);
}

void addSchedules(const DurableClass& type, StoredState& state) {
  for (const Step* arm : type.steps(Effect::Arm)) {
    const std::vector<Occurrence> ways = type.occurrences(*arm, anyStep);
    if (!arm->has(Trait::Scheduled) || ways.empty())
      continue;
    const bool isOnePeriod = arm->value.count == 1 && !arm->value.open;
    state.schedules.push_back({
        .callback = std::string(arm->name),
        .repeats = arm->has(Trait::Recurring),
        .renews =
            std::ranges::any_of(ways, [&](const Occurrence& it) { return it.entry->name == arm->name; }),
        .milliseconds = isOnePeriod ? arm->value.greatest(Atom::Kind::Time) : periodOfCron(arm->target),
        .cron = std::string(arm->target),
        .trail = trailOf(ways[0].path),
        .cancelsOthers = std::ranges::any_of(ways, [](const Occurrence& it) { return mayCancel(*it.entry); }),
    });
    for (const Occurrence& way : ways)
      if (way.entry->name != arm->name)
        state.schedules.back().entries.emplace(way.entry->name);
  }
}

void addIdleWakes(const DurableClass& type, StoredState& state) {
  constexpr double shortestPeriodMs = 1;
  for (const EndlessChain& chain : endlessChains(type))
    if (chain.period && chain.start && chain.cause != EndlessChain::Cause::Recurs)
      state.idleWakes.push_back({std::max(*chain.period, shortestPeriodMs), trailOf(chain.reArm.path),
                                 type.siteOf(chain.reArm.path).at});
  // One that only its own callback, or a caller, cancels is taken to end with its work.
  const bool mayEnd = std::ranges::any_of(type.entries(), [](const EntryPoint& it) {
    return it.role != Role::StartUp && mayCancel(it) && !it.code->effects.has(Effect::Arm);
  });
  std::set<std::pair<std::string_view, double>> seen;
  for (const StoredSchedule& it : state.schedules)
    if (it.repeats && it.milliseconds && !mayEnd && seen.emplace(it.callback, *it.milliseconds).second)
      state.idleWakes.push_back({std::max(*it.milliseconds, shortestPeriodMs), it.trail, it.trail.front()});
}

/// A chat agent stores its messages with no call in view.
bool storesUnasked(const DurableClass& type) {
  const Framework* framework = type.type().framework;
  return framework && framework->provides("messages", type.type().version);
}

/// Every alarm is set for a day or less, and deletes everything without asking how old it is.
bool wipesItselfSoon(const DurableClass& type) {
  const auto isSoon = [&](const Step* arm) {
    return delayOf(type, *arm).longest.value_or(INFINITY) <= dayMs;
  };
  const auto isByAlarm = [](const Occurrence& way) {
    return way.entry->isWake() &&
           !findGuard(way.path, [](const Guard& it) { return it.condition.origins.has(Source::Clock); });
  };
  return !type.steps(Effect::Arm).empty() && std::ranges::all_of(type.steps(Effect::Arm), isSoon) &&
         std::ranges::any_of(type.steps(Effect::Wipe), [&](const Step* wipe) {
           return std::ranges::any_of(type.occurrences(*wipe), isByAlarm);
         });
}

} // namespace

StoredState::StoredState(const DurableClass& type)
    : holdsData(storesUnasked(type)), isAllInView(!type.isPartlyOutOfView() && type.exceededLimit().empty()) {
  addCells(type, *this);
  addSchedules(type, *this);
  addIdleWakes(type, *this);
  holdsData &= !type.type().framework || !type.type().framework->servesOneSession;
  if (wipesItselfSoon(type))
    signOfShortLife = concat("an alarm of ", ticked(type.name()), " deletes all its data anyway");
  cancelsOnWake = !type.entries().empty() && mayCancel(type.startUp());
}

double StoredState::wakesPerDay() const {
  double wakes = 0;
  for (const IdleWakes& it : idleWakes)
    wakes += prices::secondsPerDay * 1000 / it.periodMs;
  return wakes;
}

bool onlyMarksJob(const DurableClass& type, std::string_view key, const StoredCell& cell) {
  const auto startsAfresh = [&](const Detachment* job) {
    const Step* record = job->handOff.record;
    return record && record->is(Effect::Write) && record->place->key == key &&
           !type.sourcesBehind(record->value.origins).hasAny({Source::Stored, Source::Field});
  };
  const auto mayResume = [&](const Step* read) {
    return read->place->key == key &&
           std::ranges::any_of(type.occurrences(*read, anyStep), [](const Occurrence& it) {
             return it.entry->isWake() || it.entry->role == Role::StartUp;
           });
  };
  return !cell.isTable && !cell.sources.hasAny({Source::Input, Source::Unresolved, Source::Remote}) &&
         std::ranges::any_of(handedOffJobs(type, {}), startsAfresh) &&
         std::ranges::none_of(type.steps(Effect::Read), mayResume);
}

} // namespace durable
