#include "checks/facts/cells.h"
#include "checks/facts/field_writes.h"
#include "checks/facts/requests.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

using Content = FieldWrites::Content;

/// Its memory lasts as long as its clients do, since their connections keep it awake and end with it.
bool livesWithConnections(const DurableClass& type) {
  const Framework* framework = type.type().framework;
  const bool frameworkHoldsSockets =
      framework && framework->hibernation != Hibernation::OnlyIfAccepted && !type.hibernatesSockets();
  // One that accepts other sockets for hibernation is meant to sleep while only those are open.
  return frameworkHoldsSockets || (!type.steps(Effect::AcceptSocket).empty() && !type.hibernatesSockets()) ||
         !type.steps(Effect::OpenSocket).empty();
}

bool isRequest(const EntryPoint& entry) {
  return entry.isAskedFor() && entry.role != Role::Socket && entry.role != Role::Hook &&
         (entry.role != Role::Handler || entry.isRoute());
}

/// A socket's message may leave something for a request too, unless that belongs to the socket.
bool isForRequests(const Occurrence& write, Content content) {
  const bool isMessage = write.entry->role == Role::Socket && content == Content::GivenOrMadeUp &&
                         !write.step().argument(0).origins.has(Source::Socket);
  return (isRequest(*write.entry) || isMessage) &&
         !write.step().value.origins.hasAny({Source::Stream, Source::Socket});
}

/// A count that is only reported is a statistic. One that is held against a limit, or is the answer, is
/// state.
bool countMatters(const Occurrence& write, const Occurrence& read) {
  const Place& count = *write.step().place;
  const auto isLimit = [&](const Step& it) {
    return anyTestIn(it.value, true, [&](const Comparison& test, bool) {
      return test.comparesSize() && (isMadeFrom(test.left, count) || isMadeFrom(test.right, count));
    });
  };
  const auto isAnswer = [&](const Step& it) {
    return !it.value.has(Atom::Kind::Object) && isMadeFrom(it.value, count) &&
           it.value.origins.outsidePlaces().empty();
  };
  return !write.step().value.origins.has(Source::Incremented) ||
         reaches(stepsAfter(read.path), {{Effect::Branch, Effect::Return}, isLimit}) ||
         (areOneEvent(write, read) &&
          reaches(stepsAfter(write.path), {{Effect::Return}, isAnswer, [&](const Step& it) {
                                             return it.owner == write.entry->code;
                                           }}));
}

/// What is dropped once there is too much of it is kept on a best-effort basis.
bool isCapped(const DurableClass& type, const Place& field) {
  return std::ranges::any_of(Cells::of(type).changersOf(field), [&](const Step* it) {
    return it->findGuard([&](const Guard& test) {
      const auto isOverLimit = [&](const Comparison& size, bool holds) {
        return holds && size.comparesSize() && isMadeFrom(size.right, field) && size.left.least() != 0.0;
      };
      return test.form == Guard::Form::Enclosing && test.anyTest(isOverLimit) &&
             (it->value.truth() == false ||
              (!it->has(Trait::Mutates) && test.condition.origins.has(Source::Counted)));
    });
  });
}

/// The field holds a time until which requests do some work, so that they skip it once the field is gone.
bool switchesWorkOn(const Place& field, const Occurrence& read) {
  const auto isStillAhead = [&](const Comparison& test, bool holds) {
    const Value& later = holds ? test.right : test.left;
    const Value& earlier = holds ? test.left : test.right;
    return test.comparesSize() && isMadeFrom(later, field) && earlier.origins.has(Source::Clock) &&
           !earlier.origins.mentions(field);
  };
  return std::ranges::any_of(stepsAfter(read.path), [&](const Step* it) {
    return it->reach().hasAny({Effect::Write, Effect::Remote}) && it->findGuard([&](const Guard& guard) {
      return guard.form != Guard::Form::PossibleExit && guard.anyTest(isStillAhead);
    });
  });
}

