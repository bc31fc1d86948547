#include "checks/report/uncalled.h"

#include "checks/project/callers.h"
#include "parsers/text.h"

namespace durable {
namespace {

/// The entry points that lead to the code at that place.
std::set<const EntryPoint*> entriesLeadingTo(const DurableClass& type, Location at) {
  std::set<const Activation*> seen;
  std::set<const EntryPoint*> entries;
  for (size_t effect = 0; effect < static_cast<size_t>(Effect::Count); ++effect)
    for (const Step* step : type.steps(static_cast<Effect>(effect)))
      if (step->at.file == at.file && at.span.contains(step->at.span) && seen.insert(step->owner).second)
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
    if (isOwnMethod(type, entry) && !entry.alsoCalledInside && mayBeCalled(project, type, entry) &&
        ++called == several)
      return true;
  return false;
}

} // namespace

void softenUncalled(const Project& project, const DurableClass& type, std::vector<Finding>& findings) {
  for (Finding& finding : findings) {
    const std::set<const EntryPoint*> entries = finding.severity == Severity::Warning
                                                    ? entriesLeadingTo(type, finding.at)
                                                    : std::set<const EntryPoint*>();
    if (entries.empty() ||
        !std::ranges::all_of(entries, [&](const EntryPoint* it) { return isOwnMethod(type, *it); }) ||
        std::ranges::any_of(entries, [&](const EntryPoint* it) { return mayBeCalled(project, type, *it); }) ||
        !areCallsInView(project, type))
      continue;
    finding.severity = Severity::Note;
    finding.message += concat("; this is only a note, because nothing in the repository calls ",
                              ticked((*entries.begin())->name));
  }
}

} // namespace durable
