#include "checks/report/uncalled.h"

#include "checks/project/callers.h"
#include "parsers/text.h"

#include <llvm/ADT/STLExtras.h>

namespace durable {
namespace {

std::pair<const SourceFile*, uint32_t> startOf(const Step* step) {
  return {step->at.file, step->at.span.begin};
}

/// By place.
std::vector<const Step*> allStepsOf(const DurableClass& type) {
  std::vector<const Step*> steps;
  for (size_t effect = 0; effect < static_cast<size_t>(Effect::Count); ++effect)
    llvm::append_range(steps, type.steps(static_cast<Effect>(effect)));
  std::ranges::sort(steps, {}, startOf);
  return steps;
}

/// The entry points that lead to the code at that place.
std::set<const EntryPoint*> entriesLeadingTo(const DurableClass& type, Location at) {
  const auto& steps = type.cached<std::vector<const Step*>>("by place", [&] { return allStepsOf(type); });
  const auto from = [&](uint32_t offset) {
    return std::ranges::lower_bound(steps, std::pair(at.file, offset), {}, startOf);
  };
  std::set<const Activation*> seen;
  std::set<const EntryPoint*> entries;
  for (const Step* step : std::span(from(at.span.begin), from(at.span.end + 1)))
    if (at.span.contains(step->at.span) && seen.insert(step->owner).second)
      for (const Occurrence& way : type.occurrences(*step, anyStep))
        entries.insert(way.entry);
  return entries;
}

/// The class's own public method, as against one of an `RpcTarget`, whose clients may be anywhere.
bool isOwnMethod(const DurableClass& type, const EntryPoint& entry) {
  return entry.role == Role::Rpc && type.entry(entry.name) == &entry;
}

/// Where the calls of several other methods are in view, that of one more would be too.
bool areCallsInView(const Project& project, const DurableClass& type) {
  constexpr size_t several = 3;
  size_t called = 0;
  for (const EntryPoint& entry : type.entries())
    if (isOwnMethod(type, entry) && !entry.alsoCalledInside && isSeenCalled(project, type, entry) &&
        ++called == several)
      return true;
  return false;
}

} // namespace

bool isUncalled(const Project& project, const DurableClass& type, const EntryPoint& entry) {
  return isOwnMethod(type, entry) && type.cachedForNow<bool>(concat("uncalled ", entry.name), [&] {
    return !mayBeCalled(project, type, entry);
  }) && type.cachedForNow<bool>("calls in view", [&] { return areCallsInView(project, type); });
}

void softenUncalled(const Project& project, const DurableClass& type, std::vector<Finding>& findings) {
  for (Finding& finding : findings) {
    const std::set<const EntryPoint*> entries =
        finding.severity == Severity::Warning && !project.isNamed(finding.at.file->path())
            ? entriesLeadingTo(type, finding.at)
            : std::set<const EntryPoint*>();
    if (entries.empty() ||

        !std::ranges::all_of(entries, [&](const EntryPoint* it) { return isUncalled(project, type, *it); }))
      continue;
    finding.severity = Severity::Note;
    finding.message += concat("; this is only a note, because nothing in the repository calls ",
                              ticked((*entries.begin())->name));
  }
}

} // namespace durable
