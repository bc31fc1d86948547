#include "checks/storage/held_lists.h"

#include "checks/trace/query.h"

namespace durable::storage {
namespace {

bool hasMark(const Value& value, Source mark) {
  return std::ranges::any_of(originsWithin(value), [&](Origins it) { return it.has(mark); });
}

template <typename Wanted>
const Place* placeWithin(const Value& value, const Wanted& wanted) {
  for (const Origins origins : originsWithin(value))
    for (const Place* place : origins.places())
      if (wanted(*place))
        return place;
  return nullptr;
}

bool isSameCell(const Place& a, const Place& b) {
  return a.source == b.source && a.owner == b.owner && a.key == b.key;
}

/// The values that a write or an assignment stores, each under the name of its innermost record's member.
void addParts(std::string_view name, const Value& value, std::vector<Slot>& parts, int depth = 3) {
  const Atom* record = value.count == 1 && !value.open ? value.find(Atom::Kind::Object) : nullptr;
  if (!record || record->object->shape != Object::Shape::Record || record->object->slots.empty() ||
      depth == 0) {
    parts.push_back({name, value});
    return;
  }
  for (const Slot& slot : record->object->slots)
    addParts(slot.name, slot.value, parts, depth - 1);
}

std::vector<Slot> partsOf(const Step& step) {
  std::vector<Slot> parts;
  // The step's own value has the origins of all its parts.
  addParts(step.place->member, step.value, parts);
  step.owner->effort->spend(parts.size());
  return parts;
}

class ListFinder {
public:
  explicit ListFinder(const DurableClass& type) : type_(type) {
    for (const Effect effect : {Effect::Assign, Effect::Write, Effect::Delete})
      std::ranges::copy_if(type.steps(effect), std::back_inserter(changes_), [](const Step* it) {
        return it->place && !it->place->key.empty() && !it->has(Trait::OnShortLived);
      });
  }

  std::vector<HeldList> lists() {
    for (const Step* step : changes_)
      if (step->has(Trait::Lengthens) && !isOnLoadedField(*step))
        add(*step->place, *step);
    for (const Step* step : changes_)
      if (!step->has(Trait::Mutates) || !step->name.empty())
        addIfCopiedLonger(*step);
    std::erase_if(lists_, [&](HeldList& list) { return !judge(list); });
    return std::move(lists_);
  }

private:
  void add(const Place& place, const Step& step) {
    const auto known = std::ranges::find(lists_, &place, &HeldList::place);
    (known == lists_.end() ? lists_.emplace_back(HeldList{&place}) : *known).additions.push_back(&step);
  }

  /// A push onto a field is noted for the key that the field was loaded from too.
  static bool isOnLoadedField(const Step& step) {
    const auto later = std::span(step.owner->steps).subspan(step.index + 1);
    const auto end = std::ranges::find_if(later, [&](const Step* it) { return it->at != step.at; });
    return step.place->isStored() &&
           std::any_of(later.begin(), end, [](const Step* it) { return it->keepsInField(); });
  }

  /// A list that was looked up with what several cells hold is noted for each of them.
  static bool mayBeOnAnother(const Step* push) {
    const Step& step = *push;
    step.owner->effort->spend(step.owner->steps.size());
    return std::ranges::any_of(step.owner->steps, [&](const Step* it) {
      return it->at == step.at && it->has(Trait::Lengthens) && it->place &&
             it->place->source == step.place->source && it->place->key != step.place->key;
    });
  }

  /// `[...old, item]` or `old.concat(item)` is put where `old` came from.
  void addIfCopiedLonger(const Step& step) {
    if (!hasMark(step.value, Source::Extended))
      return;
    for (const auto& [name, value] : partsOf(step)) {
      const std::string_view member = name;
      const Place* old = placeWithin(
          value, [&](const Place& it) { return isSameCell(it, *step.place) && it.member == member; });
      const bool isLonger = std::ranges::any_of(value.atoms(), [](const Atom& it) {
        return it.kind == Atom::Kind::Object && it.object->contents.has(Source::Extended);
      });
      // `has(item) ? old : [...old, item]`
      bool isTested = false;
      forEachTermOf(value, [&](const Term& term) {
        isTested |= old && term.guards && term.guards->condition.origins.mentions(*old);
      });
      // A field that is loaded from there is judged for itself.
      const auto isItsField = [&](const Place& it) {
        return !it.isStored() && isLoadedFrom(it, *step.place);
      };
      if (old && !isTested && !(old->isStored() && placeWithin(value, isItsField)) && isLonger)
        add(*old, step);
    }
  }

