#include "tools/lib/fix/yaml.h"

#include "parsers/text.h"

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

bool isYamlOfFixes(std::string_view text) {
  clang::tooling::TranslationUnitReplacements unit;
  llvm::yaml::Input yaml(text, nullptr, [](const llvm::SMDiagnostic&, void*) {});
  // Input with no document, such as a file of comments, is read without an error.
  return text.starts_with("---") && contains(text, "\nMainSourceFile:") && !(yaml >> unit).error() &&
         !yaml.nextDocument();
}

} // namespace durable::fix
