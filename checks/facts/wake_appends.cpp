#include "checks/facts/wake_appends.h"

#include "checks/facts/paths.h"
#include "checks/platform/vocabulary.h"
#include "parsers/text.h"

namespace durable {
namespace {

using Kind = Atom::Kind;

std::string_view wakeEventIn(const Value& record) {
  std::string_view event;
  forEachAtomWithin(record, [&](const Atom& atom) {
    if (event.empty() && atom.kind == Kind::String && vocabulary::isWakeEvent(atom.text))
      event = atom.text;
  });
  return event;
}

std::string_view wakeEventGivenTo(const Step& call) {
  for (const Value& argument : call.arguments)
    if (const std::string_view event = wakeEventIn(argument); !event.empty())
      return event;
  return {};
}

/// Whether one of the call's arguments is the record, or a literal part of it.
bool namesRecord(const Step& call, const Step& write) {
  std::vector<Atom> parts;
  forEachAtomWithin(write.value, [&](const Atom& atom) { parts.push_back(atom); });
  bool found = (write.value.origins.has(Source::WakeWord) || call.has(Trait::SharesTrace)) &&
               !wakeEventGivenTo(call).empty();
  for (const Value& argument : call.arguments)
    forEachAtomWithin(argument, [&](const Atom& atom) {
      found |=
          (atom.kind == Kind::String || atom.kind == Kind::Object) && std::ranges::count(parts, atom) > 0;
    });
  return found;
}

/// The site gives something to look a record up by, which is the same on each wake.
bool givesStableKey(const Step& site) {
  bool hasKey = false;
  // Beside a record there may be options, which are no key of it.
  const bool isRecordApart =
      site.has(Trait::SharesTrace) && std::ranges::any_of(site.arguments, [](const Value& it) {
        return it.has(Kind::Object) && !wakeEventIn(it).empty();
      });
  for (const Value& argument : site.arguments) {
    const std::string_view event = wakeEventIn(argument);
    const auto isKey = [&](const Slot& it) {
      return !it.value.origins.hasAny({Source::Random, Source::Clock}) && !it.value.has(Kind::Object) &&
             (!it.value.origins.has(Source::WakeWord) || (it.value.constant() && it.value.string() != event));
    };
    forEachAtomWithin(argument, [&](const Atom& atom) {
      hasKey |= atom.kind == Kind::Object && !(isRecordApart && event.empty()) &&
                std::ranges::any_of(atom.object->slots, isKey);
    });
  }
  return hasKey;
}

/// A shared trace has the branches for every kind of record, and this one may be for another kind.
bool choosesOtherRecords(const Guard& guard, std::string_view event) {
  return guard.anyTest([&](const Comparison& test, bool holds) {
    const std::string_view kind = test.right.string();
    return test.operation == "==" && !kind.empty() &&
           (holds ? kind != event && guard.form != Guard::Form::PossibleExit : kind == event);
  });
}

/// The path, and the ways into a shared trace on it from calls that give a wake record.
std::vector<Path> waysAlong(const DurableClass& type, const EntryPoint& entry, const Path& path) {
  std::vector<Path> ways{path};
  for (auto call = path.begin(); call + 1 != path.end(); ++call)
    for (const Step* other : type.callersOf(*(*call)->callee))
      if (other != *call && other->has(Trait::SharesTrace) && other->startsNow() &&
          !wakeEventGivenTo(*other).empty())
        for (const Occurrence& way : type.occurrences(*other))
          if (way.entry == &entry)
            ways.push_back(joined(way.path, {call + 1, path.end()}));
  return ways;
}

class AppendJudge {
public:
  explicit AppendJudge(const DurableClass& type) : type_(type) {
    for (const EntryPoint& entry : type.entries())
      if (entry.role == Role::StartUp || entry.isWake())
        for (const Path& path : findAll(stepsOf(*entry.code), {durableWrites}))
          if (!path.back()->is(Effect::Wipe))
            changedOnWake_.push_back(path.back()->place);
  }

  std::optional<WakeAppend> judge(const EntryPoint& entry, const Path& path) const {
    const Step& write = *path.back();
    const auto site = std::find_if(path.begin(), path.end() - 1,
                                   [&](const Step* call) { return namesRecord(*call, write); });
    WakeAppend append{{&entry, path}, *site, wakeEventIn(write.value)};
    append.event = append.event.empty() ? wakeEventGivenTo(*append.site) : append.event;
    if (append.site->has(Trait::SharesTrace) &&
        findGuard(Path(site + 1, path.end()),
                  [&](const Guard& guard) { return choosesOtherRecords(guard, append.event); }))
      return std::nullopt;
    if (entry.role != Role::StartUp && append.event.empty())
      return std::nullopt;
    const Search toSite{{append.site->effect}, [&](const Step& step) { return step.at == append.site->at; }};
    if (!Paths(type_, Scenario::Succeeding, toSite, [&](const Value& it) {
           return !breaksChain(it);
         }).must(*entry.code))
      return std::nullopt;
    if (isLookedUpFirst(append, {site + 1, path.end()}) || isTriedOnce(path) ||
        (append.event.empty() && refillsTable(path)))
      return std::nullopt;
    findArm(append, static_cast<size_t>(site - path.begin()));
    return append;
  }

private:
  /// The helper looks for the record before it adds it: on its way to the write, or in an earlier loop that
  /// sifts the batch.
  static bool isLookedUpFirst(const WakeAppend& append, const Path& inHelper) {
    const auto looksUp = [&](const Value& condition) {
      const auto namesEvent = [&](const Comparison& test, bool) {
        return !append.event.empty() && test.right.string() == append.event;
      };
      return condition.origins.mentions(*append.write.step().place) &&
             ((givesStableKey(*append.site) && !condition.origins.has(Source::Random)) ||
              anyTestIn(condition, true, namesEvent));
    };
    const auto asksIfThere = [](const Comparison& test, bool) {
      return test.operation.empty() || test.right.isNothing();
    };
    const auto sifts = [&](const Step* it) {
      return it->is(Effect::Branch) && it->loop && looksUp(it->value) &&
             anyTestIn(it->value, true, asksIfThere);
    };
    return findGuard(inHelper, [&](const Guard& it) { return looksUp(it.condition); }) ||
           std::ranges::any_of(stepsBefore(inHelper), sifts);
  }