  bool isLoadedFrom(const Place& field, const Place& key) const {
    type_.effort().spend(changes_.size());
    return std::ranges::any_of(changes_, [&](const Step* it) {
      return it->is(Effect::Assign) && isSameCell(*it->place, field) && it->value.origins.mentions(key);
    });
  }

  /// The key that a field is loaded from, or the place itself if it is stored.
  const Place* keyOf(const Place& place) const {
    if (place.isStored())
      return &place;
    for (const Step* step : changes_)
      if (step->is(Effect::Assign) && !step->has(Trait::Lengthens) && isSameCell(*step->place, place))
        if (const Place* key =
                placeWithin(step->value, [](const Place& it) { return it.isStored() && !it.key.empty(); }))
          if (saves(place, *key))
            return key;
    return nullptr;
  }

  /// Whether the write stores the whole list, and not its length or one item.
  static bool holdsAll(const Step& write, const Place& list) {
    const auto isIt = [&](const Place& it) {
      return isSameCell(it, list) && (it.member.empty() || it.member == list.member);
    };
    const auto holds = [&](const Slot& part) {
      // Of a table or a pattern of keys, a plain mention may be of one item.
      const bool isOneOfMany = write.query || write.place->key.find(wildcard) != std::string_view::npos;
      return placeWithin(part.value, isIt) &&
             (!part.value.origins.has(Source::Counted) || part.value.has(Atom::Kind::Object)) &&
             !hasMark(part.value, Source::Unresolved) &&
             (!isOneOfMany || (list.isStored() ? hasMark(part.value, Source::Extended) : isOnlyRow(write)));
    };
    return write.is(Effect::Write) && !write.loop && std::ranges::any_of(partsOf(write), holds);
  }

  static bool isOnlyRow(const Step& write) {
    return write.query && !write.has(Trait::Appends) &&
           !write.value.origins.hasAny({Source::Input, Source::Random});
  }

  bool saves(const Place& list, const Place& key) const {
    return std::ranges::any_of(
        changes_, [&](const Step* it) { return isSameCell(*it->place, key) && holdsAll(*it, list); });
  }

  /// Whether the step takes something out of the list, or puts something else in its place.
  static bool shortens(const Step& step, const Place& list, const Place* key, bool& replaces) {
    const auto isOwn = [&](const Place& it) { return isSameCell(it, list) || (key && isSameCell(it, *key)); };
    if (!isOwn(*step.place) || (step.has(Trait::Lengthens) && !hasMark(step.value, Source::Cut)))
      return false;
    replaces = step.is(Effect::Delete);
    if (replaces || step.traits.hasAny({Trait::Lengthens, Trait::EveryRow}) || step.name == "length")
      return !step.has(Trait::Lengthens);
    if (step.has(Trait::Mutates) && step.name.empty())
      return step.value.isNothing() && step.place->member == list.member;
    for (const auto& [name, value] : partsOf(step)) {
      if (!name.empty() && !list.member.empty() && name != list.member)
        continue;
      if (hasMark(value, Source::Cut) && placeWithin(value, isOwn))
        return true;
      replaces |= (name.empty() || name == list.member) && !placeWithin(value, isOwn);
    }
    return replaces;
  }

