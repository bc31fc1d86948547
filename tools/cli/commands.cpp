#include "tools/cli/commands.h"

#include "parsers/text.h"
#include "rules/rules.h"

#include <cstdlib>
#include <llvm/Support/BuryPointer.h>

namespace durable::cli {

void keepUntilExit(std::shared_ptr<const void> object, const Host& host) {
  if (host.exitsAfterwards)
    llvm::BuryPointer(std::make_unique<std::shared_ptr<const void>>(std::move(object)));
}

std::shared_ptr<const Analysis> analyse(Request request, Host& host) {
  request.workingFolder = host.workingFolder;
  auto analysis = std::make_shared<const Analysis>(host.fileSystem, std::move(request), rules::all());
  keepUntilExit(analysis, host);
  return analysis;
}

std::vector<const DurableClass*> classesNamed(const Analysis& analysis, const std::string& name) {
  std::vector<const DurableClass*> found;
  std::vector<std::string_view> names;
  for (const DurableClass* type : analysis.classes()) {
    names.push_back(type->name());
    if (type->name() == name || type->type().definition->name == name)
      found.push_back(type);
  }
  // A base class is traced only as a part of each subclass.
  if (found.empty())
    for (const DurableClass* type : analysis.classes())
      for (const ClassValue* base = type->type().base; base && base->definition; base = base->base) {
        names.push_back(base->definition->name);
        if (base->definition->name == name && std::ranges::count(found, type) == 0)
          found.push_back(type);
      }
  if (found.empty())
    throw UsageError(
        concat("no Durable Object class named ", ticked(name), " was found", suggestion(name, names)));
  return found;
}

void requireChoice(std::string_view option, std::string_view value,
                   const std::vector<std::string_view>& choices) {
  if (std::ranges::find(choices, value) == choices.end())
    throw UsageError(concat(option, " has no choice ", ticked(value), " (it has ",
                            listed({choices.begin(), choices.end()}), ")", suggestion(value, choices)));
}

Request withEveryFinding(Request request) {
  for (const Rule* rule : rules::all())
    if (rule->optIn && !rule->checkSuppression)
      request.selection.extendSelect.emplace_back(rule->name);
  request.baseline.emplace();
  return request;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

} // namespace durable::cli