  /// A condition that may come out differently on the next wake because of this one.
  bool breaksChain(const Value& condition) const {
    const Origins origins = condition.origins;
    if (origins.isCutShort() ||
        type_.sourcesBehind(origins).hasAny({Source::Unresolved, Source::Sockets, Source::PendingAlarm}))
      return true;
    return std::ranges::any_of(type_.placesBehind(origins), [&](const Place* consulted) {
      return consulted->isStored() && (consulted->key.empty() || consulted->key == "sqlite_schema" ||
                                       std::ranges::any_of(changedOnWake_, [&](const Place* changed) {
                                         return changed->sharesKeyWith(*consulted);
                                       }));
    });
  }

  /// The whole table was emptied first, so it does not grow.
  static bool refillsTable(const Path& write) {
    const auto empties = [&](const Step& step) {
      return step.place == write.back()->place && step.has(Trait::EveryRow);
    };
    return reaches(stepsBefore(write), {{Effect::Delete}, empties});
  }

  /// `try { ALTER TABLE ...; INSERT ... } catch {}` gets past its first statement only once, and so does a
  /// row of constants, whose key is taken the second time.
  static bool isTriedOnce(const Path& path) {
    const bool isInTry = std::ranges::any_of(path, [](const Step* on) {
      return std::ranges::any_of(stepsOf(*on->owner).subspan(on->index),
                                 [](const Step* it) { return it->has(Trait::Speculative); });
    });
    const Step& write = *path.back();
    return isInTry && ((write.has(Trait::UsesSql) && write.value.origins.sources.empty()) ||
                       reaches(stepsBefore(path),
                               {{Effect::Read}, [](const Step& it) { return it.has(Trait::OnlyOnce); }}));
  }

  void findArm(WakeAppend& append, size_t siteDepth) const {
    const Path& path = append.write.path;
    const Place& log = *path.back()->place;
    const std::vector<const Step*> after = stepsAfter(Path(
        path.begin() + static_cast<long>(siteDepth) + (siteDepth + 1 < path.size() ? 1 : 0), path.end()));
    // What the append itself makes true, such as "the log has unsent entries", stands in nobody's way.
    const auto isOpen = [&](const Step& step) {
      return step.startsNow() && !step.findGuard([&](const Guard& guard) {
        return std::ranges::any_of(
                   type_.placesBehind(guard.condition.origins),
                   [&](const Place* place) { return place->isStored() && !place->sharesKeyWith(log); }) &&
               !std::ranges::any_of(path, [&](const Step* own) {
                 return own->findGuard([&](const Guard& shared) { return shared.at == guard.at; });
               });
      });
    };
    // An alarm that is set only after a failure is not the one that keeps a healthy object busy.
    const Paths& healthy = Paths::in(type_, Scenario::Succeeding);
    append.arm = findFirst(after, healthy.within({{Effect::Arm}, anyStep, isOpen}));
    append.armsUnconditionally = !append.arm.empty();
    for (const Search& search : {healthy.within({{Effect::Arm}}), Search{{Effect::Arm}}})
      append.arm = append.arm.empty() ? findFirst(after, search) : append.arm;
  }

  const DurableClass& type_;
  std::vector<const Place*> changedOnWake_;
};

} // namespace

std::vector<WakeAppend> wakeAppends(const DurableClass& type) {
  std::vector<WakeAppend> found;
  const auto appends = [](const Step& step) { return step.has(Trait::Appends); };
  if (std::ranges::none_of(type.steps(Effect::Write), [&](const Step* step) { return appends(*step); }))
    return found;
  const AppendJudge judge(type);
  for (const EntryPoint& entry : type.entries())
    if (entry.role == Role::StartUp || entry.isWake())
      for (const Path& path : findAll(stepsOf(*entry.code), {{Effect::Write}, appends}))
        for (const Path& way : waysAlong(type, entry, path))
          if (std::optional<WakeAppend> append = judge.judge(entry, way))
            found.push_back(std::move(*append));
  return found;
}

} // namespace durable
