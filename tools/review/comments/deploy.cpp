#include "tools/review/comments/deploy.h"

#include "checks/files/parallel.h"
#include "checks/project/deploys/deploy.h"
#include "parsers/text.h"
#include "tools/lib/output/markdown.h"

#include <llvm/ADT/StringExtras.h>

namespace durable::review {
namespace {

using output::markdown::code;

/// The reason of the suppression that accepts what the operation does, as a sentence.
std::string acknowledgementOf(const Report& report, const ClassFate& fate) {
  const SuppressionIndex index(report.suppressions);
  for (const Finding& finding : report.suppressed)
    if (finding.rule == "destructive-migration" && finding.className == fate.oldName)
      for (const Suppression* suppression : index.covering(finding))
        if (!suppression->reason.empty())
          return concat(" Acknowledged: ", output::markdown::prose(suppression->reason));
  return "";
}

/// Another config of the base deploys the class to a Worker of the same name.
bool isThereAlready(const Deploy& deploy, const ScriptDeploy& script, const ClassFate& fate) {
  return std::ranges::any_of(deploy.base().scriptsNamed(script.after->name()), [&](const Script* it) {
    return it != script.before && !it->name().empty() && it->hostingOf(fate.name);
  });
}

std::string sentenceOn(const Report& report, const ScriptDeploy& script, const ClassFate& fate) {
  const std::string name = code(fate.name);
  const std::string old = code(fate.oldName);
  switch (fate.kind) {
  case ClassFate::Kind::Kept: return "";
  case ClassFate::Kind::Created:
    if (fate.operation && (!script.before || script.isRenamed()) &&
        isThereAlready(*report.deploy, script, fate))
      return concat("Deploys ", name, ", which exists already, from another config.");
    return !fate.operation
               ? ""
               : concat("Creates ", name,
                        fate.backend == config::Backend::KeyValue ? ", with key-value storage." : ".");
  case ClassFate::Kind::Renamed: return concat("Renames ", old, " to ", name, ", which keeps its data.");
  case ClassFate::Kind::TransferredIn:
    return concat("Takes ", name, " and its data over from ", code(fate.operation->otherWorker), ".");
  case ClassFate::Kind::TransferredOut: return "";
  case ClassFate::Kind::Deleted:
    return concat("**Deletes** ", old,
                  fate.oldType() && !report.deploy->heldData(fate) ? ", which is not seen to store data."
                                                                   : " and all its data.",
                  acknowledgementOf(report, fate));
  case ClassFate::Kind::Dropped:
    return concat("Drops ", old, " with no migration, so the deploy is refused.",
                  acknowledgementOf(report, fate));
  case ClassFate::Kind::LeftBehind:
    return concat("Leaves the objects of ", old, " behind, with the Worker's old name.");
  }
  return "";
}

std::string schemaChangesOf(const SchemaUpgrade& upgrade) {
  constexpr size_t mostNamed = 8;
  std::vector<std::string> clauses;
  for (const auto& [verb, parts] :
       {std::pair("gains ", &upgrade.added), std::pair("**loses** ", &upgrade.removed)}) {
    std::vector<std::string> names;
    for (size_t i = 0; i < parts->size() && i <= mostNamed; ++i)
      names.push_back(i < mostNamed ? code((*parts)[i]) : concat(std::to_string(parts->size() - i), " more"));
    if (!names.empty())
      clauses.push_back(verb + listed(names));
  }
  return llvm::join(clauses, ", and ");
}

std::string idleCostOf(const StoredState& state) {
  const double wakes = state.wakesPerDay();
  return wakes == 0 ? "nothing" : Cost::waking(prices::secondsPerDay * 1000 / wakes).summary();
}

std::vector<std::string> linesOn(const Report& report) {
  const Deploy& deploy = *report.deploy;
  // Environments that do the same share a line.
  std::vector<std::pair<std::string, std::vector<std::string>>> sentences;
  for (const ScriptDeploy& script : deploy.scripts())
    for (const ClassFate& fate : script.classes)
      if (std::string sentence = sentenceOn(report, script, fate); !sentence.empty()) {
        const auto same =
            std::ranges::find_if(sentences, [&](const auto& it) { return it.first == sentence; });
        (same == sentences.end() ? sentences.emplace_back(sentence, std::vector<std::string>()) : *same)
            .second.push_back(script.after->name().empty() ? "an unnamed Worker"
                                                           : code(script.after->name()));
      }
  std::vector<std::string> lines;
  lines.reserve(sentences.size());
  for (const auto& [sentence, workers] : sentences)
    lines.push_back(concat("- In ", listed(workers), ": ", sentence, "\n"));
  for (const Deploy::Survivor& type : deploy.rewritten()) {
    if (const std::string changes = schemaChangesOf(deploy.upgradeOf(type)); !changes.empty())
      lines.push_back(concat("- The schema of each ", code(type.after.name()), " ", changes, ".\n"));
    const std::string before = idleCostOf(deploy.base().stateOf(type.before));
    if (const std::string after = idleCostOf(deploy.head().stateOf(type.after)); after != before)
      lines.push_back(concat("- An idle ", code(type.after.name()), " cost ", output::markdown::prose(before),
                             ", and now costs ", output::markdown::prose(after), ".\n"));
  }
  return lines;
}

} // namespace

std::vector<std::string> effectsOfDeploy(const Change& change) {
  std::vector<std::string> lines;
  if (const Report& report = change.head->report(); report.deploy)
    onLargeStack([&] { lines = withinEffort([&] { return linesOn(report); }); });
  return lines;
}

} // namespace durable::review
