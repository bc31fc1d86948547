#include "checks/facts/cells.h"
#include "checks/facts/claims.h"
#include "checks/facts/paths.h"
#include "checks/facts/purposes.h"
#include "checks/facts/races/stale_reads.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

#include <cmath>

namespace durable::rules {
namespace {

using Care = Purpose::Care;

/// Whether the event gives the cell such a value, however deep in its record that is.
bool gives(const Purpose& event, const Place& cell, const std::function<bool(const Value&)>& wanted) {
  return std::ranges::any_of(event.writes, [&](const Step* write) {
    bool found = (cell.member.empty() || write->place->member == cell.member) && wanted(write->value);
    forEachAtomWithin(write->value, [&](const Atom& it) {
      const Value* member = it.kind == Atom::Kind::Object ? it.object->slot(cell.member) : nullptr;
      // What was assigned to a shared default may be another event's.
      found |= member && !member->unstable && wanted(*member);
    });
    return found && write->place->sharesKeyWith(cell);
  });
}

std::string workName(const Place& work) {
  return work.isKnown() ? ticked(work.describe()) : "the stored items";
}

std::string workName(const Duty& duty) {
  return workName(wholeOf(*duty.cell));
}

/// The calls that set or delete the alarm without regard to work that is due earlier.
class Displacements {
public:
  Displacements(const DurableClass& type, const EntryPoint& handler, Context& context)
      : type_(type), handler_(handler), context_(context), purposes_(type, handler) {}

  void reportAll() {
    for (const Purpose& purpose : purposes_.all()) {
      // Other code that the event goes on to has the last word.
      const auto setsAgain = [&](const Step& it) { return it.at != purpose.arm.step().at; };
      if (!reaches(stepsAfter(purpose.arm.path), {{Effect::Arm}, setsAgain}) && !byOwnItem(purpose) &&
          !bySomeDeadlines(purpose) && !byOtherMember(purpose) && !bySecondCall(purpose))
        byOtherPurpose(purpose);
    }
    for (const Step* deletion : type_.steps(Effect::Disarm))
      for (const Occurrence& way : type_.waysTo(*deletion))
        byDeletion(way);
  }

private:
  bool isSoon(const Purpose& purpose) const {
    const double soonMs = context_.milliseconds("soon-seconds");
    return !purpose.arm.step().value.open && purpose.delay.longest.value_or(soonMs) < soonMs;
  }

  /// `other` is the arm that had the victim in mind. One cure serves all calls with the same victim.
  bool report(const Occurrence& call, const Duty& victim, const Occurrence& other, std::string_view harm,
              bool isMild = false) {
    const bool deletes = call.step().is(Effect::Disarm);
    Story story;
    if (other)
      story.at(type_.siteOf(other.path), concat(describe(*other.entry), " sets the alarm too"));
    story.reaching(call).at(call.step(), deletes ? "deletes the alarm" : "sets the alarm");
    Finding finding{.at = type_.siteOf(call.path).at,
                    .message = concat(ticked(type_.name()), " has only one alarm, and this ", harm),
                    .label = deletes ? "also cancels the alarm for that work"
                             : careOn(call.path) == Care::LeavesAny
                                 ? "skipped when any alarm is pending, however late"
                                 : "replaces the pending alarm without comparing",
                    .help = "store each deadline, and have one function set the alarm for the earliest; call "
                            "it after each change and at the end of `alarm`",
                    .evidence = story.at(*victim.test.back(),
                                         concat("the handler looks after ", workName(victim), " here")),
                    .severity = isMild ? Severity::Note : Severity::Warning};
    finding.overrule("broken-alarm-chain", stepsAfter(call.path));
    if (victims_.insert(victim.cell->key).second)
      context_.report(std::move(finding));
    return true;
  }

  /// Each item has its own time, and the alarm is set for the newest.
  bool byOwnItem(const Purpose& purpose) {
    const Value& time = purpose.arm.step().value;
    const bool varies = time.origins.has(Source::Input);
    if (purpose.care == Care::KeepsEarlier || (purpose.care == Care::LeavesAny && !varies) ||
        isSoon(purpose) || time.origins.hasAny({Source::Stored, Source::Field, Source::Unresolved}))
      return false;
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
      const Duty victim = duty == purpose.duties.end() ? Duty{write->place, forNextItem->path} : **duty;
      return report(
          purpose.arm, victim, {},
          concat(purpose.care == Care::LeavesAny ? "leaves it at an older" : "sets it for the newest",
                 " item of ", workName(victim), ", so one that is due earlier runs late"),
          onlyCleans(handler_) && !varies);
    }
    return false;
  }

