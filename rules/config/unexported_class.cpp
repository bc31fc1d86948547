#include "checks/project/bindings.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkUnexportedClass(const Worker& worker, Context& context) {
  for (const Hosting& hosting : worker.hostings) {
    if (hosting.status != Hosting::Status::NotExported || !hosting.declared->isBound)
      continue;
    const std::string name = ticked(hosting.declared->name);
    const std::string main = ticked(hosting.environment->main->text);
    Story story;
    for (const auto& type : classesWithin(context.project(), worker.folder()))
      if (type->name() == hosting.declared->name)
        story.at(type->location(), "a class of that name is defined here");
    story.at(hosting.exportedAt, concat(main, " has no export named ", name));
    context.report({
        .at = worker.config->at(hosting.declared->span),
        .message = concat(name, " is bound, but ", main, " does not export it, so the deploy is refused"),
        .label = "not exported",
        .help = concat("export the class from ", main,
                       "; if another Worker hosts it, name that one in "
                       "`script_name`"),
        .evidence = story,
        .severity = Severity::Error,
        .environments = {environmentName(*hosting.environment)},
        .className = hosting.declared->name,
    });
  }
}

} // namespace

Rule unexportedClass() {
  return {.name = "unexported-class",
          .summary = "A binding names a class that `main` does not export.",
          .severity = Severity::Error,
          .checkWorker = checkUnexportedClass};
}

} // namespace durable::rules
