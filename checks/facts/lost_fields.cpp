#include "checks/facts/lost_fields.h"

#include "checks/facts/endless_chains.h"
#include "checks/facts/field_use.h"
#include "checks/facts/paths.h"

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

/// A field that holds hibernatable sockets, and a loop that sends to each. They outlive the field, whichever
/// event wakes the object.
std::optional<LostField> lostSockets(const DurableClass& type, const Step& write) {
  if (!write.place || write.place->isStored() || !write.value.origins.has(Source::Socket))
    return std::nullopt;
  const FieldUse use(type, *write.place);
  const Occurrence kept = use.socketWrite();
  for (const Step* read : kept ? use.reads() : std::vector<const Step*>()) {
    const auto sendsToEach = [&](const Step* it) {
      return it->loop && it->loop->at.span.contains(read->at.span) && reaches(*it, {{Effect::Send}});
    };
    if (std::ranges::any_of(stepsOf(*read->owner), sendsToEach))
      if (LostField lost{type.occurrence(*read), kept}; lost.read)
        return lost;
  }
  return std::nullopt;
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
  if (sleepsWithSockets(type))
    for (const Step* write : type.steps(Effect::Assign))
      if (std::optional<LostField> lost = lostSockets(type, *write);
          lost && std::ranges::none_of(found, [&](const LostField& it) {
            return it.read.step().place->sharesKeyWith(*write->place);
          }))
        found.push_back(std::move(*lost));
  if (const Framework* framework = type.type().framework)
    for (const std::string_view name : framework->alarmFields)
      if (Occurrence write = lostSetting(type, name);
          write && std::ranges::none_of(
                       found, [&](const LostField& it) { return it.write.step().at == write.step().at; }))
        found.push_back({{}, std::move(write)});
  return found;
}

} // namespace durable
