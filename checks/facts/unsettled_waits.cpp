#include "checks/facts/unsettled_waits.h"

#include "parsers/text.h"

namespace durable {
namespace {

using Kind = Atom::Kind;

/// Its executor only puts `resolve` in a field, and nothing reads that field.
bool losesResolver(const DurableClass& type, const Step& promise) {
  const ir::Function& executor = *promise.callee->function;
  if (executor.parameters.size() != 1 || !executor.parameters[0]->variable ||
      executor.parameters[0]->variable->reads != 1 || type.isPartlyOutOfView())
    return false;
  return std::ranges::any_of(promise.callee->steps, [&](const Step* step) {
    return step->is(Effect::Assign) && step->value.has(Kind::Resolver) && step->place &&
           step->place->owner == type.type().definition && !step->has(Trait::Mutates) &&
           !step->name.empty() &&
           std::ranges::count(type.steps(Effect::Recall), step->place, &Step::place) == 0;
  });
}

} // namespace

std::vector<std::pair<const Step*, Path>> unsettledWaits(const DurableClass& type) {
  std::vector<std::pair<const Step*, Path>> found;
  for (const Step* waitUntil : type.steps(Effect::WaitUntil))
    for (const Atom& atom : waitUntil->value.atoms()) {
      if (atom.kind != Kind::Pending || !atom.step ||
          (waitUntil->value.unstable && !atom.step->has(Trait::Concurrent)))
        continue;
      const auto isCertain = [&](const Step& step) {
        return !step.has(Trait::Raced) && (&step == atom.step || (step.isWaitedFor() && !step.guards));
      };
      Path path =
          findFirst(std::array<const Step*, 1>{atom.step},
                    {{Effect::Promise},
                     [&](const Step& it) { return it.has(Trait::NeverSettles) || losesResolver(type, it); },
                     isCertain});
      if (!path.empty())
        found.emplace_back(waitUntil, std::move(path));
    }
  return found;
}

} // namespace durable
