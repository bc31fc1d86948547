#include "tools/lib/fix/yaml.h"

#include <clang/Tooling/ReplacementsYaml.h>

namespace durable::fix {

std::string toYaml(const Plan& plan) {
  clang::tooling::TranslationUnitReplacements unit;
  for (const FileChange& change : plan.changes)
    for (const Replacement& it : change.replacements)
      unit.Replacements.emplace_back(change.path, it.offset, it.length, it.text);
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::yaml::Output yaml(stream);
  yaml << unit;
  return text;
}

} // namespace durable::fix