  /// Elsewhere the alarm is set for the earliest of several stored times, and this leaves one out.
  bool bySomeDeadlines(const Purpose& purpose) {
    if (purpose.care != Care::Overwrites || isSoon(purpose))
      return false;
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
      const auto harm = [](const Place& left) {
        return concat("sets it without the deadlines in ", workName(left), ", so that work is pushed back");
      };
      for (const Duty& duty : purposes_.duties())
        if (duty.isDeadline && feeds(duty) && !isOwn(duty) && std::ranges::any_of(purposes_.duties(), isOwn))
          return report(purpose.arm, duty, full, harm(*duty.cell));
      for (const Purpose& other : purposes_.all())
        for (const Place* deadline : full.step().value.origins.places())
          if (other.arm.step().at == full.step().at && leavesOut(purpose, other, *deadline))
            return report(purpose.arm, {deadline, full.path}, other.arm, harm(*deadline));
    }
    return false;
  }

  /// One record holds several deadlines, and each event sets the alarm for its own.
  bool byOtherMember(const Purpose& purpose) {
    const auto isTime = [](const Value& it) { return it.origins.has(Source::Clock); };
    if (purpose.care != Care::Overwrites || isSoon(purpose))
      return false;
    for (const Duty& own : purposes_.members())
      for (const Duty& victim : own.cell->isStored() && gives(purpose, *own.cell, isTime)
                                    ? std::span(purposes_.members())
                                    : std::span<const Duty>())
        for (const Purpose& other : purposes_.all())
          if (victim.cell->sharesKeyWith(*own.cell) && !isOfOnePhase(victim) &&
              other.arm.step().at != purpose.arm.step().at &&
              (purpose.delay.shortest > other.delay.longest || !handler_.code->effects.has(Effect::Arm)) &&
              !purpose.arm.step().value.origins.has(Source::Remembered) &&
              leavesOut(purpose, other, *victim.cell))
            return report(purpose.arm, victim, other.arm,
                          concat("sets it without the deadline in ", workName(*victim.cell),
                                 ", so that work runs late"));
    return false;
  }

  /// The handler looks at the deadline only while a stored status is some word.
  static bool isOfOnePhase(const Duty& duty) {
    const auto namesPhase = [](const Comparison& test, bool) { return !test.right.string().empty(); };
    return anyTestIn(duty.test.back()->value, true, namesPhase) ||
           findGuard(duty.test, [&](const Guard& it) { return it.anyTest(namesPhase); });
  }

  /// The event has just set the alarm for an earlier deadline, as if it could have two.
  bool bySecondCall(const Purpose& purpose) {
    const std::vector<const Step*> before = stepsBefore(purpose.arm.path);
    const auto last = std::find_if(before.rbegin(), before.rend(), [](const Step* it) {
      return it->reach().hasAny(waits | Effects{Effect::Arm});
    });
    const auto isCertain = [&](const Step& it) {
      return !it.reach().hasAny(waits) &&
             (!it.guards || std::ranges::count(purpose.arm.path, it.guards, &Step::guards) > 0);
    };
    const Path first =
        last == before.rend() ? Path() : findFirst(std::array{*last}, {{Effect::Arm}, anyStep, isCertain});
    if (first.empty() || purpose.duties.empty() || purpose.care != Care::Overwrites ||
        !purpose.delay.shortest ||
        delayOf(type_, *first.back()).longest.value_or(INFINITY) >= *purpose.delay.shortest)
      return false;
    return report(purpose.arm, *purpose.duties[0], {purpose.arm.entry, branchOff(purpose.arm.path, first)},
                  "replaces the earlier one that was just set, so that work runs late");
  }

  /// The other event puts a deadline in a record, which this one saves with no look at that.
  static bool leavesOut(const Purpose& purpose, const Purpose& other, const Place& deadline) {
    const auto keepsRecord = [&](const Step* it) {
      return it->place->sharesKeyWith(deadline) && isMadeFrom(it->value, wholeOf(deadline));
    };
    // A deadline of one phase is not pending when that phase begins, and is moot once it ends.
    const auto isOfOtherPhase = [&](const Guard& guard) {
      return std::ranges::any_of(guard.condition.origins.places(), [&](const Place* it) {
        return !it->member.empty() && gives(purpose, *it, [](const Value& value) {
          return value.constant() && value.first->isExactString();
        });
      });
    };
    return deadline.isStored() && deadline.isSingle() && !deadline.member.empty() &&
           std::ranges::any_of(purpose.writes, keepsRecord) &&
           std::ranges::count(purpose.arm.step().value.origins.places(), &deadline) == 0 &&
           gives(other, deadline, [](const Value& it) { return it.origins.has(Source::Clock); }) &&
           !gives(purpose, deadline, [](const Value&) { return true; }) &&
           !findGuard(other.arm.path, isOfOtherPhase);
  }

