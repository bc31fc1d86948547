#include "checks/fixes/fixes.h"
#include "checks/project/binding_uses.h"
#include "checks/project/main_script.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

/// Where the code needs a binding, by entry point and binding.
using BindingNeeds = std::map<std::pair<std::string, std::string_view>, Location>;

void checkEnvironment(const Worker& worker, const config::Environment& environment, BindingNeeds& needs,
                      Context& context) {
  const std::string main = mainScriptOf(context.project(), worker, environment);
  if (main.empty() || (*environment.table)["durable_objects"]["bindings"].unknownPart())
    return;
  std::vector<std::string> names;
  std::vector<std::string> missing;
  Story story;
  for (const config::ObjectBinding& binding : worker.config->environments.front().bindings) {
    if (std::ranges::count(environment.bindings, binding.name, &config::ObjectBinding::name) > 0)
      continue;
    const auto [need, isNew] = needs.try_emplace({main, binding.name});
    Location& use = need->second;
    if (isNew)
      use = dependenceOn(context.project(), context.project().files().module(main), binding.name);
    if (!use)
      continue;
    names.push_back(binding.name);
    missing.push_back(ticked(binding.name));
    story.at(worker.config->at(binding.span), concat("the top level declares ", missing.back()))
        .at(use, concat("this needs ", missing.back()));
  }
  if (missing.empty())
    return;
  context.report({
      .at = worker.config->at(environment.table->keySpan),
      .message = concat("environment ", ticked(environment.name), " has no binding ", listed(missing),
                        ", so there the code finds `undefined` and the request fails"),
      .label = "bindings are not inherited",
      .help = "repeat the top level's `durable_objects` bindings in this environment",
      .evidence = story,
      .environments = {environment.name},
      .fixes = fixes::repeatBindings(worker, environment, names),
  });
}

void checkMissingEnvBinding(const Worker& worker, Context& context) {
  BindingNeeds needs;
  for (const config::Environment* environment : worker.environments)
    if (!environment->name.empty())
      checkEnvironment(worker, *environment, needs, context);
}

} // namespace

Rule missingEnvBinding() {
  return {.name = "missing-env-binding",
          .summary = "An environment lacks a binding that the code uses.",
          .checkWorker = checkMissingEnvBinding};
}

} // namespace durable::rules
