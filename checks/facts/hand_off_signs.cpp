#include "checks/facts/hand_off_signs.h"

#include "checks/facts/cells.h"
#include "checks/platform/vocabulary.h"

namespace durable {
namespace {

/// The first cell of the write that the job then gives another value, or takes away.
HandOff recordIn(const Step& write, const std::vector<Path>& later, bool isBesideStart = false) {
  if (!write.place || write.place->key.empty() || write.has(Trait::Unclear) || write.has(Trait::OnShortLived))
    return {};
  HandOff input;
  for (const auto& [name, value] : partsWrittenBy(write)) {
    const Place cell = memberOf(*write.place, name);
    const Atom* mark = value.constant();
    const bool isMark =
        mark && (mark->isExactString() || mark->kind == Atom::Kind::Number ||
                 (mark->kind == Atom::Kind::Boolean && (mark->number != 0 || write.is(Effect::Write))));
    const bool isInput =
        write.is(Effect::Write) && value.origins.has(Source::Input) && !value.origins.has(Source::Extended);
    for (const Path& path : later) {
      const std::optional<Change> change = path.back()->at == write.at && path.back()->owner == write.owner
                                               ? std::nullopt
                                               : changeBy(*path.back(), cell);
      if (!change || change->step->has(Trait::Appends) || change->value.origins.has(Source::Extended))
        continue;
      const bool isOtherMark = change->value.count > 0 && !change->value.open &&
                               change->value.first->isData() &&
                               std::ranges::count(change->value.atoms(), mark ? *mark : Atom{}) == 0;
      if (isMark && (change->step->is(Effect::Delete) || isOtherMark))
        return {&write, cell, true};
      // Data that the job merely writes again is its record only if the function that starts it stores it.
      const bool completes =
          change->kind == Change::Kind::Clear ||
          (isBesideStart && change->kind != Change::Kind::Increment && change->step->place->key == cell.key);
      if (isInput && !input && completes)
        input = {&write, cell};
    }
  }
  return input;
}

} // namespace

std::vector<const Step*> answersAfter(const Path& path) {
  size_t usedDepth = 0;
  while (usedDepth + 1 < path.size() && !path[usedDepth]->has(Trait::ResultUnused) &&
         path[usedDepth]->isWaitedFor())
    ++usedDepth;
  for (size_t depth = usedDepth + 1; depth-- > 0;) {
    std::vector<const Step*> answers = stepsAfter(*path[depth]);
    std::erase_if(answers,
                  [](const Step* step) { return !step->is(Effect::Return) || step->value.isNothing(); });
    if (!answers.empty())
      return answers;
  }
  return {};
}

const Step* answerWith(const std::vector<const Step*>& answers, Sources wanted) {
  const auto found =
      std::ranges::find_if(answers, [&](const Step* it) { return sourcesOf(it->value).hasAny(wanted); });
  return found == answers.end() ? nullptr : *found;
}

bool isNamed(const Occurrence& occurrence) {
  const EntryPoint& entry = *occurrence.entry;
  if (entry.role != Role::Request && !entry.isRoute())
    return entry.role == Role::Rpc && vocabulary::namesHandOff(entry.name);
  const auto isNamedRoute = [](std::string_view route) {
    return route.starts_with('/') && vocabulary::namesHandOff(route.substr(route.rfind('/')));
  };
  const auto takesIt = [&](const Comparison& it, bool holds) {
    return holds && isNamedRoute(it.right.string());
  };
  return isNamedRoute(entry.route) ||
         (occurrence.path.size() > 1 && vocabulary::namesHandOff(occurrence.path[1]->owner->name())) ||
         findGuard(occurrence.path, [&](const Guard& it) { return it.anyTest(takesIt); });
}

HandOff recordOf(const Path& path, std::span<const Step* const> started, const Job& job) {
  constexpr Effects writes{Effect::Write, Effect::Remote};
  const std::vector<Path> later =
      findAll(started, {stateChanges | writes, [](const Step& it) { return it.place; }, anyStep});
  const std::vector<const Step*> before = stepsBefore(path);
  HandOff found;
  const auto consider = [&](const HandOff& record) {
    found = !found || (record.isStatus && !found.isStatus) ? record : found;
  };
  for (const Path& write : findAll(before, {writes}))
    consider(recordIn(*write.back(), later, write[0]->owner == path.back()->owner));
  // The job may mark itself as it begins.
  const auto isOnlySometimes = [&](const Guard& it) {
    return it.form == Guard::Form::Enclosing &&
           !findGuard(job.path, [&](const Guard& own) { return own.at == it.at; });
  };
  for (const Path& write : findAll(started, {writes, anyStep, isWaitedFor}))
    if (comesBefore(write, job.path) && !write.back()->isInCatch() && !findGuard(write, isOnlySometimes) &&
        !(job.loop && std::ranges::any_of(write, [&](const Step* it) { return it->isIn(*job.loop); }) &&
          reaches(stepsBefore(Path(write.begin() + 1, write.end())), {waits}))) {
      std::vector<Path> rest = later;
      std::erase_if(rest,
                    [&](const Path& it) { return !comesBefore(job.path, it) && !comesBefore(write, it); });
      if (const HandOff record = recordIn(*write.back(), rest); record.isStatus)
        consider(record);
    }
  for (const Path& write : found ? std::vector<Path>() : findAll(before, {{Effect::Assign}}))
    consider(recordIn(*write.back(), later));
  return found;
}

Job fanOutIn(std::span<const Step* const> started) {
  const auto follow = [&](const Step& it) {
    return (it.isWaitedFor() || std::ranges::count(started, &it) > 0) && !it.isInCatch();
  };
  const auto isPerItem = [](const Step& it) {
    return it.loop && !it.loop->bound && it.has(Trait::Concurrent) && it.reach().has(Effect::Remote);
  };
  const Path each = findFirst(started, {{Effect::Call, Effect::Remote}, isPerItem, follow});
  const Path rest =
      each.empty() ? Path() : findFirst(std::array{each.back()}, {{Effect::Remote}, anyStep, follow});
  if (rest.empty())
    return {};
  return {Job::Form::FanOut, joined({each.begin(), each.end() - 1}, rest), each.back(), each.back()->loop};
}

Job namedJob(const Occurrence& occurrence, std::span<const Step* const> started) {
  const auto isRunner = [](const Step& it) { return it.callee && vocabulary::namesRunner(it.name); };
  const auto leavesObject = [](const Step& it) {
    return !it.is(Effect::Reject) || it.has(Trait::OfUnresolved);
  };
  const Search outside{waits | Effects{Effect::Reject}, leavesObject, isWaitedFor};
  for (const Step* step : started) {
    const bool isWrapper = step->callee && step->callee->name().empty();
    const auto follow = [&](const Step& it) {
      return &it == step || (isWrapper && it.owner == step->callee);
    };
    const Path path = findFirst(std::array{step}, {{Effect::Call}, isRunner, follow});
    if (path.empty() || !isNamed(occurrence))
      continue;

    const Activation& body = *path.back()->callee;
    if (!body.effects.has(Effect::Recovered) &&
        (!body.effects.hasAny(durableWrites | Effects{Effect::Read, Effect::Arm}) ||
         reaches(stepsOf(body), outside)))
      return {Job::Form::Named, path};
  }
  return {};
}

} // namespace durable
