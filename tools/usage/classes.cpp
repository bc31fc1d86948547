#include "tools/usage/classes.h"

#include "checks/files/parallel.h"
#include "checks/report/concern.h"
#include "parsers/text.h"

namespace durable::usage {
namespace {

/// A namespace is named `SCRIPT_CLASS`, with a preview's name between the two.
std::string previewOf(const Namespace& space) {
  const std::string prefix = space.script + "_";
  const std::string suffix = "_" + space.className;
  const size_t ends = prefix.size() + suffix.size();
  return space.name.size() > ends && space.name.starts_with(prefix) && space.name.ends_with(suffix)
             ? space.name.substr(prefix.size(), space.name.size() - ends)
             : "";
}

class Hostings {
public:
  explicit Hostings(const Analysis& analysis) {
    // Of two configs with one name, that of the paths that were named comes first.
    std::vector<const Worker*> workers = analysis.workers();
    for (const Worker& worker : analysis.project().workers())
      workers.push_back(&worker);
    for (const Worker* worker : workers) {
      for (const config::Environment& environment : worker->config->environments)
        names_.insert(environment.workerName);
      for (const Hosting& hosting : worker->hostings)
        if (!hosting.environment->workerName.empty())
          byClass_[hosting.declared->name].push_back(&hosting);
    }
  }

  Instance instanceOf(const Namespace& space) {
    Instance instance{
        .space = &space, .preview = previewOf(space), .isGuessed = !names_.contains(space.script)};
    const auto rank = [](const Hosting* it) {
      return std::pair(it->environment->workerName.size(), it->type != nullptr);
    };
    for (const Hosting* hosting : byClass_[space.className]) {
      const std::string& name = hosting->environment->workerName;
      const bool fits = instance.isGuessed ? contains(concat("-", space.script, "-"), concat("-", name, "-"))
                                           : name == space.script;
      if (fits && (!instance.hosting || rank(hosting) > rank(instance.hosting)))
        instance.hosting = hosting;
    }
    instance.isGuessed = instance.isGuessed && instance.hosting;
    return instance;
  }

private:
  std::set<std::string> names_;
  std::map<std::string, std::vector<const Hosting*>> byClass_;
};

Charges chargesWithStorage(const Figures& figures, std::optional<double> storedBytes, int hours) {
  Charges charges = chargesOf(figures);
  charges.storage = dollarsToStore(storedBytes.value_or(0), hours);
  return charges;
}

ClassUsage::Code codeOf(const Hosting* hosting, const Analysis& analysis,
                        const std::vector<const DurableClass*>& askedAbout) {
  using Code = ClassUsage::Code;
  if (!hosting)
    return analysis.judgesEveryDeployment() ? Code::None : Code::NotAskedAbout;
  if (!hosting->type || !hosting->type->exceededLimit().empty())
    return Code::Unread;
  return std::ranges::count(askedAbout, hosting->type) > 0 ? Code::Analysed : Code::NotAskedAbout;
}

/// What the namespaces of one class have in common: its code, or else its Worker and name.
std::pair<const void*, std::string> identityOf(const Instance& instance) {
  const Namespace& space = *instance.space;
  if (instance.hosting && instance.hosting->type)
    return {instance.hosting->type, ""};
  if (instance.hosting)
    return {instance.hosting->worker, space.className};
  return {nullptr, space.className.empty() ? space.id : concat(space.script, " ", space.className)};
}

} // namespace

bool Instance::runs(const Finding& finding) const {
  return hosting && (finding.environments.empty() ||
                     std::ranges::count(finding.environments, environmentName(*hosting->environment)) > 0);
}

const DurableClass* ClassUsage::type() const {
  const Hosting* hosting = instances.front().hosting;
  return hosting ? hosting->type : nullptr;
}

Figures ClassUsage::in(int hour) const {
  Figures figures;
  for (const Instance& instance : instances)
    if (const auto found = instance.space->hours.find(hour); found != instance.space->hours.end())
      figures += found->second;
  return figures;
}

std::vector<ClassUsage> classesOf(const Snapshot& snapshot, const Analysis& analysis) {
  const std::vector<const DurableClass*> askedAbout = analysis.classes();
  Hostings hostings(analysis);
  std::vector<ClassUsage> classes;
  std::map<std::pair<const void*, std::string>, size_t> positions;
  for (const Namespace& space : snapshot.namespaces) {
    Instance instance = hostings.instanceOf(space);
    for (const auto& [hour, figures] : space.hours)
      instance.total += figures;
    instance.charges = chargesWithStorage(instance.total, space.storedBytes, snapshot.hours);
    const auto [position, isNew] = positions.try_emplace(identityOf(instance), classes.size());
    if (isNew)
      classes.push_back({space.className, codeOf(instance.hosting, analysis, askedAbout)});
    ClassUsage& used = classes[position->second];
    used.total += instance.total;
    if (space.storedBytes)
      used.storedBytes = used.storedBytes.value_or(0) + *space.storedBytes;
    used.instances.push_back(std::move(instance));
  }
  const auto isDearer = [](const auto& a, const auto& b) { return a.charges.total() > b.charges.total(); };
  for (ClassUsage& used : classes) {
    used.charges = chargesWithStorage(used.total, used.storedBytes, snapshot.hours);
    std::stable_sort(used.instances.begin(), used.instances.end(), isDearer);
  }
  std::stable_sort(classes.begin(), classes.end(), isDearer);
  return classes;
}

std::vector<std::vector<const Finding*>> findingsIn(const std::vector<ClassUsage>& classes,
                                                    const std::vector<Finding>& findings) {
  std::vector<std::vector<const Finding*>> found;
  const auto search = [&] {
    found.assign(classes.size(), {});
    for (size_t i = 0; i < classes.size(); ++i)
      if (const DurableClass* type = classes[i].type())
        for (const Finding& finding : findings)
          if (concerns(finding, *type) &&
              std::ranges::any_of(classes[i].instances, [&](const Instance& it) { return it.runs(finding); }))
            found[i].push_back(&finding);
  };
  onLargeStack([&] { withinEffort(search); });
  return found;
}

} // namespace durable::usage
