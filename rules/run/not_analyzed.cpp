#include "checks/files/paths.h"
#include "checks/project/bindings.h"
#include "checks/project/main_script.h"
#include "checks/report/rule.h"
#include "checks/storage/model.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void reportSkipped(Context& context, Location at, std::string message, std::string help) {
  const bool isNamed = context.project().isNamed(at.file->path());
  context.report(
      {at, std::move(message), "skipped", std::move(help), {}, isNamed ? Severity::Warning : Severity::Note});
}

void reportRefusedFile(Context& context, const SourceFile& file, std::string_view why) {
  reportSkipped(context, {&file, {}}, concat("this file was not analysed: ", why),
                "if it matters to no Durable Object, add it to `exclude` in durable-tidy.toml");
}

/// `hostings` are those of the classes that one `main` should lead to.
void reportSourceless(const Worker& worker, const std::vector<const Hosting*>& hostings, Context& context) {
  std::vector<std::string> names;
  for (const Hosting* hosting : hostings)
    if (std::ranges::count(names, ticked(hosting->declared->name)) == 0)
      names.push_back(ticked(hosting->declared->name));
  const config::Value& main = *hostings[0]->environment->main;
  Finding finding{
      .at = worker.config->at(main ? main.entrySpan() : hostings[0]->declared->span),
      .message = concat(listed(names), names.size() == 1 ? " was" : " were", " not analysed: "),
      .label = "skipped",
      .help = "keep the class's source below this config's folder, under the name that the config gives it",
  };
  bool isNamed = context.project().isNamed(worker.path());
  if (const std::string python = pythonMainOf(worker, *hostings[0]->environment); !python.empty()) {
    finding.message += concat(ticked(main.text), " is Python, and only JavaScript and TypeScript are read");
    finding.help = "review these classes by hand; the config itself was checked";
    if (context.project().files().isFile(python))
      finding.evidence = {
          {{context.project().files().read(python).file.get(), {}}, "this file was not read"}};
    isNamed |= context.project().isNamed(python);
  } else if (main.is(config::Value::Type::Unknown)) {
    finding.message += "the Worker's `main` is not known";
  } else {
    finding.message +=
        main ? concat(ticked(main.text), " does not exist or is built output") : "the config has no `main`";
  }
  finding.severity = isNamed ? Severity::Warning : Severity::Note;
  context.report(std::move(finding));
}

/// One note for all that a config script leaves unknown, where a class may depend on it.
void reportUnknowns(const Worker& worker, Context& context) {
  const std::vector<Problem>& unknowns = worker.config->unknowns;
  const auto mayBeHosted = [](const auto& type) { return type->hostings.empty(); };
  if (unknowns.empty() ||
      (worker.hostings.empty() &&
       std::ranges::none_of(classesWithin(context.project(), worker.folder()), mayBeHosted)))
    return;
  std::vector<std::string> settings;
  Story story;
  for (const Problem& unknown : unknowns) {
    settings.push_back(unknown.message);
    if (unknown.span != unknowns[0].span)
      story.at(worker.config->at(unknown.span), concat("this decides ", unknown.message));
  }
  context.report({
      .at = worker.config->at(unknowns[0].span),
      .message = concat("only running this config would tell ", listed(settings),
                        ", so what depends on that is not checked; the code of the classes still is"),
      .label = "not a literal or a constant",
      .help = "write each setting out, as a literal or a constant",
      .evidence = story,
      .severity = Severity::Note,
  });
}

void checkHostings(const Worker& worker, Context& context) {
  reportUnknowns(worker, context);
  std::map<const config::Value*, std::vector<const Hosting*>> byMain;
  for (const Hosting& hosting : worker.hostings) {
    const std::string name = ticked(hosting.declared->name);
    if (hosting.status == Hosting::Status::NoSource)
      byMain[hosting.environment->main].push_back(&hosting);
    if (hosting.status == Hosting::Status::Unresolved)
      reportSkipped(
          context, hosting.exportedAt,
          concat(name, " was not analysed: it is made by code that is not in the repository"),
          "nothing to do if the class is a library's; your own classes are analysed if they are written "
          "as `class`");
    // `unexported-class` reports a class that is bound.
    if (hosting.status == Hosting::Status::NotExported && !hosting.declared->isBound)
      reportSkipped(context, worker.config->at(hosting.declared->span),
                    concat(name, " was not analysed: `main` does not export it"),
                    "export the class from the Worker's `main`, or delete it with a migration");
  }
  for (const auto& [main, hostings] : byMain)
    reportSourceless(worker, hostings, context);
}

void checkGaps(const DurableClass& type, Context& context) {
  for (const Gap& gap : type.gaps())
    context.report({gap.at, gap.cause, "not followed", gap.remedy, {}, Severity::Note});
  if (const storage::Model& model = storage::Model::of(type); model.pastLimit())
    context.report({model.pastLimit()->at,
                    concat("the SQL of ", ticked(type.name()),
                           " was not checked: here it passed the limit of ", model.limitName()),
                    "skipped",
                    "simplify the statement or the schema, or suppress this finding",
                    {},
                    Severity::Note});
}

void checkCode(const Project& project, Context& context) {
  for (const Files::Contents& unreadable : project.unreadable())
    reportRefusedFile(context, *unreadable.file, unreadable.error);
  for (const auto& [path, preferred] : project.ignoredConfigs())
    context.report({
        .at = {project.files().read(path).file.get(), {}},
        .message = concat("this config was not analysed: Wrangler ignores it, and reads ",
                          ticked(paths::name(preferred)), " beside it"),
        .label = "skipped",
        .help = "delete it; if you deploy it with `wrangler --config`, check it with `--config` too",
        .severity = Severity::Note,
    });
  for (const auto& [file, module] : project.parsedScripts()) {
    if (module && !module->body) {
      reportRefusedFile(context, *module->file, module->problems[0].message);
    } else if (module) {
      const size_t others = module->problems.size() - 1;
      reportSkipped(
          context, module->at(module->problems[0].span),
          concat("a syntax error here",
                 others > 0 ? concat(" and ", counted(others, "other", "others"), " in this file") : "",
                 " kept the code around it from being analysed"),
          "correct the syntax; the rest of the file was analysed");
    }
  }
  for (const auto& type : project.classes())
    if (!type->exceededLimit().empty())
      reportSkipped(
          context, type->location(),
          concat(ticked(type->name()), " was not analysed: it passed the limit of ", type->exceededLimit()),
          "split the class, or suppress this finding");
  for (const auto& script : project.handlers())
    if (!script->exceededLimit().empty())
      reportSkipped(context, script->location(),
                    concat("this Worker's own handlers were not analysed: they passed the limit of ",
                           script->exceededLimit()),
                    "split the script, or suppress this finding");
}

} // namespace

Rule notAnalyzed() {
  return {.name = "not-analyzed",
          .summary = "A file, region or class was skipped.",
          .checkClass = checkGaps,
          .checkWorker = checkHostings,
          .checkProject = checkCode};
}

} // namespace durable::rules
