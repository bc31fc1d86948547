#include "checks/fixes/fixes.h"
#include "checks/project/binding_uses.h"
#include "checks/project/main_script.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

/// Where the code needs a binding, by entry point and binding.
using BindingNeeds = std::map<std::pair<std::string, std::string_view>, Location>;

/// The bindings that the code needs and a table lacks.
struct LackedBindings {
  std::vector<std::string> names;
  std::string listing;
  std::vector<Evidence> story;
};

/// `model` is the environment whose bindings the table is expected to repeat.
LackedBindings lackedBy(const config::Value& table, const config::Environment& model, const Worker& worker,
                        const config::Environment& environment, BindingNeeds& needs, const Project& project) {
  const std::string main = mainScriptOf(project, worker, environment);
  const config::Value& own = table["durable_objects"]["bindings"];
  if (main.empty() || own.unknownPart())
    return {};
  LackedBindings lacked;
  std::vector<std::string> shown;
  Story story;
  for (const config::ObjectBinding& binding : model.bindings) {
    if (std::ranges::any_of(own.items,
                            [&](const config::Value& it) { return it["name"].text == binding.name; }))
      continue;
    const auto [need, isNew] = needs.try_emplace({main, binding.name});
    Location& use = need->second;
    if (isNew)
      use = dependenceOn(project, project.files().module(main), binding.name);
    if (!use)
      continue;
    lacked.names.push_back(binding.name);
    shown.push_back(ticked(binding.name));
    const std::string declarer =
        model.name.empty() ? "the top level" : concat("environment ", ticked(model.name));
    story.at(worker.config->at(binding.span), concat(declarer, " declares ", shown.back()))
        .at(use, concat("this needs ", shown.back()));
  }
  lacked.listing = concat(shown.size() == 1 ? "binding " : "bindings ", listed(shown));
  lacked.story = story;
  return lacked;
}

void checkEnvironment(const Worker& worker, const config::Environment& environment, BindingNeeds& needs,
                      Context& context) {
  const LackedBindings lacked = lackedBy(*environment.table, worker.config->environments.front(), worker,
                                         environment, needs, context.project());
  if (lacked.names.empty())
    return;
  context.report({
      .at = worker.config->at(environment.table->keySpan),
      .message = concat("environment ", ticked(environment.name), " lacks the ", lacked.listing,
                        ", so the code finds `undefined` there and the request fails"),
      .label = "bindings are not inherited",
      .help = "repeat the top level's `durable_objects` bindings in this environment",
      .evidence = lacked.story,
      .environments = {environment.name},
      .fixes = fixes::repeatBindings(worker, environment, lacked.names),
  });
}

/// An environment inherits the block, but the block inherits no bindings.
void checkPreviews(const Worker& worker, const config::Environment& environment, BindingNeeds& needs,
                   Context& context) {
  const config::Value& own = (*environment.table)["previews"];
  const bool inherits = !own && worker.environments.front() == &environment;
  const config::Value& block = inherits ? worker.config->document.root["previews"] : own;
  if (!block.is(config::Value::Type::Object))
    return;
  const LackedBindings lacked = lackedBy(block, environment, worker, environment, needs, context.project());
  if (lacked.names.empty())
    return;
  context.report({
      .at = worker.config->at(block.keySpan),
      .message = concat("`previews` lacks the ", lacked.listing,
                        ", so in a preview the code finds `undefined` and the request fails"),
      .label = "bindings are not inherited",
      .help = "repeat the `durable_objects` bindings in `previews`; each preview gets objects of its own",
      .evidence = lacked.story,
      .environments = {environmentName(environment)},
  });
}

void checkMissingEnvBinding(const Worker& worker, Context& context) {
  BindingNeeds needs;
  for (const config::Environment* environment : worker.environments) {
    if (!environment->name.empty())
      checkEnvironment(worker, *environment, needs, context);
    checkPreviews(worker, *environment, needs, context);
  }
}

} // namespace

Rule missingEnvBinding() {
  return {.name = "missing-env-binding",
          .summary = "An environment lacks a binding that the code uses.",
          .checkWorker = checkMissingEnvBinding};
}

} // namespace durable::rules
