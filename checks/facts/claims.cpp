#include "checks/facts/claims.h"

namespace durable {

bool Mark::isFlag() const {
  const bool isSet =
      (value.has(Atom::Kind::Boolean) || value.has(Atom::Kind::String)) && value.truth() == true;
  return !step->has(Trait::OnShortLived) && (isSet || step->has(Trait::AddsKey));
}

std::vector<Mark> marksBy(const Step& step) {
  std::vector<Mark> marks;
  if (!step.place || (step.access() != Effect::Write && !step.is(Effect::Assign)))
    return marks;
  marks.push_back({&step, *step.place, step.value});
  for (const auto& [name, value] : partsWrittenBy(step))
    if (name != step.place->member)
      marks.push_back({&step, memberOf(*step.place, name), value});
  return marks;
}

const Guard* checkAgainst(const Mark& mark, const Path& path, bool mayLapse) {
  const std::string_view word =
      mark.step->has(Trait::AddsKey) || !mark.value.constant() ? "" : mark.value.string();
  // Any column of a row says that it is there.
  const bool addsRow =
      mark.step->has(Trait::OnRows) && mark.step->filter.empty() && !writesFixedRow(*mark.step);
  const auto names = [&](const Value& side) {
    return std::ranges::any_of(side.origins.placesLike(mark.cell), [&](const Place* it) {
      return it->sharesKeyWith(mark.cell) && it->key.empty() == mark.cell.key.empty() &&
             (it->member == mark.cell.member || (addsRow && mark.cell.member.empty()));
    });
  };
  const auto turnsAway = [&](const Comparison& test, bool holds) {
    if (test.operation == "==" && !test.right.string().empty())
      return !word.empty() && names(test.left) && holds != (test.right.string() == word);
    // The members of an enum are numbers.
    if (test.operation == "==" && test.right.constant() && test.right.least() > 0.0)
      return mark.value.constant() && mark.value.least() && names(test.left) &&
             holds != (test.right.least() == mark.value.least());
    if (test.operation == "<")
      return !holds && test.left.constant() && test.left.least() == 0.0 && names(test.right) &&
             test.right.origins.has(Source::Counted);
    const bool asksIfEmpty = test.operation == "==" && test.right.truth() == false;
    return names(test.left) && (test.operation.empty() ? !holds : asksIfEmpty && holds);
  };
  // What is checked against the clock lapses by itself.
  const auto keepsOut = [&](const Guard& guard) {
    // `if (id) { if (seen(id)) return }` turns away every caller that gives an id.
    const Guard* around = guard.branch ? guard.branch->guards : nullptr;
    const bool isFirm = guard.form != Guard::Form::PossibleExit ||
                        (mark.step->filter.empty() && around && around->form == Guard::Form::Enclosing &&
                         around->condition.origins.sources == Sources{Source::Input});
    return (mayLapse || !guard.condition.origins.has(Source::Clock)) && isFirm && guard.anyTest(turnsAway);
  };
  // A test for the very word says more than one that something is there.
  const auto namesWord = [&](const Comparison& test, bool) {
    return !word.empty() && test.right.string() == word;
  };
  const Guard* exact =
      findCheck(path, [&](const Guard& it) { return it.anyTest(namesWord) && keepsOut(it); });
  return exact ? exact : findCheck(path, keepsOut);
}

std::vector<Mark> flagsRaisedBefore(const Path& path) {
  std::vector<Mark> flags;
  const std::vector<const Step*> before = stepsBefore(path);
  for (const Path& write : findAll(before, {{Effect::Write, Effect::Assign}}))
    for (const Mark& mark : marksBy(*write.back())) {
      // A test of the flag itself only spares a write.
      const auto maySkipIt = [&](const Guard& it) {
        return it.form == Guard::Form::Enclosing && !it.condition.origins.names(mark.cell) &&
               !findGuard(path, [&](const Guard& own) { return own.at == it.at; });
      };
      // A change to a copy of a stored record shows only once that is saved.
      const auto isOfRecord = [&](const Step& it) { return it.place->sharesKeyWith(mark.cell); };
      const auto savesIt = [&](const Path& it) {
        return !comesBefore(branchOff(path, it), branchOff(path, write));
      };
      if (mark.isFlag() && mark.cell.isStored() && !findGuard(write, maySkipIt) &&
          std::ranges::any_of(findAll(before, {{Effect::Write}, isOfRecord}), savesIt))
        flags.push_back(mark);
    }
  return flags;
}

std::vector<Mark> claimsBefore(const Path& path) {
  std::vector<Mark> claims;
  const std::vector<const Step*> after = stepsAfter(path);
  for (const Path& write : findAll(stepsBefore(path), {{Effect::Write, Effect::Assign, Effect::Remote}}))
    for (const Mark& mark : marksBy(*write.back())) {
      const auto releases = [&](const Step& it) { return it.at != mark.step->at && changeBy(it, mark.cell); };
      const auto isChecked = [&](const Guard& it) { return it.condition.origins.mentions(mark.cell); };
      // A lock makes the next event wait instead of turning it away, and is released afterwards.
      const bool isLock = mark.isFlag() && !mark.cell.isStored() &&
                          (mark.value.has(Atom::Kind::Boolean) || findGuard(write, isChecked)) &&
                          reaches(after, {stateChanges, releases});
      const bool checksItself = mark.cell.isOutside() && mark.isFlag() &&
                                std::ranges::count(mark.step->filter, mark.cell.member, &Place::member) > 0;
      if (isLock || checksItself || (mark.value.truth() != false && checkAgainst(mark, path)))
        claims.push_back(mark);
    }
  return claims;
}

bool takesTurns(const Path& path) {
  const auto queuesUp = [&](const Step& step) {
    if (step.is(Effect::Await))
      return step.value.count == 0 && step.value.origins.has(Source::Field) &&
             !step.value.origins.hasAny({Source::Remote, Source::Stored});
    // A lock of the project's own keeps those who wait for it in a list.
    if (step.is(Effect::Promise))
      return step.isWaitedFor() && step.callee && std::ranges::any_of(step.callee->steps, [](const Step* it) {
               return it->has(Trait::Mutates) && it->name.empty();
             });
    const auto isOnPath = [&](const Atom& it) { return std::ranges::count(path, promisedStep(it)) > 0; };
    // A promise that is made only if there is none yet is one that set-up shares.
    const auto isOwnCheck = [&](const Guard& it) { return it.condition.origins.mentions(*step.place); };
    return step.keepsPromise() && step.place &&
           (std::ranges::any_of(step.value.atoms(), isOnPath) || !step.findGuard(isOwnCheck));
  };
  const auto keepsIt = [&](const Step& step) { return step.keepsPromise() && queuesUp(step); };
  // A package's lock is an object in a field that is awaited.
  return std::ranges::any_of(path, [](const Step* it) { return it->has(Trait::MayTakeTurns); }) ||
         reaches(stepsBefore(path), {{Effect::Assign, Effect::Await, Effect::Promise}, queuesUp}) ||
         reaches(stepsAfter(path), {{Effect::Assign}, keepsIt});
}

} // namespace durable
