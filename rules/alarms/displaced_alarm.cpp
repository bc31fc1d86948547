#include "checks/facts/cells.h"
#include "checks/facts/purposes.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

using Care = Purpose::Care;

/// An alarm that is set or deleted without regard to work that is due earlier.
struct Displacement {
  enum class Form : uint8_t { ForOneItem, ForOtherPurpose, ForSomeDeadlines, NeverSetAgain, Deletes };

  Form form;
  Occurrence call;
  /// The work that suffers, and the arm that had it in mind.
  Duty victim;

  Occurrence victimsArm;
  bool leavesPending = false;
  /// Nothing but the removal of old items is late.
  bool isMild = false;
};

/// The event goes on to set the alarm by other code, which has the last word.
bool isSetAgain(const Occurrence& arm) {
  return reaches(stepsAfter(arm.path),
                 {{Effect::Arm}, [&](const Step& it) { return it.at != arm.step().at; }});
}

bool addsItem(const Step& write) {
  if (write.has(Trait::OnRows))
    return write.filter.empty() && !writesFixedRow(write);
  return !write.place->isSingle() || write.has(Trait::Appends) ||
         (write.has(Trait::Mutates) && write.name.empty());
}

class Displacements {
public:
  Displacements(const DurableClass& type, const EntryPoint& handler, double soonMs)
      : type_(type), handler_(handler), soonMs_(soonMs), purposes_(type, handler) {}

  std::vector<Displacement> all() const {
    std::vector<Displacement> found;
    for (const Purpose& purpose : purposes_.all())
      for (const auto form :
           {&Displacements::byOwnItem, &Displacements::bySomeDeadlines, &Displacements::byOtherPurpose})
        if (std::optional<Displacement> it = (this->*form)(purpose); it && !isSetAgain(purpose.arm)) {
          found.push_back(std::move(*it));
          break;
        }
    for (const Step* deletion : type_.steps(Effect::Disarm))
      for (const Occurrence& way : type_.waysTo(*deletion))
        if (std::optional<Displacement> it = byDeletion(way))
          found.push_back(std::move(*it));
    return found;
  }

private:
  bool isSoon(const Purpose& purpose) const {
    return !purpose.arm.step().value.open && purpose.delay.longest.value_or(soonMs_) < soonMs_;
  }

  /// Each item has its own time, and the alarm is set for the newest.
  std::optional<Displacement> byOwnItem(const Purpose& purpose) const {
    const Value& time = purpose.arm.step().value;
    const bool varies = time.origins.has(Source::Input);
    if (purpose.care == Care::KeepsEarlier || (purpose.care == Care::LeavesAny && !varies) ||
        isSoon(purpose) || time.origins.hasAny({Source::Stored, Source::Field, Source::Unresolved}))
      return std::nullopt;
    const std::vector<ReArm>& reArms = reArmsOf(type_, handler_);
    const auto forNextItem = std::ranges::find_if(
        reArms, [](const ReArm& it) { return !it.failure && it.step().value.count == 0; });
    for (const Step* write : purpose.writes) {
      bool holdsTime = varies && sourcesOf(write->value).has(Source::Input);
      forEachAtomWithin(write->value, [&](const Atom& it) {
        holdsTime |= it.kind == Atom::Kind::Time && it.number == purpose.delay.longest;
      });
      const auto duty = std::ranges::find_if(purpose.duties, [&](const Duty* it) {
        return it->isDeadline && it->cell->sharesKeyWith(*write->place);
      });
      const bool feedsNextAlarm = varies && forNextItem != reArms.end() &&
                                  (forNextItem->step().value.origins.mentions(wholeOf(*write->place)) ||
                                   !forNextItem->step().value.origins.has(Source::Stored));
      if (!holdsTime || !addsItem(*write) || (duty == purpose.duties.end() && !feedsNextAlarm))
        continue;
      const bool onlyCleans = !handler_.code->effects.hasAny({Effect::Remote, Effect::Send, Effect::Write});
      return Displacement{Displacement::Form::ForOneItem,
                          purpose.arm,
                          duty == purpose.duties.end() ? Duty{write->place, forNextItem->path} : **duty,
                          {},
                          purpose.care == Care::LeavesAny,
                          onlyCleans && !varies};
    }
    return std::nullopt;
  }

