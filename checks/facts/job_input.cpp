#include "checks/facts/job_input.h"

namespace durable {
namespace {

bool isPassedTo(const Occurrence& restart, const Place& place) {
  return std::ranges::any_of(restart.step().arguments,
                             [&](const Value& it) { return it.origins.mentions(place); });
}

std::optional<LostInput> inputOnlyInField(const DurableClass& type, const Detachment& job,
                                          const Occurrence& restart) {
  const Search keptInput{{Effect::Assign}, [&](const Step& step) {
                           return step.place && step.value.origins.has(Source::Input) &&
                                  !step.has(Trait::OnShortLived) && !type.isDurable(*step.place);
                         }};
  for (const Path& kept : findAll(stepsBefore(job.start.path), keptInput)) {
    const Place& field = *kept.back()->place;
    const auto isField = [&](const Step& step) { return step.place && step.place->sharesKeyWith(field); };
    const auto refills = [&](const Step& it) {
      return isField(it) && !it.has(Trait::Mutates) && it.value.open;
    };
    const Path use = findFirst(isPassedTo(restart, field) ? stepsBefore(restart.path) : Path{&restart.step()},
                               {{Effect::Recall}, isField});
    if (!use.empty() && !reaches(stepsOf(*restart.entry->code), {{Effect::Assign}, refills}))
      return LostInput{LostInput::Form::OnlyInField, kept.back(), use.back(), restart};
  }
  return std::nullopt;
}

/// The restart passes nothing, or an empty stand-in, for what the hand-off passed from its caller.
std::optional<LostInput> inputOnlyInArgument(const Detachment& job, const Occurrence& restart) {
  const Step& again = restart.step();
  const auto first = std::ranges::find_if(job.job.path, [&](const Step* step) {
    return step->callee && step->callee->function == again.callee->function;
  });
  if (first == job.job.path.end() || again.callee->effects.has(Effect::Read))
    return std::nullopt;
  for (size_t i = 0; i < (*first)->arguments.size(); ++i) {
    const Value passed = again.argument(i);
    const Atom* object = passed.find(Atom::Kind::Object);
    const bool isEmpty = !passed.open && (passed.isNothing() || (object && object->object->length == 0U));
    if ((*first)->arguments[i].origins.has(Source::Input) && isEmpty)
      return LostInput{LostInput::Form::OnlyInArgument, *first, &again, restart};
  }
  return std::nullopt;
}

/// The restart reads a key whose first write of the input comes after the job's first wait.
std::optional<LostInput> inputStoredLate(const DurableClass& type, const Detachment& job,
                                         const Occurrence& restart) {
  const auto storesInput = [](const Step& it) {
    return it.value.origins.has(Source::Input) && !it.value.origins.has(Source::Remote) &&
           !it.has(Trait::UsesSql);
  };
  for (const Path& write : findAll(job.steps, {{Effect::Write}, storesInput})) {
    const Place& key = *write.back()->place;
    const bool followsWait =
        reaches(stepsBefore(Path(write.begin() + 1, write.end())), {waits, anyStep, isWaitedFor});
    const bool isStoredEarlier = std::ranges::any_of(type.steps(Effect::Write), [&](const Step* other) {
      const auto isOutsideJob = [&](const Occurrence& it) {
        return !passesThrough(it.path, *restart.step().callee->function);
      };
      return other->place->sharesKeyWith(key) && std::ranges::any_of(type.occurrences(*other), isOutsideJob);
    });
    if (isPassedTo(restart, key) && followsWait && !isStoredEarlier)
      return LostInput{LostInput::Form::StoredLate, write.back(), &restart.step(), restart};
  }
  return std::nullopt;
}

} // namespace

std::optional<LostInput> lostInputOf(const DurableClass& type, const Detachment& job) {
  const Occurrence restart = watchdogOf(type, job).restart;
  if (!restart)
    return std::nullopt;
  if (auto lost = inputOnlyInField(type, job, restart))
    return lost;
  if (auto lost = inputOnlyInArgument(job, restart))
    return lost;
  return inputStoredLate(type, job, restart);
}

} // namespace durable
