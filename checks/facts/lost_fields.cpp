#include "checks/facts/lost_fields.h"

#include "checks/facts/endless_chains.h"
#include "checks/facts/field_use.h"
#include "checks/facts/paths.h"
#include "checks/facts/requests.h"
#include "parsers/text.h"

namespace durable {
namespace {

/// Its sockets stay open while it sleeps. An interval that comes with them keeps it awake.
bool sleepsWithSockets(const DurableClass& type) {
  const auto comesWithSockets = [&](const Step* interval) {
    const auto isOfEvent = [](const Step& it) { return it.timing != Timing::Handler; };
    return std::ranges::any_of(type.occurrences(*interval, isOfEvent), [](const Occurrence& it) {
      return it.entry->role != Role::Rpc && !it.entry->isWake() &&
             ((it.entry->role != Role::Request && !it.entry->isRoute()) ||
              reaches(stepsAround(it.path), {{Effect::AcceptHibernatable}}));
    });
  };
  return type.hibernatesSockets() && std::ranges::none_of(type.steps(Effect::Interval), comesWithSockets);
}

/// Whether the object may have hibernated before this entry point runs.
bool followsHibernation(const DurableClass& type, const EntryPoint& entry, double hibernationMs) {
  // A listener that start-up puts on a library's object fires as the sockets' messages are given to that.
  const bool isListener =
      entry.role == Role::Handler && entry.name == "on" &&
      reaches(stepsOf(*type.startUp().code),
              {{Effect::Call}, [&](const Step& it) { return it.callee == entry.code; }, anyStep});
  if (entry.role == Role::Socket || isListener)
    return sleepsWithSockets(type);
  const auto wakesLate = [&](const Step* arm) {
    return std::ranges::count(type.wokenBy(*arm), &entry) > 0 &&
           delayOf(type, *arm).longest.value_or(hibernationMs) >= hibernationMs;
  };
  // A chain with no end outlasts the next restart, however short its period.
  const auto isEndless = [&](const EndlessChain& chain) {
    return chain.reArm.entry == &entry && chain.start;
  };
  const Framework* framework = type.type().framework;
  const bool isArmedOutOfView =
      type.steps(Effect::Arm).empty() && (type.isPartlyOutOfView() || (framework && framework->ownsAlarm));
  return entry.isWake() && (isArmedOutOfView || std::ranges::any_of(type.steps(Effect::Arm), wakesLate) ||
                            std::ranges::any_of(endlessChains(type), isEndless));
}

/// A field that holds hibernatable sockets, and an event that goes by it to send. They outlive the field,
/// whichever event wakes the object.
std::optional<LostField> lostSockets(const DurableClass& type, const Place& field) {
  const FieldUse use(type, field);
  const Occurrence kept = use.socketWrite();
  for (const Step* step : kept ? use.reads() : std::vector<const Step*>()) {
    const auto sendsByIt = [&](const Step* it) {
      const bool dependsOnIt =
          (it->loop && it->loop->subject.origins.mentions(field)) || it->at.span.contains(step->at.span) ||
          it->findGuard([&](const Guard& guard) { return guard.condition.origins.mentions(field); });
      return dependsOnIt &&
             reaches(*it, {{Effect::Send}, [](const Step& send) { return send.name == "send"; }});
    };
    if (Occurrence read =
            std::ranges::any_of(stepsAfter(*step), sendsByIt) ? type.occurrence(*step) : Occurrence();
        read && (step->loop || std::ranges::any_of(stepsAfter(*step), &Step::loop) ||
                 (!use.isRefilledFor(read) && !areOneEvent(read, kept))))
      return LostField{std::move(read), kept};
  }
  return std::nullopt;
}

/// The fields that the handler saves or sends, and that callers add to in memory until then.
std::vector<LostField> lostBeforeFlush(const DurableClass& type, const EntryPoint& handler) {
  std::vector<LostField> found;
  std::set<const Place*> judged;
  for (Path& read : findAll(stepsOf(*handler.code), {{Effect::Recall}})) {
    const Place& field = *read.back()->place;
    const Search flushes{{Effect::Write, Effect::Remote}, [&](const Step& it) { return isGiven(it, field); }};
    if (!field.isStored() && judged.insert(&field).second && reaches(stepsAfter(read), flushes))
      if (Occurrence write = FieldUse(type, field).unsavedAddition())
        found.push_back({{&handler, std::move(read)}, std::move(write)});
  }
  return found;
}

/// A wake that can run the very assignment does that work itself.
bool setsItItself(const EntryPoint& entry, const Step& write) {
  return entry.isWake() && !write.has(Trait::Mutates) &&
         reaches(stepsOf(*entry.code), {{Effect::Assign}, [&](const Step& it) { return it.at == write.at; }});
}

/// The caller's setting of a field that a framework's alarm goes by, unless some event loads it again.
Occurrence lostSetting(const DurableClass& type, std::string_view name) {
  const Place* field = nullptr;
  for (const Step* write : type.steps(Effect::Assign))
    for (const ClassValue* level = &type.type(); level && level->definition; level = level->base)
      if (write->place && write->place->key == name && write->place->owner == level->definition) {
        if (canBeGotBack(write->value.origins))
          return {};
        field = write->place;
      }
  return field ? FieldUse(type, *field).lastingWrite() : Occurrence();
}

} // namespace

std::vector<LostField> lostFields(const DurableClass& type, double hibernationMs) {
  std::vector<LostField> found;
  // Code out of view that is given the object as it starts may fill any field.
  if (reaches(stepsOf(*type.startUp().code),
              {{Effect::Escape}, [](const Step& step) { return step.name == "this"; }}))
    return found;
  std::map<std::pair<const Place*, std::string_view>, Occurrence> writes;
  for (const EntryPoint& entry : type.entries()) {
    if (!followsHibernation(type, entry, hibernationMs))
      continue;
    for (Path& path : findAll(stepsOf(*entry.code), {{Effect::Recall}})) {
      const Place& field = *path.back()->place;
      const FieldUse use = FieldUse::of(type, *path.back());
      if (field.isStored() || use.onlyChanges(*path.back()))
        continue;
      const auto [lasting, isNew] = writes.try_emplace({&field, path.back()->name});
      if (isNew)
        lasting->second = use.lastingWrite();

      Occurrence read{&entry, std::move(path)};
      Occurrence write = lasting->second;
      if (!write && entry.role == Role::Socket)
        write = type.cached<Occurrence>(concat("socket in ", std::to_string(field.id), read.step().name),
                                        [&] { return use.socketWrite(); });
      else if (!write && entry.isWake() && type.steps(Effect::AcceptSocket).empty())
        write = use.markFor(read);
      write = write ? write : use.positionFor(read);
      if (!write || use.isRefilledFor(read) || use.isReplacedAfter(read) || setsItItself(entry, write.step()))
        continue;
      const auto known = std::ranges::find_if(found, [&](const LostField& it) {
        // Storing what one function records cures all its fields.
        return it.read.step().place == &field ||
               (it.write.step().owner->function == write.step().owner->function &&
                it.read.step().owner->function == read.step().owner->function);
      });
      if (known == found.end())
        found.push_back({std::move(read), write});
      else if (known->read.step().at != read.step().at &&
               std::ranges::count(known->otherReads, read.step().at, &Step::at) == 0)
        known->otherReads.push_back(&read.step());
    }
  }
  for (const EntryPoint& handler : type.entries())
    if (handler.isWake() && type.steps(Effect::AcceptSocket).empty() &&
        followsHibernation(type, handler, hibernationMs))
      for (LostField& lost : lostBeforeFlush(type, handler))
        if (std::ranges::none_of(found, [&](const LostField& it) {
              return it.read.step().place == lost.read.step().place ||
                     it.write.step().owner->function == lost.write.step().owner->function;
            }))
          found.push_back(std::move(lost));
  std::set<const Place*> judged;
  for (const Step* write :
       sleepsWithSockets(type) ? type.steps(Effect::Assign) : std::vector<const Step*>()) {
    const auto isReported = [&](const LostField& it) {
      return it.read.step().place->sharesKeyWith(*write->place);
    };
    if (write->keepsInField() &&
        (write->value.origins.has(Source::Socket) || write->argument(0).origins.has(Source::Socket)) &&
        judged.insert(write->place).second && std::ranges::none_of(found, isReported))
      if (std::optional<LostField> lost = lostSockets(type, *write->place))
        found.push_back(std::move(*lost));
  }
  if (const Framework* framework = type.type().framework)
    for (const std::string_view name : framework->alarmFields)
      if (Occurrence write = lostSetting(type, name);
          write && std::ranges::none_of(
                       found, [&](const LostField& it) { return it.write.step().at == write.step().at; }))
        found.push_back({{}, std::move(write)});
  return found;
}

} // namespace durable
