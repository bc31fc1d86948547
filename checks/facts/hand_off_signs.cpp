#include "checks/facts/hand_off_signs.h"

#include "checks/platform/vocabulary.h"

namespace durable {
namespace {

constexpr Effects storageEffects = durableWrites | Effects{Effect::Read};

bool changesPlace(std::span<const Step* const> steps, const Place& place) {
  return !findFirst(steps, {durableWrites | Effects{Effect::Assign},
                            [&](const Step& step) {
                              return step.place && step.place->sharesKeyWith(place) &&
                                     !step.place->key.empty();
                            },
                            anyStep})
              .empty();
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

Sources sourcesOf(const Value& value) {
  Sources sources = value.origins.sources;
  for (const Atom& atom : value.atoms())
    if (atom.kind == Atom::Kind::Object)
      sources |= atom.object->contents.sources;
  return sources;
}

const Step* answerWith(const std::vector<const Step*>& answers, const std::function<bool(Sources)>& wanted) {
  const auto found =
      std::ranges::find_if(answers, [&](const Step* step) { return wanted(sourcesOf(step->value)); });
  return found == answers.end() ? nullptr : *found;
}

bool isNamed(const Occurrence& occurrence, bool (*names)(std::string_view)) {
  if (occurrence.entry->role != Role::Request)
    return occurrence.entry->role == Role::Rpc && names(occurrence.entry->name);
  const bool byHandler = occurrence.path.size() > 1 && names(occurrence.path[1]->owner->name());
  return byHandler || findGuard(occurrence.path, [&](const Guard& guard) {
           return guard.anyTest([&](const Comparison& test, bool holds) {
             const std::string_view route = test.right.string();
             return holds && route.starts_with('/') && names(route.substr(route.rfind('/')));
           });
         });
}

bool marksBusy(const Step& write) {
  if (!write.place || write.place->key.empty() || write.has(Trait::Unclear))
    return false;
  if (write.value.has(Atom::Kind::Boolean) && write.value.truth() == true)
    return vocabulary::namesBusyFlag(write.place->name());
  return write.is(Effect::Write) ? write.value.origins.has(Source::BusyWord)
                                 : vocabulary::isBusyStatus(write.value.string());
}

const Step* recordOf(const Path& path, std::span<const Step* const> started, const Job& job) {
  const auto isRecord = [&](const Step& write) {
    const bool storesInput = write.is(Effect::Write) && write.value.origins.has(Source::Input) &&
                             vocabulary::namesWork(write.place->key);
    return (marksBusy(write) || storesInput) && changesPlace(started, *write.place);
  };
  if (const Path before = findFirst(stepsBefore(path), {{Effect::Write}, isRecord}); !before.empty())
    return before.back();
  for (const Path& inside : findAll(started, {{Effect::Write}, marksBusy, isWaitedFor}))
    if (comesBefore(inside, job.path) && !inside.back()->isInCatch())
      return inside.back();
  const auto isOwnField = [&](const Step& write) {
    return !write.has(Trait::OnShortLived) && isRecord(write);
  };
  const Path inMemory = findFirst(stepsBefore(path), {{Effect::Assign}, isOwnField});
  return inMemory.empty() ? nullptr : inMemory.back();
}

Job namedJob(const Occurrence& occurrence, std::span<const Step* const> started) {
  for (const Step* step : started) {
    const bool isWrapper = step->callee && step->callee->name().empty();
    const Search runner{
        {Effect::Call},
        [](const Step& call) { return call.callee && vocabulary::namesRunner(call.name); },
        [&](const Step& call) { return &call == step || (isWrapper && call.owner == step->callee); }};
    const Path path = findFirst(std::array{step}, runner);
    if (path.empty() || !isNamed(occurrence, vocabulary::namesHandOff))
      continue;
    const Search outside{
        waits | Effects{Effect::Reject},
        [](const Step& wait) { return !wait.is(Effect::Reject) || wait.has(Trait::OfUnresolved); },
        isWaitedFor};
    const Activation& body = *path.back()->callee;
    if (!body.effects.has(Effect::Recovered) &&
        (!body.effects.hasAny(storageEffects) || !findFirst(stepsOf(body), outside).empty()))
      return {Job::Form::Named, path};
  }
  return {};
}

} // namespace durable
