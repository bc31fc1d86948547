#include "checks/facts/races/races.h"
#include "checks/report/rule.h"
#include "checks/report/uncalled.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

struct RaceWording {
  std::string harm;
  std::string_view label;
  std::string help;
  std::string meanwhile;
};

RaceWording wordingOf(const Race& race, const std::string& name) {
  const std::string other = !race.rival                            ? "a second call"
                            : race.rival.entry == race.write.entry ? "another request"
                                                                   : describe(*race.rival.entry);
  switch (race.form) {
  case Race::Form::WritesBack:
    return {concat("writes it back, so a change that ", other, " makes in between is lost"),
            "computed from the old value",
            race.write.step().has(Trait::OnRows)
                ? "compute the new value in the statement, as in `SET n = n + ?`, or test the old one in its "
                  "`WHERE`"
                : concat("read ", name,
                         " again after the `await`, and change and write it with no wait in between"),
            concat("meanwhile, ", other, " changes it")};
  case Race::Form::Overtakes:
    return {"stores a value that beat the old one, so a better one from a second call is overwritten",
            "compared with the old value only",
            concat("read ", name, " and compare again after the `await`, with no wait before the write"),
            "meanwhile, a second call stores a better value"};
  case Race::Form::Empties:
    return {concat("empties it, so what ", other, " adds in between is dropped unsent"),
            "this also removes what came in meanwhile",
            "remove only the items that were sent, from the collection as it is after the `await`",
            concat("meanwhile, ", other, " adds to it")};
  case Race::Form::ClearsMark:
    return {concat("clears it, so a change that ", other, " makes in between is never sent"),
            "this also clears the flag for a newer change",
            "clear it before the `await`, and set it again if the call fails",
            concat("meanwhile, ", other, " makes a change and marks it")};
  case Race::Form::DeletesSlot:
    return {concat("deletes it, so a value that ", other, " stores in between is never sent"),
            "this may be a newer value by now",
            "read it again and delete it only if it is the same, or give each value its own key",
            concat("meanwhile, ", other, " replaces it")};
  case Race::Form::CountsLate:
    return {"only then adds to it, so calls that arrive together all pass the check and go over the limit",
            "counted too late to turn a second call away",
            "add the row before the `await`, and delete it if the call fails",
            "meanwhile, a second call finds it unchanged"};
  case Race::Form::LocksLate:
    return {"only then sets it, so calls that arrive together all pass the check and run side by side",
            "set too late to keep a second call out",
            concat("set ", name, " straight after the check, before any `await`"),
            "meanwhile, a second call finds it unchanged"};
  case Race::Form::SpendsTwice:
    return {"only then replaces it, so calls that arrive together all use the old value",
            "until here, a second call takes the value that this one has used up",
            "keep the promise in a field as the call starts, and have later callers await the same one",
            "meanwhile, a second call reads the same value"};
  default:
    return {"only then sets it, so calls that arrive together all pass the check and each makes that call",
            "set too late to turn a second call away",
            race.write.step().value.origins.has(Source::Remote)
                ? "keep the promise in a field as the call starts, and have later callers await the same one"
                : concat("set ", name, " before the `await`, and undo that if the call fails"),
            "meanwhile, a second call finds it unchanged"};
  }
}

void checkRaceAcrossAwait(const DurableClass& type, Context& context) {
  std::set<Location> markedLate;
  const auto isCalled = [&](const EntryPoint& it) { return !isUncalled(context.project(), type, it); };
  for (const Race& race : races(type, isCalled)) {
    const Step& wait = *race.wait.back();
    // The marks that are cleared after one call have one cure.
    if (race.form == Race::Form::ClearsMark && !markedLate.insert(wait.at).second)
      continue;
    const std::string name = race.cell.isKnown() ? ticked(race.cell.describe()) : "a stored value";
    const std::string operation = wait.is(Effect::ReadBody) ? "the request's body" : describeOperation(wait);
    const RaceWording wording = wordingOf(race, name);
    const auto reader = std::ranges::find(race.write.path, race.read->owner, &Step::owner);
    const Step& site = *race.site;
    const bool checks = race.form == Race::Form::ClaimsLate || race.form == Race::Form::CountsLate ||
                        race.form == Race::Form::LocksLate;
    Story story;
    story.reaching({race.write.entry, joined({race.write.path.begin(), reader}, {race.read})})
        .at(*race.read, concat("the first event reads ", name))
        .at(wait, concat("it waits for ", operation, ", and other events get in"))
        .at(race.rival ? type.siteOf(race.rival.path) : *race.read, wording.meanwhile)
        .at(site, "the first event goes on from what it read");
    if (site.at != race.write.step().at)
      story.through({std::ranges::find(race.write.path, &site) + 1, race.write.path.end()})
          .at(race.write.step(), "this is the write");
    for (const Step* other : race.otherSites)
      story.at(*other, "this write has the same fault");
    context.report({
        .at = site.at,
        .message = concat(describe(*race.write.entry), checks ? " checks " : " reads ", name, ", waits for ",
                          operation, " and ", wording.harm),
        .label = std::string(wording.label),
        .help = wording.help,
        .evidence = story,
        .severity = race.isMild ? Severity::Note : Severity::Warning,
    });
  }
}

} // namespace

Rule raceAcrossAwait() {
  return {.name = "race-across-await",
          .summary = "State is read, other events get in, and it is then written from the old value.",
          .checkClass = checkRaceAcrossAwait};
}

} // namespace durable::rules