/// The request's answer hangs on a test of the field, and the write is no part of setting up or of caching.
bool turnsCallerAway(const FieldUse& use, const Occurrence& write, const Occurrence& read) {
  const auto asks = [&](const Step& it) {
    return (it.is(Effect::Branch) || it.value.has(Atom::Kind::Test)) &&
           it.value.origins.mentions(use.field());
  };
  const auto refuses = [&](const Step& it) {
    return it.guards && it.guards->condition.origins.mentions(use.field());
  };
  const auto caches = [](const Step& it) { return it.keepsInField() && canBeGotBack(it.value.origins); };
  const Value& answer = read.entry->code->result;
  const std::vector<const Step*> after = stepsAfter(read.path);
  const std::vector<const Step*> beside = stepsAround({&write.step()});
  const bool isWord = write.step().value.has(Atom::Kind::String) && !write.step().has(Trait::Mutates);
  // A switch that its own event asks for is a guard. One that is raised or read amid other work is about that
  // work.
  const bool isGuard =
      (write.step().value.has(Atom::Kind::Boolean) || isWord) &&
      (areOneEvent(write, read) || write.step().guards ||
       reaches(stepsAround(write.path), {waits | durableWrites, anyStep, anyStep}) ||
       reaches(stepsBefore(read.path), {waits}) || std::ranges::any_of(read.path, &Step::loop));
  return !isGuard && !reaches(beside, {{Effect::Assign}, caches}) &&
         reaches(after, {{Effect::Branch, Effect::Return}, asks}) &&
         ((!answer.isNothing() && answer.origins.mentions(use.field())) ||
          reaches(after, {{Effect::Throw}, refuses}));
}

bool needs(const FieldUse& use, const Occurrence& write, const Occurrence& read, Content content) {
  switch (content) {
  case Content::Total:
    return countMatters(write, read) &&
           (!use.onlyChanges(read.step()) || write.step().value.origins.has(Source::Incremented));
  case Content::Restriction: return turnsCallerAway(use, write, read) || switchesWorkOn(use.field(), read);
  default: return !use.isReplacedAfter(read);
  }
}

/// A request that needs what the write left, and has no other way to it.
Occurrence laterNeed(const DurableClass& type, const FieldUse& use, const Occurrence& write,
                     Content content) {
  for (const Step* step : use.reads())
    for (Occurrence& read : content != Content::Total && use.onlyChanges(*step) ? std::vector<Occurrence>()
                                                                                : type.occurrences(*step))
      if (isRequest(*read.entry) && needs(use, write, read, content) && !use.isRefilledFor(read))
        return std::move(read);
  return {};
}

/// The event stores the field, or the same data that it puts there.
bool isAlsoStored(const Occurrence& write, const Place& field) {
  const std::vector<const Place*> kept = inputsOf({&write.step().value, 1});
  const auto storesIt = [&](const Step& it) {
    const std::vector<const Place*> stored = inputsOf({&it.value, 1});
    return isMadeFrom(it.value, field) || std::ranges::find_first_of(stored, kept) != stored.end();
  };
  return reaches(stepsAround(write.path), {{Effect::Write}, storesIt});
}

void checkMemoryOnlyState(const DurableClass& type, Context& context) {
  if (livesWithConnections(type) || type.selfEscapes())
    return;
  std::set<std::tuple<const void*, std::string_view, std::string_view>> judged;
  std::set<const Place*> reported;
  std::map<Location, Finding> byFunction;
  for (const Step* step : type.steps(Effect::Recall)) {
    const FieldWrites use(FieldUse::of(type, *step));
    const Place& field = use.field();
    if (field.isStored() || !judged.emplace(field.owner, field.key, field.member).second ||
        use.isEverLoaded() || isCapped(type, field) || reported.contains(step->place))
      continue;
    for (const Content content : {Content::GivenOrMadeUp, Content::Total, Content::Restriction}) {
      const Occurrence write = use.lasting(content);
      const Occurrence read =
          write && isForRequests(write, content) ? laterNeed(type, use, write, content) : Occurrence();
      if (!read)
        continue;
      reported.insert(step->place);
      // Storing what one function records cures all its fields.
      const auto [entry, isFirst] = byFunction.try_emplace(write.step().owner->location());
      const bool isSaved = isAlsoStored(write, field);
      if (isFirst)
        entry->second = {
            .at = write.step().at,
            .message = concat(ticked(field.describe()),
                              isSaved ? " is stored but never read back" : " is kept in memory only", ", so ",
                              describe(*read.entry), " finds it gone once ", ticked(type.name()),
                              " has been idle for a short while or has restarted"),
            .label = isSaved ? "nothing loads this after a wake" : "nothing stores this",
            .help = concat(isSaved ? "" : "write it to storage here, and ",
                           "read it from storage or load it at start-up"),
            .evidence = Story()
                            .reaching(write)
                            .at(write.step(), "records it")
                            .reaching(read)
                            .at(read.step(), "a later request depends on it"),
        };
      else if (entry->second.at != write.step().at)
        entry->second.evidence.push_back({write.step().at, concat(ticked(field.describe()), " is lost too")});
      break;
    }
  }
  for (auto& [function, finding] : byFunction)
    context.report(std::move(finding));
}

} // namespace

Rule memoryOnlyState() {
  return {.name = "memory-only-state",
          .summary = "A request leaves something in a field only, and a later one depends on it.",
          .checkClass = checkMemoryOnlyState};
}

} // namespace durable::rules