  /// The length that the step cuts the list down to, by its `slice` or by the test before it.
  double capBy(const Step& cut, const Place& list) const {
    double cap = 0;
    for (const Slot& part : partsOf(cut))
      for (const Atom& atom : part.value.atoms())
        if (const Extent* extent = atom.kind == Atom::Kind::Object ? atom.object->extent : nullptr;
            extent && std::isfinite(extent->most))
          cap = std::max(cap, extent->most);
        else if (atom.kind == Atom::Kind::Portion && std::isfinite(atom.number))
          cap = std::max(cap, atom.number);
    const auto caps = [&](const Value& size, const Value& most) {
      if (cap == 0 && size.origins.has(Source::Counted) && size.origins.mentions(list))
        cap = most.least().value_or(0);
      return cap > 0;
    };
    findGuardAbove(type_, cut, [&](const Comparison& test, bool) {
      return test.comparesSize() && (caps(test.left, test.right) || caps(test.right, test.left));
    });
    return cap;
  }

  /// A record that holds what a caller sent takes a few hundred bytes, as against a number or a time.
  static bool addsRecords(const HeldList& list) {
    return std::ranges::any_of(list.additions, [](const Step* it) {
      bool found = false;
      forEachAtomWithin(it->value, [&](const Atom& atom) {
        found |= atom.kind == Atom::Kind::Object && atom.object->shape == Object::Shape::Record &&
                 atom.object->contents.has(Source::Input);
      });
      return found;
    });
  }

  /// Only the alarm's handler sets the alarm.
  bool isNeverWoken(const Occurrence& way) const {
    return way.entry->role == Role::Alarm && !type_.isPartlyOutOfView() &&
           std::ranges::all_of(type_.steps(Effect::Arm), [&](const Step* arm) {
             return std::ranges::all_of(waysTo(type_, *arm),
                                        [&](const Occurrence& it) { return it.entry == way.entry; });
           });
  }

  /// False if something bounds it.
  bool judgeRemovals(HeldList& list, const Place* key) const {
    type_.effort().spend(changes_.size());
    const bool hasRecords = addsRecords(list);
    std::vector<std::pair<const Step*, bool>> removals;
    for (const Step* step : changes_) {
      bool replaces = false;
      if (!shortens(*step, *list.place, key, replaces))
        continue;
      if (const double cap = hasRecords ? capBy(*step, *list.place) : 0; cap >= manyItems)
        list.cap = cap;
      // To save a field that was cut is no second cut.
      else if (list.cap == 0 || list.place->isStored() || !step->is(Effect::Write))
        removals.emplace_back(step, replaces);
    }
    for (const auto& removal : removals) {
      const Step* const step = removal.first;
      const bool replaces = removal.second;
      if (std::ranges::count(list.additions, step) > 0)
        return false;
      // A default for a list that is not there yet, and the first value of a field, remove nothing.
      if (replaces && !step->is(Effect::Delete) && step->findGuard([&](const Guard& it) {
            return it.form == Guard::Form::Enclosing && !it.condition.origins.has(Source::Counted) &&
                   it.condition.origins.mentions(*step->place) && !hasOtherMember(it, *list.place);
          }))
        continue;
      for (const Occurrence& way : waysTo(type_, *step)) {
        if ((replaces && way.entry->role == Role::StartUp) || (list.cap > 0 && isNeverWoken(way)))
          continue;
        if (runsByItself(type_, way) || runsWith(way, list.additions) ||
            (replaces && isUsedUp(way, *list.place)))
          return false;
        list.isManaged |= !replaces;
      }
    }
    return true;
  }

  static bool hasOtherMember(const Guard& guard, const Place& list) {
    return std::ranges::any_of(guard.condition.origins.places(), [&](const Place* it) {
      return !it->member.empty() && it->member != list.member;
    });
  }

  /// The run that empties it has gone through it or sent it somewhere, as with a queue.
  static bool isUsedUp(const Occurrence& way, const Place& list) {
    const auto mentions = [&](const Value& value) {
      return placeWithin(value,
                         [&](const Place& it) { return isSameCell(it, list) && it.member == list.member; });
    };
    return std::ranges::any_of(stepsAround(way.path), [&](const Step* step) {
      return (step->loop && mentions(step->loop->subject)) ||
             (step->is(Effect::Return) && mentions(step->value)) ||
             (step->is(Effect::Remote) && std::ranges::any_of(step->arguments, mentions));
    });
  }

