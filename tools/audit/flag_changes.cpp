#include "tools/audit/flag_changes.h"

#include "checks/files/imports.h"
#include "checks/platform/flag_effects.h"
#include "checks/project/main_script.h"
#include "parsers/text.h"

#include <llvm/ADT/StringExtras.h>

namespace durable::audit {
namespace {

/// By the look of its line, which spares parsing every script of the Worker.
bool isInComment(std::string_view text, size_t at) {
  constexpr size_t farthest = 200;
  const llvm::StringRef near = llvm::StringRef(text).take_front(at).take_back(farthest);
  const std::string_view before = trim(near.substr(near.rfind('\n') + 1));
  return before.starts_with('*') || before.starts_with("/*") || before.starts_with("//") ||
         contains(before, " //");
}

Location firstSign(const SourceFile& file, std::string_view signs) {
  const std::string_view text = file.text();
  Location first;
  for (const llvm::StringRef listed : llvm::split(signs, '|')) {
    std::string doubled = listed.str();
    std::ranges::replace(doubled, '\'', '"');
    for (const std::string& sign : std::set{listed.str(), doubled}) {
      size_t at = findText(text, sign);
      while (at != std::string_view::npos && isInComment(text, at))
        at = findText(text, sign, at + 1);
      if (at != std::string_view::npos && (!first || at < first.span.begin))
        first = {&file, {static_cast<uint32_t>(at), static_cast<uint32_t>(at + sign.size())}};
    }
  }
  return first;
}

/// Only some keys of a config that is code are read.
bool mayHaveKey(const Worker& worker, const config::Environment& environment, std::string_view key) {
  return key.empty() || worker.config->dialect != config::Dialect::Wrangler || (*environment.table)[key] ||
         worker.config->document.root[key];
}

} // namespace

const std::vector<Location>& FlagFinder::placesFrom(const std::string& main, std::string_view signs) {
  const auto [scripts, isNewMain] = scripts_.try_emplace(main);
  if (isNewMain)
    for (const std::string& path : withImports(project_.resolver(), {main}))
      scripts->second.push_back(project_.files().read(path).file.get());
  const auto [places, isNewSearch] = places_.try_emplace({main, signs});
  if (!isNewSearch)
    return places->second;
  for (const SourceFile* file : scripts->second) {
    const auto [first, isNewFile] = firstPlaces_.try_emplace({file, signs});
    if (isNewFile)
      first->second = firstSign(*file, signs);
    if (first->second)
      places->second.push_back(first->second);
  }
  return places->second;
}

std::vector<FlagChange> FlagFinder::changesIn(const Worker& worker, const config::Environment& environment) {
  std::vector<std::string_view> listedFlags;
  for (const config::Value& flag : environment.flags->items)
    listedFlags.push_back(flag.text);
  const std::string main = mainScriptOf(project_, worker, environment);
  const bool isPython = !pythonMainOf(worker, environment).empty();
  std::vector<FlagChange> changes;
  for (const CompatibilityFlag& flag : flagsTurningOn(environment.date->text, targetDate_, listedFlags)) {
    const FlagEffect* known = effectOf(flag.name);
    const FlagEffect effect = known ? *known : FlagEffect();
    FlagChange& change = changes.emplace_back(FlagChange{flag, effect.meaning});
    change.applies = !isObsolete(flag.name) && (isPython || !isForPython(flag.name)) &&
                     mayHaveKey(worker, environment, effect.configKey);
    if (change.applies && !effect.signs.empty() && !main.empty())
      change.places = placesFrom(main, effect.signs);
  }
  return changes;
}

} // namespace durable::audit
