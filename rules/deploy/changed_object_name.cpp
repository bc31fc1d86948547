#include "checks/project/deploys/deploy.h"
#include "checks/project/saved_answers.h"
#include "checks/report/rule.h"
#include "parsers/text.h"
#include "rules/deploy/samples.h"

namespace durable::rules {
namespace {

using Names = std::vector<const ObjectName*>;

Names namesOnlyIn(const ObjectNames& these, const ObjectNames& others) {
  Names only;
  for (const ObjectName& name : these.names)
    if (!name.shape.isRandom &&
        std::ranges::none_of(others.names, [&](const ObjectName& it) { return it.isSameAs(name); }))
      only.push_back(&name);
  return only;
}

bool findsOtherObjects(const ObjectName& now, const ObjectName& old) {
  return now.shape.differsFrom(old.shape) || (now.jurisdiction.isFixed() && old.jurisdiction.isFixed() &&
                                              now.jurisdiction.pattern != old.jurisdiction.pattern);
}

/// How much speaks for one having taken the other's place, as against a feature that went and another that
/// came.
int kinshipOf(const ObjectName& now, const ObjectName& old, const ChangedFiles& changed) {
  const auto file = changed.find(now.at.file->path());
  const bool isInSameFile =
      old.at.file->path() == (file == changed.end() ? now.at.file->path() : file->second.oldPath);
  const bool sharesPart = std::ranges::any_of(
      now.shape.parts, [&](const std::string& it) { return old.shape.parts.contains(it); });
  return (isInSameFile ? 1 : 0) + (sharesPart ? 2 : 0) + (now.shape.isFixed() && old.shape.isFixed() ? 1 : 0);
}

/// The first literal that the old name lacks, or else the call.
Location placeOfChange(const ObjectName& now, const ObjectName& old) {
  const bool isMoved = now.shape.pattern == old.shape.pattern;
  for (const Location& literal : (isMoved ? now.jurisdiction : now.shape).literals)
    if (std::ranges::count(old.shape.literals, literal.text(), &Location::text) == 0 &&
        !literal.text().empty())
      return literal;
  return now.at;
}

std::string described(const ObjectName& name) {
  return concat(name.shape.describe(), name.jurisdiction.pattern.empty()
                                           ? ""
                                           : concat(" in the jurisdiction ", name.jurisdiction.describe()));
}

void checkNames(const Deploy& deploy, const Deploy::Survivor& type, Context& context) {
  const ObjectNames& before = deploy.base().namesOf(type.before);
  const ObjectNames& after = deploy.head().namesOf(type.after);
  constexpr size_t mostNames = 400;
  if (!before.areAll || !after.areAll || std::max(before.names.size(), after.names.size()) > mostNames)
    return;
  const Names gained = namesOnlyIn(after, before);
  std::set<std::string> reported;
  for (const ObjectName* old : namesOnlyIn(before, after)) {
    // One name is made in many places, whose variables differ. A single pair of them settles it.
    const auto isOther = [&](const ObjectName* name) {
      return std::ranges::any_of(
          gained, [&](const ObjectName* it) { return it->isSameAs(*name) && findsOtherObjects(*it, *old); });
    };
    if (gained.empty() || !std::ranges::all_of(gained, isOther))
      continue;
    const auto kinship = [&](const ObjectName* it) { return kinshipOf(*it, *old, deploy.changed()); };
    const ObjectName& now = *std::ranges::max(gained, {}, kinship);
    if (kinship(&now) == 0 || !reported.insert(described(now)).second)
      continue;
    // One fixed name among many that vary is the object for callers who give none.
    const bool isFallback =
        old->shape.isFixed() && std::ranges::any_of(before.names, [&](const ObjectName& it) {
          return !it.shape.isFixed() &&
                 std::ranges::any_of(after.names, [&](const ObjectName& kept) { return kept.isSameAs(it); });
        });
    const std::string word = now.jurisdiction.pattern == old->jurisdiction.pattern
                                 ? now.shape.wordThatVariesNow(old->shape, deploy.head().project().resolver())
                                 : "";
    Story story;
    for (auto caller = now.callers.rbegin(); caller != now.callers.rend(); ++caller)
      story.at(*caller, "passes the name on");
    context.report(softenedIfNotMissed(
        deploy, type,
        {
            .at = placeOfChange(now, *old),
            .message = concat("the objects of ", ticked(type.after.name()), " were named ", described(*old),
                              " and are now looked for as ", described(now), ", so they start empty",
                              word.empty() ? ""
                                           : concat(" unless the new part is ", ticked(word),
                                                    ", which the code shows it can be")),
            .label = "a different object",
            .help = "keep the old name for the objects that exist, or copy their data across; if it "
                    "may be left behind, suppress this with the reason",
            .evidence = story.at(now.at, "the name decides which object answers"),
            .severity = isFallback || !word.empty() ? Severity::Note : Severity::Warning,
            .className = type.after.name(),
        }));
  }
}

void checkWorkerName(const Deploy& deploy, const ScriptDeploy& script, Context& context) {
  std::vector<std::string> holding;
  std::vector<std::string> others;
  std::string doubt;
  for (const ClassFate& fate : script.classes) {
    if (fate.kind != ClassFate::Kind::LeftBehind || !(deploy.heldData(fate) || deploy.isUnseen(fate)) ||
        !(script.after->hostingOf(fate.oldName) || deploy.successorOf(script, fate)))
      continue;
    const std::string sign = deploy.heldData(fate) ? signOfShortLife(deploy, fate.oldType())
                                                   : "what is stored there, if anything, is out of view";
    (sign.empty() ? holding : others).push_back(ticked(fate.oldName));
    doubt = sign;
  }
  const std::vector<std::string>& classes = holding.empty() ? others : holding;
  if (classes.empty())
    return;
  const std::string binding =
      isSaidToBeDeployed(deploy.head().project(), script) ? "" : script.before->bindingWithoutId();
  if (!holding.empty())
    doubt = binding.empty()
                ? ""
                : concat("the base could not be deployed with a placeholder for the id of ", ticked(binding));
  const bool isTakenOver = !deploy.base().scriptsNamed(script.after->name()).empty();
  const config::WranglerConfig& config = *script.after->worker->config;
  const config::Value& own = (*script.after->environment->table)["name"];
  const bool followsTop = !own &&
                          script.before->name().ends_with(concat("-", script.after->environment->name)) &&
                          !(*script.before->environment->table)["name"];
  const auto nameOf = [&](const Script& it) {
    return ticked(followsTop ? it.worker->config->document.root["name"].text : it.name());
  };
  Finding finding{
      .at = config.at(own          ? own.entrySpan()
                      : followsTop ? config.document.root["name"].entrySpan()
                                   : script.after->environment->table->keySpan),
      .message = isTakenOver ? concat(nameOf(*script.after),
                                      " is another config's Worker, with objects of its own; the data of ",
                                      listed(classes), " stays with ", nameOf(*script.before))
                             : concat(nameOf(*script.after), " is a new Worker, in which ", listed(classes),
                                      classes.size() == 1 ? " starts" : " start",
                                      " empty; the data stays with ", nameOf(*script.before)),
      .label = "a different Worker",
      .help = "keep the name, or bring each class along with `transferred_classes` in place of its creation; "
              "if the old Worker was never deployed, suppress this",
      .environments = {environmentName(*script.after->environment)},
  };
  context.report(softenedForSample(deploy, script, softened(doubt, std::move(finding))));
}

/// Which a rename cannot do. The head's list counts too, since it may put an edited step back.
bool changesBackend(const ClassFate& old, const ClassFate& successor) {
  return std::ranges::any_of(std::array{old.backend, old.after->declared->backend}, [&](config::Backend it) {
    return it != config::Backend::Unknown && it != successor.backend;
  });
}

/// A binding that turns to a new class, while nothing binds the old one any more.
void checkBindings(const Deploy& deploy, const ScriptDeploy& script, Context& context) {
  for (const ClassFate& fate : script.classes) {
    if (fate.kind != ClassFate::Kind::Kept || !fate.before || !fate.before->declared->isBound ||
        !fate.after || fate.after->declared->isBound)
      continue;
    const ClassFate* successor = deploy.successorOf(script, fate);
    if (successor && successor->operation && successor->after && successor->after->declared->isBound &&
        deploy.heldData(fate))
      context.report(softenedIfNotMissed(
          deploy, script, fate,
          softened(changesBackend(fate, *successor)
                       ? "a change of storage takes a new class, and the old one is kept"
                       : "",
                   {
                       .at = script.after->worker->config->at(successor->after->declared->span),
                       .message = concat("the new class ", ticked(successor->name), " is bound in place of ",
                                         ticked(fate.oldName), ", so the objects start empty"),
                       .label = "a different class",
                       .help = concat(changesBackend(fate, *successor)
                                          ? ""
                                          : "rename the class with `renamed_classes`, or ",
                                      "keep a binding to ", ticked(fate.oldName), " and copy the data"),
                       .environments = {environmentName(*script.after->environment)},
                       .className = successor->name,
                   })));
  }
}

void checkChangedObjectName(const Deploy& deploy, Context& context) {
  for (const ScriptDeploy& script : deploy.scripts()) {
    checkWorkerName(deploy, script, context);
    checkBindings(deploy, script, context);
  }
  for (const Deploy::Survivor& type : deploy.survivors())
    if (deploy.head().namesDependOn(type.after, deploy.changed()) &&
        savedAnswer<bool>(deploy.base().project(), type.before, "holds data",
                          [&] { return deploy.base().stateOf(type.before).holdsData; }))
      checkNames(deploy, type, context);
}

} // namespace

Rule changedObjectName() {
  return {.name = "changed-object-name",
          .summary = "A change looks for stored objects under another name.",
          .checkDeploy = checkChangedObjectName};
}

} // namespace durable::rules