  /// Elsewhere the alarm is set for the earliest of several stored times, and this leaves one out.
  std::optional<Displacement> bySomeDeadlines(const Purpose& purpose) const {
    if (purpose.care != Care::Overwrites || isSoon(purpose))
      return std::nullopt;
    for (const ReArm& full : reArmsOf(type_, handler_)) {
      bool isEarliest = false;
      forEachTermOf(full.step().value, [&](const Term& it) { isEarliest |= it.text == "min"; });
      if (!isEarliest || full.step().at == purpose.arm.step().at)
        continue;
      const auto feeds = [&](const Duty& it) {
        return it.cell->isStored() && isMadeFrom(full.step().value, wholeOf(*it.cell));
      };
      const auto isOwn = [&](const Duty& it) {
        return feeds(it) && purposes_.attendsTo(purpose.arm, *it.cell);
      };
      for (const Duty& duty : purposes_.duties())
        if (duty.isDeadline && feeds(duty) && !isOwn(duty) && std::ranges::any_of(purposes_.duties(), isOwn))
          return Displacement{Displacement::Form::ForSomeDeadlines, purpose.arm, duty, full};
      if (const Place* left = memberLeftOut(purpose, full))
        return Displacement{Displacement::Form::ForSomeDeadlines, purpose.arm, {left, full.path}, full};
    }
    return std::nullopt;
  }

  /// Of several deadlines in one record, one that the event keeps as it was and does not look at.
  const Place* memberLeftOut(const Purpose& purpose, const ReArm& full) const {
    std::vector<const Place*> deadlines;
    std::ranges::copy_if(
        full.step().value.origins.places(), std::back_inserter(deadlines),
        [](const Place* it) { return it->isStored() && it->isSingle() && !it->member.empty(); });
    const auto isLeftOut = [&](const Place* deadline) {
      const auto keepsRecord = [&](const Step* it) {
        return it->place->sharesKeyWith(*deadline) && isMadeFrom(it->value, wholeOf(*deadline));
      };
      const auto isSetElsewhere = [](const Change& it) {
        return it.value.origins.has(Source::Clock) && it.value.count > 0;
      };
      const auto setsIt = [&](const Step& it) {
        const std::optional<Change> change = changeBy(it, *deadline);
        return change && change->value.count > 0;
      };
      return std::ranges::any_of(purpose.writes, keepsRecord) &&
             std::ranges::count(purpose.arm.step().value.origins.places(), deadline) == 0 &&
             std::ranges::any_of(Cells::of(type_).changesOf(*deadline), isSetElsewhere) &&
             !reaches(stepsAround(purpose.arm.path), {stateChanges, setsIt});
    };
    const auto found = std::ranges::find_if(deadlines, isLeftOut);
    return deadlines.size() > 1 && found != deadlines.end() ? *found : nullptr;
  }

  /// A duty that `own` sets the alarm for, and that the other event knows nothing of.
  const Duty* dutyUnknownTo(const Occurrence& other, const Purpose& own, bool needsDeadline) const {
    const auto isShared = [&](const Duty* it) { return purposes_.attendsTo(other, *it->cell); };
    const auto duty =
        std::ranges::find_if(own.duties, [&](const Duty* it) { return it->isDeadline || !needsDeadline; });
    return duty == own.duties.end() || std::ranges::any_of(own.duties, isShared) ? nullptr : *duty;
  }

  std::optional<Displacement> byOtherPurpose(const Purpose& purpose) const {
    constexpr double muchLater = 5;
    // An alarm for the present instant leaves no time to displace it.
    constexpr double instantMs = 500;
    const auto isMuchLater = [&](const Purpose& late, const Purpose& early) {
      return !isSoon(late) && early.delay.longest > instantMs &&
             (late.delay.shortest ? *late.delay.shortest >= muchLater * *early.delay.longest
                                  : late.arm.step().value.origins.has(Source::Input) && isSoon(early));
    };
    using Form = Displacement::Form;
    for (const Purpose& other : purposes_.all()) {
      if (purpose.care == Care::Overwrites && isMuchLater(purpose, other))
        if (const Duty* victim = dutyUnknownTo(purpose.arm, other, false))
          return Displacement{Form::ForOtherPurpose, purpose.arm, *victim, other.arm};
      if (!isMuchLater(other, purpose))
        continue;
      if (purpose.care == Care::LeavesAny && other.care != Care::Overwrites)
        if (const Duty* victim = dutyUnknownTo(other.arm, purpose, false))
          return Displacement{Form::ForOtherPurpose, purpose.arm, *victim, other.arm, true};
      if (purpose.care != Care::LeavesAny && !handler_.code->effects.has(Effect::Arm) &&
          !purpose.duties.empty())
        if (const Duty* victim = dutyUnknownTo(purpose.arm, other, true))
          return Displacement{Form::NeverSetAgain, purpose.arm, *victim, other.arm};
    }
    return std::nullopt;
  }

