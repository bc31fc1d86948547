#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void report(Context& context, Location at, std::string message, std::string help) {
  const bool isNamed = context.project().isNamed(at.file->path());
  context.report({at,
                  std::move(message),
                  "passed over",
                  std::move(help),
                  {},
                  isNamed ? Severity::Warning : Severity::Note});
}

void reportRefusedFile(Context& context, const SourceFile& file, std::string_view why) {
  report(context, {&file, {}}, concat("this was not analysed: ", why),
         "if it matters to no Durable Object, add it to `exclude` in durable-tidy.toml");
}

void checkHostings(const Worker& worker, Context& context) {
  std::map<const config::Value*, std::vector<std::string>> withoutSource;
  for (const Hosting& hosting : worker.hostings) {
    const std::string name = ticked(hosting.declared->name);
    std::vector<std::string>& names = withoutSource[hosting.environment->main];
    if (hosting.status == Hosting::Status::NoSource && std::ranges::count(names, name) == 0)
      names.push_back(name);
    if (hosting.status == Hosting::Status::Unresolved)
      report(context, hosting.exportedAt,
             concat(name, " was not analysed: it is made by code that is not in the repository"),
             "nothing to do if the class is a library's; your own classes are analysed if they are written "
             "as `class`");
    if (hosting.status == Hosting::Status::NotExported && hosting.declared->isBound)
      report(context, worker.config->at(hosting.declared->span),
             concat(name, " was not analysed: `main` does not export it"),
             "export the class from the Worker's entry point");
  }
  for (const auto& [main, names] : withoutSource)
    if (!names.empty())
      report(context, worker.config->at(*main ? main->entrySpan() : worker.hostings[0].declared->span),
             concat(listed(names), names.size() == 1 ? " was" : " were", " not analysed: ",
                    *main ? concat(ticked(main->text), " does not exist or is built output")
                          : "the config has no `main`"),
             "keep the class's source below this config's folder, under the name that the config gives it");
}

void checkCode(const Project& project, Context& context) {
  for (const Files::Contents& unreadable : project.unreadable())
    reportRefusedFile(context, *unreadable.file, unreadable.error);
  for (const ir::Module* module : project.parsedModules()) {
    if (!module->body) {
      reportRefusedFile(context, *module->file, module->problems[0].message);
    } else if (!module->problems.empty()) {
      const size_t others = module->problems.size() - 1;
      report(context, module->at(module->problems[0].span),
             concat("a syntax error here",
                    others > 0 ? concat(" and ", counted(others, "other", "others"), " in this file") : "",
                    " kept the code around it from being analysed"),
             "correct the syntax; the rest of the file was analysed");
    }
  }
  for (const auto& type : project.classes())
    if (!type->exceededLimit().empty())
      report(context, type->location(),
             concat(ticked(type->name()), " was not analysed: tracing it passed the limit of ",
                    type->exceededLimit()),
             "split the class, or suppress this finding");
}

} // namespace

Rule notAnalyzed() {
  return {.name = "not-analyzed",
          .summary = "A file, region or class was passed over.",
          .checkWorker = checkHostings,
          .checkProject = checkCode};
}

} // namespace durable::rules
