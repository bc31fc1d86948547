#include "rules/deploy/samples.h"

#include "checks/files/paths.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

bool isSampleWord(std::string_view word) {
  return isOneOf(word, {"example", "examples", "fixture", "fixtures", "template", "templates", "sample",
                        "samples", "starter", "playground"});
}

/// A clause to follow "because", or nothing.
std::string signOfSample(const Project& head, const ScriptDeploy& script) {
  if (!script.before || isSaidToBeDeployed(head, script))
    return "";
  const std::string_view folder = script.after->worker->folder();
  const std::string relative = paths::relative(folder, head.rootOf(folder));
  if (std::ranges::any_of(split(relative, '/'), isSampleWord))
    return concat(ticked(relative), " is a sample");
  if (const config::Value* main = script.after->environment->main;
      main && isSampleWord(split(paths::name(main->text), '.').front()))
    return concat(ticked(main->text), " is a sample");
  for (const Script* it : {script.before, script.after})
    if (std::ranges::any_of(wordsOf(it->name()), isSampleWord))
      return concat(ticked(it->name()), " is named as a sample");
  const std::vector<std::string> words = wordsOf(script.before->name());
  return words.size() > 1 && isOneOf(words.back(), {"dev", "local"})
             ? concat(ticked(script.before->name()), " is named for development")
             : "";
}

} // namespace

bool isSaidToBeDeployed(const Project& head, const ScriptDeploy& script) {
  return script.isLive || head.isNamed(script.after->worker->path());
}

Finding softened(const std::string& reason, Finding finding) {
  if (reason.empty() || finding.severity != Severity::Warning)
    return finding;
  finding.severity = Severity::Note;
  finding.message += concat("; this is only a note, because ", reason);
  return finding;
}

std::string signOfShortLife(const Deploy& deploy, const DurableClass* old) {
  return old ? deploy.base().stateOf(*old).signOfShortLife : "";
}

Finding softenedForSample(const Deploy& deploy, const ScriptDeploy& script, Finding finding) {
  return softened(signOfSample(deploy.head().project(), script), std::move(finding));
}

Finding softenedForSample(const Deploy& deploy, const DurableClass& type, Finding finding) {
  std::string sign;
  for (const ScriptDeploy& script : deploy.scripts())
    if (std::ranges::count(script.classes, &type, &ClassFate::type) > 0) {
      sign = signOfSample(deploy.head().project(), script);
      if (sign.empty())
        return finding;
    }
  return softened(sign, std::move(finding));
}

Finding softenedIfNotMissed(const Deploy& deploy, const ScriptDeploy& script, const ClassFate& lost,
                            Finding finding) {
  return softenedForSample(deploy, script,
                           softened(signOfShortLife(deploy, lost.oldType()), std::move(finding)));
}

Finding softenedIfNotMissed(const Deploy& deploy, const Deploy::Survivor& type, Finding finding) {
  return softenedForSample(deploy, type.after,
                           softened(signOfShortLife(deploy, &type.before), std::move(finding)));
}

} // namespace durable::rules
