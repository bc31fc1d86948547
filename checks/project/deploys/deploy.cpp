#include "checks/project/deploys/deploy.h"

#include "checks/files/paths.h"
#include "checks/project/main_script.h"
#include "checks/trace/tracer.h"
#include "parsers/text.h"

#include <iterator>

namespace durable {
namespace {

using Fate = ClassFate::Kind;

/// Wrangler takes no other, so the rest are placeholders.
bool isWorkerName(std::string_view name) {
  return !name.empty() && !name.starts_with('-') &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string_view::npos;
}

bool hasConfigAt(const Project& project, const std::string& path) {
  return std::ranges::count(project.workers(), path, &Worker::path) > 0;
}

std::set<std::string_view> bindingsOf(const Script& script, std::string_view className) {
  std::set<std::string_view> names;
  for (const config::ObjectBinding& binding : script.environment->bindings)
    if (binding.scriptName.empty() && binding.className == className)
      names.insert(binding.name);
  return names;
}

/// The share of all their items that both have.
double likenessOf(const std::set<std::string_view>& one, const std::set<std::string_view>& other) {
  const auto shared = static_cast<double>(
      std::ranges::count_if(one, [&](std::string_view it) { return other.contains(it); }));
  return shared == 0 ? 0 : shared / (static_cast<double>(one.size() + other.size()) - shared);
}

/// The names that its author chose for its methods and its cells.
std::set<std::string_view> ownNamesOf(const Manifest& manifest, const DurableClass& type) {
  std::set<std::string_view> names;
  for (const EntryPoint& entry : type.entries())
    if (entry.role == Role::Rpc || entry.role == Role::Scheduled)
      names.insert(entry.name);
  for (const auto& [key, cell] : manifest.stateOf(type).cells)
    if (!isOneOf(key, {"", "state"}))
      names.insert(key);
  return names;
}

/// False if its entry point may still export the class.
bool certainlyLacks(const Project& head, const Script& script, const ClassFate& fate) {
  if (fate.after &&
      (fate.after->status != Hosting::Status::NoSource || fate.after->type || fate.after->declared->isBound))
    return fate.after->status == Hosting::Status::NotExported;
  // What `exports` leaves out is refused, whatever the code has.
  if (!fate.after && !script.migrations.exported.empty())
    return true;
  if (const std::string main = mainScriptOf(head, *script.worker, *script.environment); !main.empty())
    return Tracer(head.resolver(), head.bindings())
        .exported(head.files().module(main), fate.oldName)
        .isUnset();
  const auto hasIt = [&](const ir::Module& it) {
    return !it.problems.empty() || it.exports.contains(fate.oldName) ||
           std::ranges::count(it.variables, fate.oldName, &ir::Variable::name) > 0;
  };
  return fate.oldType() && std::ranges::none_of(head.scripts(), [&](const std::string& path) {
           return paths::isWithin(path, script.worker->folder()) &&
                  containsName(head.files().peek(path).file->text(), fate.oldName) &&
                  hasIt(head.files().module(path));
         });
}

} // namespace

const Worker* earlierWorkerOf(const Worker& worker, const Project& base, const Project& head,
                              const ChangedFiles& changed) {
  const auto file = changed.find(worker.path());
  const std::string& oldPath = file == changed.end() ? worker.path() : file->second.oldPath;
  const auto stemOf = [](std::string_view path) { return path.substr(0, path.rfind('.')); };
  const auto nameOf = [](const Worker& it) { return it.config->document.root["name"].text; };
  const Worker* found = nullptr;
  for (const Worker& earlier : base.workers()) {
    // One file may declare several Workers.
    const bool isSameFile = earlier.path() == oldPath &&
                            (!found || found->path() != oldPath || nameOf(earlier) == nameOf(worker));
    if (isSameFile ||
        (!found && stemOf(earlier.path()) == stemOf(worker.path()) && !hasConfigAt(head, earlier.path())))
      found = &earlier;
  }
  return found;
}

bool ScriptDeploy::isSentTwice() const {
  ClassSet now = existing;
  for (const MigrationStep& step : hasLostTag() ? sent : sent.first(0))
    for (const ClassOperation& it : step.operations) {
      const bool needsOne = it.kind < ClassOperation::Kind::Create;
      if (now.contains(it.kind == ClassOperation::Kind::Rename ? it.from : it.name) != needsOne)
        return true;
      applyTo(now, it);
    }
  return false;
}

Deploy::Deploy(const Manifest& base, const Manifest& head, const ChangedFiles& changed,
               const AppliedTags* live)
    : base_(base), head_(head), changed_(changed) {
  // An account that has none of the Workers says nothing about them.
  const auto isLive = [&](const Script& it) { return live->contains(it.name()); };
  if (live && std::ranges::none_of(base.scripts(), isLive) && std::ranges::none_of(head.scripts(), isLive))
    live = nullptr;
  std::map<const Worker*, const Worker*> earlier;
  for (const Worker& worker : head.project().workers())
    earlier[&worker] = earlierWorkerOf(worker, base.project(), head.project(), changed);
  for (const Script& script : head.scripts()) {
    const Script* before = predecessorOf(script, earlier[script.worker]);
    ScriptDeploy& deploy =
        scripts_.emplace_back(ScriptDeploy{before && live && !isLive(*before) ? nullptr : before, &script});
    findApplied(deploy, live);
    findFates(deploy);
  }
}

/// A Worker is known by its name, wherever its config goes.
const Script* Deploy::predecessorOf(const Script& script, const Worker* earlier) const {
  const Script* counterpart = base_.scriptOf(earlier, script.environment->name);
  if (counterpart && counterpart->name() == script.name())
    return counterpart;
  for (const Script* namesake : base_.scriptsNamed(script.name()))
    if (namesake->worker == earlier || !hasConfigAt(head_.project(), namesake->worker->path()))
      return namesake;
  const bool isRenamed = counterpart && isWorkerName(counterpart->name()) && isWorkerName(script.name()) &&
                         head_.scriptsNamed(counterpart->name()).empty();
  return isRenamed ? counterpart : nullptr;
}

void Deploy::findApplied(ScriptDeploy& script, const AppliedTags* live) const {
  const Migrations& now = script.after->migrations;
  script.sent = now.steps;
  script.isLive = script.before && live;
  if (!script.before || script.isRenamed())
    return;
  const Migrations& then = script.before->migrations;
  const std::optional<std::string> liveTag =
      live && then.exported.empty() ? live->at(script.before->name()) : std::nullopt;
  script.isTagLive = liveTag.has_value();
  script.appliedTag = liveTag.value_or(then.steps.empty() ? "" : then.steps.back().tag);
  const size_t skipped = script.appliedTag.empty() ? 0 : now.positionAfter(script.appliedTag).value_or(0);
  script.skipped = script.sent.first(skipped);
  script.sent = script.sent.subspan(skipped);
  const std::optional<size_t> applied = then.positionAfter(script.appliedTag);
  // The account may be behind the base, or ahead of it.
  if (!script.appliedTag.empty())
    script.applied = applied ? std::span(then.steps).first(script.isTagLive ? *applied : then.steps.size())
                     : script.skipped.empty() ? std::span(then.steps)
                                              : script.skipped;
  script.existing = classesAfter(script.applied);
  for (const ClassOperation& entry : then.exported)
    applyTo(script.existing, entry);
  // A class that is bound and that no step mentions was created by one that is gone.
  const bool mayHaveOthers =
      then.isPruned() || !then.areKnown || (then.isEmpty() && (!liveTag || !liveTag->empty()));
  const ClassSet listed = classesAfter(then.steps);
  for (const config::HostedClass& hosted : script.before->environment->classes)
    if (mayHaveOthers && !listed.contains(hosted.name))
      script.existing.try_emplace(hosted.name, hosted.backend);
  // With no list, neither is the tag known.
  if (then.isEmpty() && !script.isTagLive)
    script.sent = {};
}

void Deploy::run(const ClassOperation& operation, ScriptDeploy& script) const {
  using Kind = ClassOperation::Kind;
  const auto subject = std::ranges::find(
      script.classes, operation.kind == Kind::Rename ? operation.from : operation.name, &ClassFate::name);
  if (subject == script.classes.end() && operation.kind == Kind::Create) {
    script.classes.push_back(
        {Fate::Created, "", operation.name, operation.backend, nullptr, nullptr, &operation});
  } else if (subject == script.classes.end() && operation.kind == Kind::TransferIn) {
    const std::vector<const Script*>& sources = base_.scriptsNamed(operation.otherWorker);
    script.classes.push_back({Fate::TransferredIn, operation.from, operation.name, operation.backend,
                              sources.empty() ? nullptr : sources[0]->hostingOf(operation.from), nullptr,
                              &operation});
  } else if (subject != script.classes.end() && operation.kind == Kind::Rename) {
    subject->name = operation.name;
    subject->operation = &operation;
    subject->kind = subject->kind == Fate::Kept ? Fate::Renamed : subject->kind;
  } else if (subject != script.classes.end() &&
             (operation.kind == Kind::Delete || operation.kind == Kind::TransferOut)) {
    const bool isNew = subject->kind == Fate::Created;
    subject->kind = operation.kind == Kind::Delete ? Fate::Deleted : Fate::TransferredOut;
    subject->name.clear();
    subject->operation = &operation;
    if (isNew)
      script.classes.erase(subject);
  }
}

Fate Deploy::fateWithoutStep(const ScriptDeploy& script, const ClassFate& fate) const {
  const bool isStillHere = fate.after && fate.after->status != Hosting::Status::NotExported;
  if (head_.transfers(script.before->name(), fate.oldName))
    return isStillHere ? Fate::Kept : Fate::TransferredOut;
  if (script.isRenamed())
    return Fate::LeftBehind;
  // The Worker that it is now bound in may have taken it, and be in another repository.
  const auto bindsElsewhere = [&](const config::ObjectBinding& it) {
    return it.className == fate.oldName && !it.scriptName.empty();
  };
  if (!isStillHere && std::ranges::any_of(script.after->environment->bindings, bindsElsewhere))
    return Fate::TransferredOut;
  const bool wasThere = fate.before && fate.before->status != Hosting::Status::NotExported;
  return wasThere && script.after->migrations.areKnown && certainlyLacks(head_.project(), *script.after, fate)
             ? Fate::Dropped
             : Fate::Kept;
}

void Deploy::findFates(ScriptDeploy& script) const {
  for (const auto& [name, backend] : script.existing)
    script.classes.push_back({Fate::Kept, name, name, backend, script.before->hostingOf(name)});
  for (const MigrationStep& step : script.sent)
    for (const ClassOperation& operation : step.operations)
      run(operation, script);
  for (const ClassOperation& entry : script.after->migrations.exported)
    run(entry, script);
  for (const config::HostedClass& hosted : script.after->environment->classes)
    if (std::ranges::count(script.classes, hosted.name, &ClassFate::name) == 0)
      script.classes.push_back({Fate::Created, "", hosted.name, hosted.backend});
  if (script.isRenamed())
    for (const Hosting* old : script.before->worker->hostedIn(*script.before->environment))
      script.classes.push_back({Fate::Kept, old->declared->name, "", old->declared->backend, old});
  for (ClassFate& fate : script.classes) {
    fate.after = script.after->hostingOf(fate.name);
    if (fate.kind == Fate::Kept)
      fate.kind = fateWithoutStep(script, fate);
  }
}

std::vector<Deploy::Survivor> Deploy::survivors() const {
  std::set<std::pair<const DurableClass*, const DurableClass*>> seen;
  std::vector<Survivor> all;
  for (const ScriptDeploy& script : scripts_)
    for (const ClassFate& fate : script.classes)
      if (fate.survives() && fate.oldType() && fate.type() &&
          seen.emplace(fate.oldType(), fate.type()).second)
        all.push_back({*fate.oldType(), *fate.type()});
  return all;
}

std::vector<Deploy::Survivor> Deploy::rewritten() const {
  const auto textsOf = [](const DurableClass& type) {
    std::multiset<std::string_view> texts;
    for (const SourceFile* file : type.files())
      texts.insert(file->text());
    return texts;
  };
  const bool hasNewData = std::ranges::any_of(changed_, [](const ChangedFiles::value_type& it) {
    return it.first.ends_with(".sql") || it.first.ends_with(".json");
  });
  std::vector<Survivor> all;
  std::ranges::copy_if(survivors(), std::back_inserter(all), [&](const Survivor& it) {
    return hasNewData || it.before.name() != it.after.name() || textsOf(it.before) != textsOf(it.after);
  });
  return all;
}

const SchemaUpgrade& Deploy::upgradeOf(const Survivor& type) const {
  return upgrades_.try_emplace({&type.before, &type.after}, type.before, type.after).first->second;
}

bool Deploy::heldData(const ClassFate& fate) const {
  return fate.oldType() && base_.stateOf(*fate.oldType()).holdsData;
}

bool Deploy::isUnseen(const ClassFate& fate) const {
  return !fate.oldType() || !base_.stateOf(*fate.oldType()).isAllInView;
}

const ClassFate* Deploy::successorOf(const ScriptDeploy& script, const ClassFate& lost) const {
  constexpr double sameCode = 0.75;
  const ClassFate* byCode = nullptr;
  for (const ClassFate& fate : script.classes) {
    if (fate.kind != Fate::Created)
      continue;
    if (likenessOf(bindingsOf(*script.before, lost.oldName), bindingsOf(*script.after, fate.name)) > 0)
      return &fate;
    if (!byCode && lost.oldType() && fate.type() &&
        likenessOf(ownNamesOf(base_, *lost.oldType()), ownNamesOf(head_, *fate.type())) >= sameCode)
      byCode = &fate;
  }
  return byCode;
}

Location Deploy::causeOf(const Survivor& type, const std::vector<Location>& trail,
                         const std::function<bool(Code)>& isWanted) const {
  return literalBehind(head_.project().resolver(), trail, [&](Code literal) {
    const SourceFile& file = *literal.module->file;
    const std::string_view line = trim(file.text(file.line(literal.at().begin().line)));
    return isWanted(literal) && std::ranges::none_of(type.before.modules(), [&](const ir::Module* it) {
             return contains(it->file->text(), line);
           });
  });
}

} // namespace durable
