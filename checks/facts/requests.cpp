#include "checks/facts/requests.h"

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
  if (!operation.target.empty() || operation.has(Trait::ToObject) || !isSpelledOut(operation))
    return Repetition::Unknown;
  // The header is the IETF's; a path that names a stored or given id serves as well.
  bool hasIdentity = operation.argument(0).has(Kind::String) &&
                     operation.argument(0).origins.hasAny({Source::Stored, Source::Input});
  forEachAtomWithin(operation.argument(1), [&](const Atom& atom) {
    if (atom.kind == Kind::Object)
      for (const Slot& slot : atom.object->slots)
        hasIdentity |= llvm::StringRef(slot.name).lower().ends_with("idempotency-key");
  });
  const Value* method = operation.argument(1).option("method");
  if (method && method->string().empty())
    return Repetition::Unknown;
  const bool writes = method && isOneOf(method->string(), {"POST", "PATCH", "post", "patch"});
  return writes && !hasIdentity ? Repetition::Unsafe : Repetition::Harmless;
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
  std::erase_if(requests,
                [](const Path& path) { return findFirst(stepsAfter(path), {durableWrites}).empty(); });
  return requests;
}

} // namespace durable