  /// A duty that `own` sets the alarm for, and that the other event knows nothing of.
  const Duty* dutyUnknownTo(const Occurrence& other, const Purpose& own, bool needsDeadline) const {
    const auto isShared = [&](const Duty* it) { return purposes_.attendsTo(other, *it->cell); };
    const auto duty =
        std::ranges::find_if(own.duties, [&](const Duty* it) { return it->isDeadline || !needsDeadline; });
    return duty == own.duties.end() || std::ranges::any_of(own.duties, isShared) ? nullptr : *duty;
  }

  bool byOtherPurpose(const Purpose& purpose) {
    constexpr double muchLater = 5;
    // An alarm for the present instant leaves no time to displace it.
    constexpr double instantMs = 500;
    const auto isMuchLater = [&](const Purpose& late, const Purpose& early) {
      return !isSoon(late) && early.delay.longest > instantMs &&
             (late.delay.shortest ? *late.delay.shortest >= muchLater * *early.delay.longest
                                  : late.arm.step().value.origins.has(Source::Input) && isSoon(early));
    };
    for (const Purpose& other : purposes_.all()) {
      if (purpose.care == Care::Overwrites && isMuchLater(purpose, other))
        if (const Duty* victim = dutyUnknownTo(purpose.arm, other, false))
          return report(
              purpose.arm, *victim, other.arm,
              concat("moves it past the time set for ", workName(*victim), ", so that work runs late"));
      if (!isMuchLater(other, purpose))
        continue;
      if (purpose.care == Care::LeavesAny && other.care != Care::Overwrites)
        if (const Duty* victim = dutyUnknownTo(other.arm, purpose, false))
          return report(purpose.arm, *victim, other.arm,
                        concat("leaves a much later one in place, so the work in ", workName(*victim),
                               " waits for it"));
      if (purpose.care != Care::LeavesAny && !handler_.code->effects.has(Effect::Arm) &&
          !purpose.duties.empty())
        if (const Duty* victim = dutyUnknownTo(purpose.arm, other, true))
          return report(
              purpose.arm, *victim, other.arm,
              concat("replaces the one for ", workName(*victim), ", which the handler never sets again"));
    }
    return false;
  }

  /// One item is taken out, and the alarm that the others need goes with it.
  bool byDeletionForOneItem(const Occurrence& deletion) {
    const auto takesOne = [](const Step& it) {
      return !it.loop && !it.has(Trait::RowsPastLimit) &&
             (it.has(Trait::OnRows) ? !it.filter.empty()
                                    : it.place->isKnown() && !it.place->isSingle() &&
                                          !it.argument(0).origins.has(Source::Stored));
    };
    for (const Path& removal : findAll(stepsAround(deletion.path), {{Effect::Delete}, takesOne})) {
      const Place& items = *removal.back()->place;
      const auto addsOne = [&](const Step* it) { return it->place->sharesKeyWith(items) && addsItem(*it); };
      const auto isTheirs = [&](const ReArm& it) { return it.step().value.origins.mentions(items); };
      const std::vector<ReArm>& reArms = reArmsOf(type_, handler_);
      const auto forNext = std::ranges::find_if(reArms, isTheirs);
      const auto adder = std::ranges::find_if(
          purposes_.all(), [&](const Purpose& it) { return std::ranges::any_of(it.writes, addsOne); });
      if (forNext != reArms.end() && adder != purposes_.all().end() &&
          !reaches(stepsAfter(branchOff(deletion.path, removal)), {{Effect::Read}}) &&
          !asksAbout(deletion.path, Source::Counted))
        return report(deletion, {&items, forNext->path}, adder->arm,
                      concat("deletes it for one item of ", workName(items), ", so the others never run"));
    }
    return false;
  }

