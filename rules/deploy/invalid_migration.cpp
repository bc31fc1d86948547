#include "checks/project/deploys/migrations.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

Finding findingOf(const MigrationFault& fault, const Migrations& migrations) {
  using Kind = MigrationFault::Kind;
  const std::string name = ticked(fault.name);
  const auto told = [&](std::string message, std::string label, std::string help, std::string other = "") {
    Finding finding{fault.at, std::move(message), std::move(label), std::move(help), {}, Severity::Error};
    if (fault.other)
      finding.evidence = {{fault.other, std::move(other)}};
    return finding;
  };
  switch (fault.kind) {
  case Kind::NoTag:
    return told("this migration has no `tag`, so Wrangler refuses the config", "no tag",
                "give it a `tag`, as a string that no other step has");
  case Kind::LastTagRepeated:
    return told(
        concat(
            "the last tag, ", name,
            ", is also an earlier step's, so Wrangler sends the steps after that one again on every deploy"),
        "a repeated tag",
        "give this step a tag of its own; if it was already applied, remove it or leave it empty",
        "Wrangler takes this for the last applied step");
  case Kind::CreatedTwice:
    return told(
        concat(name, " is created a second time, so the deploy is refused"), "already created",
        "remove this entry; a class cannot change its storage, so for that create one under a new name",
        "it is first created here");
  case Kind::NothingToRename:
  case Kind::NothingToDelete:
    return told(concat(name, " is ", fault.kind == Kind::NothingToRename ? "renamed" : "deleted",
                       ", but the list has not created it by then, so Wrangler refuses the list"),
                "no such class",
                "Wrangler replays the whole list, so add the class's creation to an earlier step that is "
                "already applied, or remove this entry",
                "the list last mentions it here");
  case Kind::BoundButGone:
    return told(concat(name, " is still bound after it is deleted or renamed, so the deploy is refused"),
                "no such class", "remove the binding, or bind the class under its new name",
                "it is deleted or renamed here");
  case Kind::BoundButNeverCreated:
    return told(concat(name, " is bound, but ",
                       migrations.steps.empty() ? "`exports` lacks it" : "no migration creates it",
                       ", so the deploy is refused"),
                "never created",
                concat(migrations.steps.empty() ? "add it to `exports`"
                                                : "add a new step with it in `new_sqlite_classes`",
                       "; if another Worker hosts it, name that one in `script_name`"));
  case Kind::BesideExports: break;
  }
  return told("the config has both `migrations` and classes in `exports`, so Wrangler refuses it",
              "beside `migrations`", "keep one of the two; a move to `exports` cannot be undone",
              "the migrations");
}

/// The API knows classes that the list does not, so a deploy works until Wrangler replays the list for it.
bool isOnlyRefusedLocally(const Project& project, const Worker& worker, const MigrationFault& fault) {
  constexpr Version replaysForDeploySince{{4, 131, 0}};
  return (fault.kind == MigrationFault::Kind::NothingToDelete ||
          fault.kind == MigrationFault::Kind::NothingToRename) &&
         project.resolver().versionOf("wrangler", worker.path()) < replaysForDeploySince;
}

/// The top level hosts a class for `wrangler dev`, which needs no migration, where the deployed ones share
/// it.
bool isLocalStandIn(const Worker& worker, const config::Environment& environment,
                    const MigrationFault& fault) {
  const auto bindsElsewhere = [&](const config::ObjectBinding& it) {
    return it.className == fault.name && !it.scriptName.empty();
  };
  return fault.kind == MigrationFault::Kind::BoundButNeverCreated && environment.name.empty() &&
         std::ranges::any_of(worker.config->environments, [&](const config::Environment& it) {
           return std::ranges::any_of(it.bindings, bindsElsewhere);
         });
}

void checkInvalidMigration(const Worker& worker, Context& context) {
  for (const config::Environment* environment : worker.environments) {
    const Migrations migrations(*worker.config, *environment);
    for (const MigrationFault& fault : migrations.faults) {
      Finding finding = findingOf(fault, migrations);
      finding.environments = {environmentName(*environment)};
      if (isOnlyRefusedLocally(context.project(), worker, fault)) {
        finding.severity = Severity::Warning;
        finding.message += " for `wrangler dev`, and from version 4.131 for a deploy too";
      } else if (isLocalStandIn(worker, *environment, fault)) {
        finding.severity = Severity::Note;
        finding.message += "; this is only a note, because the named environments bind it in another Worker";
      } else if (fault.kind == MigrationFault::Kind::BoundButNeverCreated && migrations.hasGaps()) {
        finding.severity = Severity::Note;
        finding.message += ", unless a step that was since emptied or removed has created it";
      }
      context.report(std::move(finding));
    }
    if (migrations.areKnown && migrations.isEmpty() && !environment->classes.empty())
      context.report({
          .at = worker.config->at(environment->classes.front().span),
          .message = concat("this config binds ", ticked(environment->classes.front().name),
                            " and has no migrations, so its first deploy is refused"),
          .label = "never created",
          .help =
              "add a migration with the class in `new_sqlite_classes`, unless a tool adds it for the deploy",
          .severity = Severity::Note,
          .environments = {environmentName(*environment)},
      });
  }
}

} // namespace

Rule invalidMigration() {
  return {.name = "invalid-migration",
          .summary = "Wrangler or the API would refuse the migrations.",
          .severity = Severity::Error,
          .checkWorker = checkInvalidMigration};
}

} // namespace durable::rules
