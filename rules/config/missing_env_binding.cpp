#include "checks/fixes/fixes.h"
#include "checks/project/binding_uses.h"
#include "checks/project/main_script.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

/// Where the code needs a binding, by entry point and binding.
using BindingNeeds = std::map<std::pair<std::string, std::string_view>, Location>;

/// `table` is the environment's own, or its `previews` block. Neither inherits bindings.
void checkTable(const Worker& worker, const config::Environment& environment, const config::Value& table,
                BindingNeeds& needs, Context& context) {
  const Project& project = context.project();
  const bool isPreviews = &table != environment.table;
  const config::Environment& model = isPreviews ? environment : worker.config->environments.front();
  const std::string main = mainScriptOf(project, worker, environment);
  const config::Value& own = table["durable_objects"]["bindings"];
  if (main.empty() || own.unknownPart())
    return;
  std::vector<std::string> lacked;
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
    lacked.push_back(binding.name);
    shown.push_back(ticked(binding.name));
    const std::string declarer =
        model.name.empty() ? "the top level" : concat("environment ", ticked(model.name));
    story.at(worker.config->at(binding.span), concat(declarer, " declares ", shown.back()))
        .at(use, concat("this needs ", shown.back()));
  }
  if (lacked.empty())
    return;
  context.report({
      .at = worker.config->at(table.keySpan),
      .message = concat(isPreviews ? "`previews`" : concat("environment ", ticked(environment.name)),
                        shown.size() == 1 ? " lacks the binding " : " lacks the bindings ", listed(shown),
                        isPreviews ? ", so in a preview the code finds `undefined`"
                                   : ", so the code finds `undefined` there",
                        " and the request fails"),
      .label = "bindings are not inherited",
      .help =
          isPreviews
              ? "repeat the `durable_objects` bindings in `previews`; each preview gets objects of its own"
              : "repeat the top level's `durable_objects` bindings in this environment",
      .evidence = story,
      .environments = {environmentName(environment)},
      .fixes = isPreviews ? fixes::Fixes() : fixes::repeatBindings(worker, environment, lacked),
  });
}

void checkMissingEnvBinding(const Worker& worker, Context& context) {
  BindingNeeds needs;
  for (const config::Environment* environment : worker.environments) {
    if (!environment->name.empty())
      checkTable(worker, *environment, *environment->table, needs, context);
    // An environment inherits the block.
    const config::Value& own = (*environment->table)["previews"];
    const bool inherits = !own && worker.environments.front() == environment;
    const config::Value& block = inherits ? worker.config->document.root["previews"] : own;
    if (block.is(config::Value::Type::Object))
      checkTable(worker, *environment, block, needs, context);
  }
}

} // namespace

Rule missingEnvBinding() {
  return {.name = "missing-env-binding",
          .summary = "An environment lacks a binding that the code uses.",
          .checkWorker = checkMissingEnvBinding};
}

} // namespace durable::rules
