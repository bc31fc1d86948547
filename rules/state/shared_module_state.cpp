#include "checks/facts/cells.h"
#include "checks/project/population.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

using Kind = Atom::Kind;

/// It is, or holds, the object itself, its context or its storage.
bool leadsToObject(const DurableClass& type, const Value& value, int depth = 2) {
  bool found = false;
  forEachAtomWithin(value, [&](const Atom& atom) {
    found |= atom.kind == Kind::Context || atom.kind == Kind::Storage || atom.kind == Kind::Sql ||
             atom.kind == Kind::Query;
    if (atom.kind == Kind::Object && atom.object->type)
      found |= atom.object->type == &type.type() ||
               (depth > 0 && std::ranges::any_of(atom.object->slots, [&](const Slot& it) {
                  return leadsToObject(type, it.value, depth - 1);
                }));
  });
  return found;
}

/// A key that is not a constant may be the object's name, or belong to one object only.
bool isKeyed(const Step& write) {
  const Atom* key = write.argument(0).constant();
  return write.has(Trait::Mutates) && write.arguments.size() > 1 &&
         (!key || (key->kind == Kind::String && !key->isExactString()));
}

bool isKeyedByObject(const DurableClass& type, const Step& write) {
  return write.has(Trait::Mutates) &&
         (isKeyed(write) || (write.arguments.size() > 1 && leadsToObject(type, write.argument(0))));
}

/// It raises a flag that then keeps every object from writing to its own storage or making its tables.
bool marksSetUp(const Step& write) {
  const auto isSkippedLater = [&](const Step& it) {
    return it.owner != write.owner ||
           it.findGuard([&](const Guard& guard) { return guard.condition.origins.mentions(*write.place); });
  };
  const auto setsUp = [](const Step& it) { return it.is(Effect::Write) || it.place->key == "sqlite_schema"; };
  return write.value.has(Kind::Boolean) && write.value.truth() == true &&
         reaches(stepsAround({&write}), {{Effect::Write, Effect::Read}, setsUp, isSkippedLater});
}

/// What of one object's own the write puts there. Empty if it is the same for all.
std::string_view ownStateIn(const DurableClass& type, const Step& write) {
  const Sources sources = sourcesOf(write.value);
  // A record of sums over all the objects is a statistic.
  if (write.has(Trait::Mutates) && !write.name.empty() && sources.has(Source::Adjusted))
    return "";
  // A set of all the objects of an isolate is a register, not one object's state.
  if (leadsToObject(type, write.value))
    return write.has(Trait::Mutates) && write.name.empty() && write.arguments.size() == 1 ? "" : "storage";
  if (sources.has(Source::Stored) && sources.has(Source::Remembered))
    return "stored data";
  if (sources.has(Source::Socket))
    return "sockets";
  const bool fillsOnce =
      write.findGuard([&](const Guard& it) { return it.condition.origins.mentions(*write.place); });
  if (fillsOnce && marksSetUp(write))
    return "set-up";
  if (sources.has(Source::Identity))
    return "id";
  return sources.has(Source::Input) && !sources.has(Source::Unresolved) && !fillsOnce ? "data" : "";
}

/// A read by an event that has not just set the variable itself.
Occurrence laterRead(const DurableClass& type, const Step& write) {
  const auto setsAfresh = [&](const Step& it) {
    return it.place == write.place && !it.has(Trait::Mutates) &&
           !it.findGuard([&](const Guard& guard) { return guard.condition.origins.mentions(*write.place); });
  };
  for (const Step* read : type.readsOf(*write.place)) {
    const bool onlyChanges =
        std::ranges::any_of(stepsOf(*read->owner).subspan(read->index), [&](const Step* it) {
          return it->is(Effect::Assign) && it->at.span.contains(read->at.span) && it->place &&
                 it->place->sharesKeyWith(*write.place);
        });
    for (Occurrence& way : onlyChanges ? std::vector<Occurrence>() : type.occurrences(*read))
      if ((way.entry->isAskedFor() || way.entry->isWake()) &&
          !reaches(stepsBefore(way.path), {{Effect::Assign}, setsAfresh}))
        return std::move(way);
  }
  return {};
}

void checkSharedModuleState(const DurableClass& type, Context& context) {
  std::set<std::pair<const void*, std::string_view>> reported;
  for (const Step* write : type.steps(Effect::Assign)) {
    const std::string_view state = write->place && write->place->isShared ? ownStateIn(type, *write) : "";
    if (state.empty() || reported.contains({write->place->owner, write->place->key}) ||
        std::ranges::any_of(Cells::of(type).changersOf(*write->place),
                            [&](const Step* it) { return isKeyedByObject(type, *it); }))
      continue;
    const Occurrence read = laterRead(type, *write);
    // There is no other reason to keep the storage there than for code that is not traced to read it.
    const bool isReadBack = (read && (state != "data" || !read.entry->isWake())) ||
                            (state == "storage" && type.readsOf(*write->place).empty()) || state == "set-up";
    if (!isReadBack || populationOf(context.project(), type).size == Population::Size::One)
      continue;
    reported.emplace(write->place->owner, write->place->key);
    Story story;
    story.reaching(type.occurrence(*write)).at(*write, concat("one object puts its ", state, " here"));
    if (read)
      story.at(read.step(), concat("another object's ", describe(*read.entry), " finds it here"));
    context.report({
        .at = write->at,
        .message = concat("the objects of ", ticked(type.name()), " in one isolate share ",
                          ticked(write->place->describe()),
                          state == "set-up" ? ", so only the first of them sets up its storage"
                                            : concat(", so one of them uses another's ", state)),
        .label = "shared by all objects in the isolate",
        .help = "keep it in a field of the object, and pass it to the functions that need it",
        .evidence = story,
    });
  }
}

} // namespace

Rule sharedModuleState() {
  return {.name = "shared-module-state",
          .summary = "One object's state is kept in a variable that other objects share.",
          .checkClass = checkSharedModuleState};
}

} // namespace durable::rules
