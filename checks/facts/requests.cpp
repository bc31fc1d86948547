#include "checks/facts/requests.h"

#include "checks/platform/packages.h"
#include "parsers/text.h"

#include <llvm/ADT/StringRef.h>

namespace durable {
namespace {

using Kind = Atom::Kind;

std::vector<Path> requestsOf(std::span<const Step* const> steps, const StepFilter& wanted) {
  const auto follow = [&](const Step& step) {
    return step.isWaitedFor() || std::ranges::count(steps, &step) > 0;
  };
  return findAll(steps, {{Effect::Remote},
                         [&](const Step& step) {
                           return step.target.empty() && !step.has(Trait::ToObject) &&
                                  step.has(Trait::Fetches) && !step.arguments.empty() && wanted(step);
                         },
                         follow});
}

/// A `Request` carries options of its own, and what a caller passes in as it is may be one.
bool mayBeRequestObject(const Step& request) {
  const Value target = request.argument(0);
  return !target.has(Kind::String) &&
         (target.origins.has(Source::Request) ||
          (target.origins.has(Source::Input) && !target.term && !target.unstable));
}

/// Whether the options are all in view.
bool isSpelledOut(const Step& request) {
  const Value options = request.argument(1);
  const Atom* object = options.find(Kind::Object);
  return options.isUnset() ? !mayBeRequestObject(request)
                           : !options.open && object && object->object->elements.isUnset();
}

/// The header is the IETF's.
Repetition repetitionByOptions(const Step& request) {
  bool hasKey = false;
  forEachAtomWithin(request.argument(1), [&](const Atom& atom) {
    if (atom.kind == Kind::Object)
      for (const Slot& slot : atom.object->slots)
        hasKey |= llvm::StringRef(slot.name).lower().ends_with("idempotency-key");
  });
  const Value* method = request.argument(1).option("method");
  if (!isSpelledOut(request) || (method && method->string().empty()))
    return Repetition::Unknown;
  const bool writes = method && isOneOf(method->string(), {"POST", "PATCH", "post", "patch"});
  return writes && !hasKey ? Repetition::Unsafe : Repetition::Harmless;
}

} // namespace

std::vector<Path> unboundedRequests(const Detachment& job) {
  std::vector<Path> requests = requestsOf(job.steps, [](const Step& request) {
    return isSpelledOut(request) && !request.argument(1).option("signal");
  });
  std::erase_if(requests, [](const Path& path) {
    return std::ranges::any_of(path, [](const Step* step) { return step->has(Trait::Raced); });
  });
  return requests;
}

Repetition repetitionOf(const Step& operation) {
  if (!operation.target.empty() || operation.has(Trait::ToObject))
    return Repetition::Unknown;
  // A path that names a stored or given id serves as a key does.
  const Value address = operation.argument(0);
  const bool hasIdentity =
      address.has(Kind::String) && address.origins.hasAny({Source::Stored, Source::Input});
  const Repetition repetition = repetitionByOptions(operation);
  return repetition == Repetition::Unsafe && hasIdentity ? Repetition::Harmless : repetition;
}

Repetition repetitionOfCall(const Step& operation) {
  if (operation.has(Trait::Fetches))
    return repetitionByOptions(operation);
  return !operation.has(Trait::Appends) && (operation.place || isRepeatableMethod(operation.name))
             ? Repetition::Harmless
             : Repetition::Unknown;
}

bool isGiven(const Step& operation, const Place& cell) {
  return isMadeFrom(operation.value, cell) ||
         std::ranges::any_of(operation.arguments, [&](const Value& it) { return isMadeFrom(it, cell); });
}

std::vector<const Place*> inputsOf(std::span<const Value> values) {
  std::vector<const Place*> inputs;
  const auto add = [&](Origins origins) {
    std::ranges::copy_if(origins.outsidePlaces(), std::back_inserter(inputs),
                         [](const Place* it) { return it->source == Source::Input; });
  };
  for (const Value& value : values) {
    add(value.origins);
    for (const Atom& atom : value.atoms())
      add(atom.kind == Kind::Object && !atom.object->type ? atom.object->contents : Origins());
  }
  return inputs;
}

std::vector<Path> replayedRequests(const Detachment& job) {
  const Path checkpoint = progressOf(job).checkpoint;
  if (checkpoint.empty())
    return {};
  std::vector<Path> requests =
      requestsOf(job.steps, [](const Step& request) { return repetitionOf(request) == Repetition::Unsafe; });
  std::erase_if(requests, [&](const Path& path) { return !comesBefore(path, checkpoint); });
  return requests;
}

std::vector<Path> replayedRequests(const EntryPoint& handler) {
  std::vector<Path> requests = requestsOf(stepsOf(*handler.code), [](const Step& request) {
    return repetitionOf(request) == Repetition::Unsafe;
  });
  std::erase_if(requests, [](const Path& path) { return !reaches(stepsAfter(path), {durableWrites}); });
  return requests;
}

} // namespace durable
