#include "checks/facts/purposes.h"

#include "checks/facts/paths.h"

namespace durable {

bool addsItem(const Step& write) {
  // A row under the object's own id is its only one.
  const auto isOwnId = [](const Slot& it) {
    return it.value.origins.has(Source::Identity) && !it.value.origins.has(Source::Input);
  };
  if (write.has(Trait::OnRows))
    return write.filter.empty() && !writesFixedRow(write) &&
           (partsWrittenBy(write).empty() || !isOwnId(partsWrittenBy(write)[0]));
  return !write.place->isSingle() || write.has(Trait::Appends) ||
         (write.has(Trait::Mutates) && write.name.empty());
}

Purpose::Care careOn(const Path& arm) {
  const auto compares = [](const Comparison& test, bool) {
    return test.comparesSize() && !test.sources().has(Source::Counted) &&
           test.sources().hasAny({Source::PendingAlarm, Source::Stored, Source::Field, Source::Unresolved});
  };
  if (arm.back()->value.origins.has(Source::PendingAlarm) ||
      findGuard(arm, [&](const Guard& it) { return it.anyTest(compares); }))
    return Purpose::Care::KeepsEarlier;
  return asksAbout(arm, Source::PendingAlarm) ? Purpose::Care::LeavesAny : Purpose::Care::Overwrites;
}

Purposes::Purposes(const DurableClass& type, const EntryPoint& handler) : type_(type) {
  for (const Path& path : findAll(stepsOf(*handler.code), {{Effect::Branch, Effect::Arm, Effect::Read,
                                                            Effect::Delete, Effect::Remote}})) {
    const Step& step = *path.back();
    if (step.has(Trait::OnRows) && (!step.is(Effect::Remote) || step.has(Trait::RowsPastLimit)))
      addDuty(*step.place, path, step.has(Trait::RowsPastLimit));
    if (step.is(Effect::Remote))
      continue;
    if (step.is(Effect::Branch))
      addMembers(path);
    const bool isDeadline =
        step.is(Effect::Arm) ? delayOf(type, step).isStoredDeadline : step.value.origins.has(Source::Clock);
    for (const Place* cell : step.value.origins.places())
      addDuty(*cell, path, isDeadline);
  }
  for (const Step* arm : rawArms(type))
    for (Occurrence& way : type.waysTo(*arm))
      if (way.entry->isAskedFor() && !isShared(way.path))
        addPurpose(std::move(way));
}

void Purposes::addDuty(const Place& cell, const Path& test, bool isDeadline) {
  type_.effort().spend(1);
  const auto [position, isNew] = positions_.try_emplace({cell.owner, cell.key}, duties_.size());
  if (isNew)
    duties_.push_back({&cell, test, false});
  // A marker that chooses between times is none itself.
  const auto marks = [](const Step* it) {
    return it->place->member.empty() && it->value.constant() && it->value.has(Atom::Kind::Boolean);
  };
  if (Duty& duty = duties_[position->second];
      isDeadline && !duty.isDeadline && std::ranges::none_of(Cells::of(type_).changersOf(cell), marks))
    duty = {&cell, test, true};
}

void Purposes::addMembers(const Path& test) {
  anyTestIn(test.back()->value, true, [&](const Comparison& it, bool) {
    const Places cells = (it.left.origins.places().empty() ? it.right : it.left).origins.places();
    if (it.comparesSize() && it.sources().has(Source::Clock) && cells.size() == 1 &&
        !cells[0]->member.empty() && std::ranges::count(members_, cells[0], &Duty::cell) == 0)
      members_.push_back({cells[0], test, true});
    return false;
  });
}

void Purposes::addPurpose(Occurrence arm) {
  Purpose purpose{{}, delayOf(type_, arm.step()), careOn(arm.path)};
  // What comes later in a router may be another route's.
  std::vector<const Step*> own = stepsAround(arm.path);
  std::erase_if(own, [&](const Step* step) {
    const Step& onPath = **std::ranges::find(arm.path, step->owner, &Step::owner);
    return step->index > onPath.index && step->findGuard([&](const Guard& guard) {
      return guard.form == Guard::Form::Enclosing && guard.branch && guard.branch->index > onPath.index;
    });
  });
  const auto fills = [](const Step& it) {
    return it.place && it.value.truth() != false && (!it.is(Effect::Remote) || it.has(Trait::Appends));
  };
  for (const Path& write : findAll(own, {{Effect::Write, Effect::Assign, Effect::Remote}, fills})) {
    const Place& cell = *purpose.writes.emplace_back(write.back())->place;
    for (const Duty& duty : duties_)
      if (cell.sharesKeyWith(*duty.cell) && cell.isKnown() == duty.cell->isKnown())
        purpose.duties.push_back(&duty);
  }
  purpose.arm = std::move(arm);
  purposes_.push_back(std::move(purpose));
}

bool Purposes::attendsTo(const Occurrence& event, const Place& cell) const {
  const auto [answer, isNew] = attends_.try_emplace({event.path, &cell});
  if (!isNew)
    return answer->second;
  const auto isOfCell = [&](const Place* it) { return it && it->sharesKeyWith(cell); };
  const auto consults = [&](Origins origins) {
    return origins.isCutShort() || std::ranges::any_of(type_.placesBehind(origins), isOfCell);
  };
  const Search changes{stateChanges, [&](const Step& it) { return isOfCell(it.place); }};
  const Paths toChange(type_, Scenario::Succeeding, changes);
  return answer->second =
             consults(event.step().value.origins) ||
             findGuard(event.path, [&](const Guard& it) { return consults(it.condition.origins); }) ||
             reaches(stepsBefore(event.path), changes) ||
             (reaches(stepsAfter(event.path), changes) &&
              std::ranges::any_of(event.path, [&](const Step* it) { return toChange.mustAfter(*it); }));
}

} // namespace durable