  bool judge(HeldList& list) const {
    const Place& place = *list.place;
    const auto isStored = [&](const Step* it) {
      return it->is(Effect::Write) && it->value.origins.mentions(place);
    };
    type_.effort().spend(changes_.size());
    if (std::ranges::none_of(changes_, isStored))
      return false;
    const Place* key = keyOf(place);
    const auto consultsIt = [&](const Guard& guard) {
      return std::ranges::any_of(guard.condition.origins.places(), [&](const Place* it) {
        return isSameCell(*it, place) && it->member == place.member;
      });
    };
    const auto consultsState = [](const Guard& guard) {
      return guard.anyTest([](const Comparison& test, bool) {
        return test.operation == "==" && test.left.origins.hasAny({Source::Stored, Source::Field}) &&
               !test.right.isNothing();
      });
    };
    const Search save{{Effect::Write}, [&](const Step& it) {
                        return key && isSameCell(*it.place, *key) && holdsAll(it, place);
                      }};
    bool isRepeatable = false;
    bool isTested = false;
    bool isUnconditional = false;
    bool needsFailure = true;
    for (const Step* addition : list.additions)
      for (const Occurrence& way : waysTo(type_, *addition)) {
        if (way.entry->role == Role::StartUp || runsOnce(way))
          continue;
        isTested |= findGuard(way.path, consultsIt) != nullptr;
        isRepeatable = true;
        isUnconditional |= !findGuard(way.path, consultsState);
        needsFailure &= way.entry->servesCaller() && std::ranges::any_of(way.path, &Step::isInCatch);
        if (!list.save && save.accept(*addition))
          list.save = way;
        for (size_t depth = way.path.size(); !list.save && depth-- > 0;)
          if (const Path rest = findFirst(stepsAfter(*way.path[depth]), save); !rest.empty())
            list.save = {way.entry,
                         joined({way.path.begin(), way.path.begin() + static_cast<long>(depth)}, rest)};
      }
    for (const Step* step : list.save || place.isStored() ? Steps() : changes_)
      if (save.accept(*step))
        list.save = type_.occurrence(*step);
    if (std::ranges::all_of(list.additions, mayBeOnAnother) &&
        !(list.save && hasMark(list.save.step().value, Source::Extended)))
      return false;
    if (!isUnconditional && !isTested)
      list.doubt = "it is added to only in some states of the object";
    else if (needsFailure)
      list.doubt = "it is added to only when a request fails";
    else if (list.save && isEditOfSetUp(list))
      list.doubt = "it is set up elsewhere, and only a caller adds to it";
    // Code that caps a list expects it to grow, whatever else it tests.
    return isRepeatable && !expires() && judgeRemovals(list, key) && (!isTested || list.cap > 0);
  }

  /// A list that never starts empty, and whose items have no time or id of their own, is no log.
  bool isEditOfSetUp(const HeldList& list) const {
    const Step& save = list.save.step();
    return list.place->isStored() && list.place->member.empty() && !save.value.has(Atom::Kind::Object) &&
           !save.query && list.save.entry->role != Role::Socket && !runsByItself(type_, list.save) &&
           list.additions[0]->has(Trait::Lengthens) &&
           !list.additions[0]->value.origins.hasAny({Source::Clock, Source::Random});
  }

  bool expires() const {
    return std::ranges::any_of(type_.steps(Effect::Wipe), [&](const Step* wipe) {
      return std::ranges::any_of(waysTo(type_, *wipe),
                                 [&](const Occurrence& it) { return runsByItself(type_, it); });
    });
  }

  const DurableClass& type_;
  std::vector<const Step*> changes_;
  std::vector<HeldList> lists_;
};

} // namespace

std::vector<Origins> originsWithin(const Value& value) {
  std::vector<Origins> all{value.origins};
  for (const Atom& atom : value.atoms())
    if (atom.kind == Atom::Kind::Object && atom.object->shape != Object::Shape::Instance)
      all.push_back(atom.object->contents);
  return all;
}

const std::vector<HeldList>& heldListsOf(const DurableClass& type) {
  return type.cached<std::vector<HeldList>>("", [&] { return ListFinder(type).lists(); });
}

} // namespace durable::storage