  /// The handler reads its queue and waits. A caller adds to the queue and sets the alarm, and the handler
  /// deletes that with no further look.
  bool byDeletionAfterWait(const Occurrence& deletion) {
    if (failureOn(type_, deletion.path))
      return false;
    std::vector<const Step*> sinceWait = stepsBefore(deletion.path);
    const auto waitsThere = [](const Step* it) { return reaches(*it, {waits, suspends, isWaitedFor}); };
    sinceWait.erase(sinceWait.begin(), std::find_if(sinceWait.rbegin(), sinceWait.rend(), waitsThere).base());
    // A state that turns the caller or the next run away leaves nothing for that alarm to do.
    std::vector<Mark> marks = claimsBefore(deletion.path);
    for (const Path& write : findAll(joined(sinceWait, stepsAfter(deletion.path)), {{Effect::Write}}))
      std::ranges::copy_if(marksBy(*write.back()), std::back_inserter(marks),
                           [](const Mark& it) { return it.isFlag(); });
    for (const Purpose& other : purposes_.all())
      for (const Duty* queue : isSoon(other) ? other.duties : std::vector<const Duty*>()) {
        const auto isOfQueue = [&](const Step& it) { return it.place->sharesKeyWith(*queue->cell); };
        const auto adds = [&](const Step* it) { return isOfQueue(*it) && addsItem(*it); };
        const auto keepsOut = [&](const Mark& it) {
          return checkAgainst(it, other.arm.path) || checkAgainst(it, queue->test);
        };
        if (std::ranges::any_of(other.writes, adds) &&
            !reaches(sinceWait, {{Effect::Read, Effect::Recall, Effect::Write}, isOfQueue}) &&
            !StaleReads(type_, *queue->cell, StaleReads::Counted::All).usesBy(deletion.step()).empty() &&
            std::ranges::none_of(marks, keepsOut))
          return report(
              deletion, *queue, other.arm,
              "deletes it after a wait, so work that a caller sets it for meanwhile is left with none");
      }
    return false;
  }

  /// One purpose has ended, and another's deadlines are left with no alarm.
  bool byDeletion(const Occurrence& deletion) {
    // The function for the earliest deadline deletes the alarm when it finds none.
    const auto setsEarliest = [](const Step* it) {
      return it->is(Effect::Arm) && it->value.origins.has(Source::Remembered);
    };
    if (reaches(stepsAround(deletion.path), {{Effect::Wipe}}) ||
        reaches(stepsAfter(deletion.path), {{Effect::Arm}}))
      return false;
    if (deletion.entry == &handler_ && byDeletionAfterWait(deletion))
      return true;
    if (std::ranges::any_of(deletion.step().owner->steps, setsEarliest))
      return false;
    if (deletion.entry->isAskedFor() && byDeletionForOneItem(deletion))
      return true;
    const auto attends = [&](const Duty& it) {
      // The handler goes through every duty, so only the reason for this branch counts there.
      return deletion.entry->isWake() ? asksAbout(deletion.path, wholeOf(*it.cell))
                                      : purposes_.attendsTo(deletion, *it.cell);
    };
    for (const Purpose& other : purposes_.all())
      for (const Duty* victim : other.duties) {
        const auto isApart = [&](const Duty& ended) {
          return attends(ended) && !purposes_.attendsTo(other.arm, *ended.cell);
        };
        const auto pauses = [&](const Duty& ended) {
          return asksAbout(victim->test, wholeOf(*ended.cell)) && attends(ended);
        };
        if (victim->isDeadline && victim->cell->isStored() && !attends(*victim) &&
            std::ranges::any_of(purposes_.duties(), isApart) &&
            std::ranges::none_of(purposes_.duties(), pauses))
          // Work that is merely polled for has no time to miss.
          return report(deletion, *victim, other.arm,
                        concat("deletes it while ", workName(*victim),
                               " may still hold deadlines, so that work never runs"),
                        isSoon(other));
      }
    return false;
  }

  const DurableClass& type_;
  const EntryPoint& handler_;
  Context& context_;
  Purposes purposes_;
  std::set<std::string_view> victims_;
};

void checkDisplacedAlarm(const DurableClass& type, Context& context) {
  const Framework* framework = type.type().framework;
  const std::vector<const Step*> arms = rawArms(type);
  if (arms.empty() || (framework && framework->ownsAlarm))
    return;
  for (const EntryPoint* handler : type.wokenBy(*arms[0]))
    Displacements(type, *handler, context).reportAll();
}

} // namespace

Rule displacedAlarm() {
  return {.name = "displaced-alarm",
          .summary = "The one alarm is set or deleted without regard to work that is due earlier.",
          .thresholds = {{"soon-seconds", 60}},
          .checkClass = checkDisplacedAlarm};
}

} // namespace durable::rules
