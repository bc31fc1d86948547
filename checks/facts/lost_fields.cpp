#include "checks/facts/lost_fields.h"

#include "checks/facts/endless_chains.h"
#include "checks/facts/field_writes.h"
#include "checks/facts/paths.h"
#include "checks/facts/requests.h"
#include "parsers/text.h"

#include <llvm/ADT/STLExtras.h>

namespace durable {
namespace {

using Content = FieldWrites::Content;

/// Its sockets stay open while it sleeps. An interval that comes with them keeps it awake.
bool sleepsWithSockets(const DurableClass& type) {
  const auto comesWithSockets = [&](const Step* interval) {
    return std::ranges::any_of(type.occurrences(*interval, notHandedOn), [](const Occurrence& it) {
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

Occurrence leftIn(const DurableClass& type, const FieldWrites& use, Content content) {
  return type.cached<Occurrence>(concat(std::to_string(static_cast<int>(content)), " left in ",
                                        std::to_string(use.field().id), use.field().member),
                                 [&] { return use.lasting(content); });
}

Occurrence socketPutIn(const DurableClass& type, const FieldWrites& use) {
  return type.cached<Occurrence>(concat("socket in ", std::to_string(use.field().id), use.field().member),
                                 [&] { return use.ofSocket(); });
}

/// An event that goes by a field of hibernatable sockets to send. They outlive the field, whichever event
/// wakes the object.
Occurrence sendBy(const DurableClass& type, const FieldUse& use, const Occurrence& kept) {
  const Place& field = use.field();
  for (const Step* step : use.reads()) {
    if (use.onlyChanges(*step) || use.hasOtherSource(*step))
      continue;

    const auto sendsByIt = [&](const Step* it) {
      const bool dependsOnIt =
          (it->loop && it->loop->subject.origins.mentions(field)) || it->at.span.contains(step->at.span) ||
          it->findGuard([&](const Guard& guard) { return guard.condition.origins.mentions(field); });
      return dependsOnIt &&
             reaches(*it, {{Effect::Send}, [](const Step& send) { return send.name == "send"; }});
    };
    // A getter only hands the sockets on, and its caller sends.
    for (Occurrence& read : type.occurrences(*step))
      for (const Step* from : llvm::reverse(read.path)) {
        const std::vector<const Step*> after = stepsAfter(*from);
        if (std::ranges::any_of(after, sendsByIt) && (from->loop || std::ranges::any_of(after, &Step::loop) ||
                                                      (!use.isRefilledFor(read) && !areOneEvent(read, kept))))
          return std::move(read);
        if (!from->owner->result.origins.mentions(field))
          break;
      }
  }
  return {};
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
  return field ? FieldWrites({type, *field}).lasting() : Occurrence();
}

bool isLoadedAsStored(const DurableClass& type, const Place& field) {
  return std::ranges::any_of(Cells::of(type).changesOf(field), [](const Change& it) {
    return it.kind == Change::Kind::Set && it.value.origins.has(Source::Stored) &&
           !it.value.origins.hasAny({Source::Input, Source::Field});
  });
}

/// Storing what one function records cures all its fields, so those are one loss.
void addLoss(std::vector<LostField>& found, LostField lost) {
  const auto known = std::ranges::find_if(found, [&](const LostField& it) {
    if (!lost.read || !it.read)
      return it.write.step().at == lost.write.step().at;
    return it.read.step().place->sharesKeyWith(*lost.read.step().place) ||
           (it.write.step().owner->function == lost.write.step().owner->function &&
            (it.read.step().owner->function == lost.read.step().owner->function ||
             lost.form != LostField::Form::NotStored));
  });
  if (known == found.end())
    found.push_back(std::move(lost));
  else if (lost.read && known->read.step().at != lost.read.step().at &&
           std::ranges::count(known->otherReads, lost.read.step().at, &Step::at) == 0)
    known->otherReads.push_back(&lost.read.step());
}

/// The fields that the handler reads, and that only an earlier event fills. If only a restart can come
/// between, it takes one that other events load, and that is thus meant to outlive a restart.
void addNeededFields(const DurableClass& type, const EntryPoint& handler, bool mayHibernate,
                     std::vector<LostField>& found) {
  for (Path& path : findAll(stepsOf(*handler.code), {{Effect::Recall}})) {
    const FieldWrites use(FieldUse::of(type, *path.back()));
    if (use.field().isStored() || use.onlyChanges(*path.back()))
      continue;
    const bool isLoaded = isLoadedAsStored(type, use.field());
    if (!mayHibernate && !isLoaded)
      continue;
    Occurrence read{&handler, std::move(path)};
    const bool needsSetUp = isLoaded || !use.isTestedBy(read);
    Occurrence write = needsSetUp ? leftIn(type, use, Content::SetUp) : Occurrence();
    const bool isSetUpElsewhere = bool(write);
    write = write ? write : leftIn(type, use, Content::GivenByCaller);
    if (!write && handler.role == Role::Socket)
      write = socketPutIn(type, use);
    else if (!write && handler.isWake() && type.steps(Effect::AcceptSocket).empty())
      write = use.markFor(read);
    write = write ? write : use.positionFor(read);
    if (write && !use.isRefilledFor(read) && !use.isReplacedAfter(read) &&
        !setsItItself(handler, write.step()))
      addLoss(found, {std::move(read), std::move(write),
                      isSetUpElsewhere ? LostField::Form::NotSetUp : LostField::Form::NotStored});
  }
}

/// The fields that the handler saves or sends, and that callers add to in memory until then.
void addUnflushedFields(const DurableClass& type, const EntryPoint& handler, std::vector<LostField>& found) {
  std::set<const Place*> judged;
  for (Path& read : findAll(stepsOf(*handler.code), {{Effect::Recall}})) {
    const Place& field = *read.back()->place;
    const Search flushes{{Effect::Write, Effect::Remote}, [&](const Step& it) { return isGiven(it, field); }};
    if (!field.isStored() && judged.insert(&field).second && reaches(stepsAfter(read), flushes))
      if (Occurrence write = FieldWrites({type, field}).unsavedAddition())
        addLoss(found, {{&handler, std::move(read)}, std::move(write), LostField::Form::NotFlushed});
  }
}

void addSocketFields(const DurableClass& type, std::vector<LostField>& found) {
  std::set<const Place*> judged;
  for (const Step* write : type.steps(Effect::Assign)) {
    if (!write->keepsInField() ||
        !(write->value.origins.has(Source::Socket) || write->argument(0).origins.has(Source::Socket)) ||
        !judged.insert(write->place).second)
      continue;
    const FieldWrites use({type, *write->place});
    if (Occurrence kept = socketPutIn(type, use))
      if (Occurrence read = sendBy(type, use, kept))
        addLoss(found, {std::move(read), std::move(kept)});
  }
}

} // namespace

std::vector<LostField> lostFields(const DurableClass& type, double hibernationMs) {
  std::vector<LostField> found;
  // Code out of view that is given the object as it starts may fill any field.
  if (reaches(stepsOf(*type.startUp().code),
              {{Effect::Escape}, [](const Step& step) { return step.name == "this"; }}))
    return found;
  std::vector<const EntryPoint*> lateWakes;
  for (const EntryPoint& entry : type.entries()) {
    const bool mayHibernate = followsHibernation(type, entry, hibernationMs);
    if (mayHibernate || entry.isWake())
      addNeededFields(type, entry, mayHibernate, found);
    if (mayHibernate && entry.isWake() && type.steps(Effect::AcceptSocket).empty())
      lateWakes.push_back(&entry);
  }
  for (const EntryPoint* handler : lateWakes)
    addUnflushedFields(type, *handler, found);
  if (sleepsWithSockets(type))
    addSocketFields(type, found);
  if (const Framework* framework = type.type().framework)
    for (const std::string_view name : framework->alarmFields)
      if (Occurrence write = lostSetting(type, name))
        addLoss(found, {{}, std::move(write)});
  return found;
}

} // namespace durable