  /// One purpose has ended, and another's deadlines are left with no alarm.
  std::optional<Displacement> byDeletion(const Occurrence& deletion) const {
    // The function for the earliest deadline deletes the alarm when it finds none.
    const auto setsEarliest = [](const Step* it) {
      return it->is(Effect::Arm) && it->value.origins.has(Source::Remembered);
    };
    if (reaches(stepsAround(deletion.path), {{Effect::Wipe}}) ||
        reaches(stepsAfter(deletion.path), {{Effect::Arm}}) ||
        std::ranges::any_of(deletion.step().owner->steps, setsEarliest))
      return std::nullopt;
    const auto attends = [&](const Duty& it) {
      const auto tests = [&](const Guard& guard) {
        return guard.condition.origins.mentions(wholeOf(*it.cell));
      };
      // The handler goes through every duty, so only the reason for this branch counts there.
      return deletion.entry->isWake() ? findGuard(deletion.path, tests) != nullptr
                                      : purposes_.attendsTo(deletion, *it.cell);
    };
    for (const Purpose& other : purposes_.all())
      for (const Duty* victim : other.duties) {
        const auto isApart = [&](const Duty& ended) {
          const auto pauses = [&](const Guard& it) {
            return it.condition.origins.mentions(wholeOf(*ended.cell));
          };
          return attends(ended) && !purposes_.attendsTo(other.arm, *ended.cell) &&
                 !findGuard(victim->test, pauses);
        };
        if (victim->isDeadline && victim->cell->isStored() && !attends(*victim) &&
            std::ranges::any_of(purposes_.duties(), isApart))
          return Displacement{Displacement::Form::Deletes, deletion, *victim, other.arm};
      }
    return std::nullopt;
  }

  const DurableClass& type_;
  const EntryPoint& handler_;
  double soonMs_;
  Purposes purposes_;
};

Finding displacementFinding(const DurableClass& type, const Displacement& found) {
  using Form = Displacement::Form;
  const std::string work =
      found.victim.cell->isKnown()
          ? ticked((found.form == Form::ForSomeDeadlines ? *found.victim.cell : wholeOf(*found.victim.cell))
                       .describe())
          : "the stored items";
  Finding finding{.at = type.siteOf(found.call.path).at,
                  .label = found.leavesPending ? "skipped when any alarm is pending, however late"
                                               : "replaces the pending alarm without comparing",
                  .help =
                      "store each deadline, and have one function set the alarm for the earliest; call it "
                      "after each change and at the end of `alarm`",
                  .severity = found.isMild ? Severity::Note : Severity::Warning};
  std::string harm = concat("this moves it past the time set for ", work, ", so that work runs late");
  if (found.form == Form::ForOneItem)
    harm = concat("this ", found.leavesPending ? "leaves it at an older" : "sets it for the newest",
                  " item of ", work, ", so one that is due earlier runs late");
  else if (found.leavesPending)
    harm = concat("this leaves a much later one in place, so the work in ", work, " waits for it");
  else if (found.form == Form::ForSomeDeadlines)
    harm = concat("this sets it without the deadlines in ", work, ", so that work is pushed back");
  else if (found.form == Form::NeverSetAgain)
    harm = concat("this replaces the one for ", work, ", which the handler never sets again");
  if (found.form == Form::Deletes) {
    harm = concat("this deletes it while ", work, " may still hold deadlines, so that work never runs");
    finding.label = "also cancels the alarm for that work";
  }
  finding.message = concat(ticked(type.name()), " has only one alarm, and ", harm);
  Story story;
  if (found.victimsArm)
    story.at(type.siteOf(found.victimsArm.path),
             concat(describe(*found.victimsArm.entry), " sets the alarm too"));
  finding.evidence =
      story.reaching(found.call)
          .at(found.call.step(), found.form == Form::Deletes ? "deletes the alarm" : "sets the alarm")
          .at(*found.victim.test.back(), concat("the handler looks after ", work, " here"));
  finding.overrule("broken-alarm-chain", stepsAfter(found.call.path));
  return finding;
}

void checkDisplacedAlarm(const DurableClass& type, Context& context) {
  const Framework* framework = type.type().framework;
  const std::vector<const Step*> arms = rawArms(type);
  if (arms.empty() || (framework && framework->ownsAlarm))
    return;
  // One function for the earliest deadline cures every call that displaces the same work.
  std::set<std::string_view> victims;
  for (const EntryPoint* handler : type.wokenBy(*arms[0])) {
    const Displacements displacements(type, *handler, context.milliseconds("soon-seconds"));
    for (const Displacement& found : displacements.all())
      if (victims.insert(found.victim.cell->key).second)
        context.report(displacementFinding(type, found));
  }
}

} // namespace

Rule displacedAlarm() {
  return {.name = "displaced-alarm",
          .summary = "The one alarm is set or deleted without regard to work that is due earlier.",
          .thresholds = {{"soon-seconds", 60}},
          .checkClass = checkDisplacedAlarm};
}

} // namespace durable::rules
