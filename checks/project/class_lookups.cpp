#include "checks/project/class_lookups.h"

#include "checks/project/bindings.h"
#include "checks/project/saved_answers.h"

namespace durable {

void ClassLookup::trace(SavedAnswers* answers) {
  if (traced)
    return;
  std::optional<DurableClass::Outline> outline = answers ? answers->findOutline(*this) : std::nullopt;
  const bool isNew = answers && !outline;
  {
    const Files::Recording recording(readToTrace);
    const cache::Noting noting(isNew ? &saved.inputs : nullptr);
    traced = std::make_shared<DurableClass>(std::move(tracer), *type, name, std::move(outline));
  }
  if (isNew)
    answers->saveOutline(*this);
  saved.inputs.clear();
}

void ClassLookup::deploy(const std::vector<Hosting*>& hostings) {
  traced->startRun();
  traced->hostings.assign(hostings.begin(), hostings.end());
  decltype(deployments) current;
  for (const Hosting* hosting : hostings)
    current.emplace_back(hosting->worker->config, hosting->declared);
  if (current == deployments)
    return;
  deployments = std::move(current);
  traced->forgetFacts();
  verdict.reset();
}

void ClassLookups::startRun(bool notesInputs) {
  notesInputs_ = notesInputs;
  byClass_.clear();
  for (auto& [key, entry] : entries_)
    entry.isUsed = false;
}

ClassLookup& ClassLookups::get(const std::string& key, const std::function<void(ClassLookup&)>& resolve) {
  std::unique_lock lock(mutex_);
  const auto [position, isNew] = entries_.try_emplace(key);
  Entry& entry = position->second;
  lock.unlock();
  entry.isUsed = true;
  if (isNew) {
    const Files::Recording recording(entry.lookup.readToFind);
    const cache::Noting noting(notesInputs_ ? &entry.lookup.saved.inputs : nullptr);
    entry.lookup.key = key;
    resolve(entry.lookup);
  }
  return entry.lookup;
}

void ClassLookups::forEachUsed(const std::function<void(const ClassLookup&)>& visit) const {
  for (const auto& [key, entry] : entries_)
    if (entry.isUsed)
      visit(entry.lookup);
}

void ClassLookups::trace(ClassLookup& lookup, SavedAnswers* answers) {
  lookup.trace(answers);
  const std::scoped_lock lock(mutex_);
  byClass_[lookup.traced.get()] = &lookup;
}

void ClassLookups::untrace(ClassLookup& lookup, const std::function<void(ClassLookup&)>& afresh) {
  afresh(lookup);
  lookup.traced = std::make_shared<DurableClass>(std::move(lookup.tracer), *lookup.type, lookup.name,
                                                 lookup.traced->outline());
  trace(lookup, nullptr);
}

ClassLookup& ClassLookups::of(const DurableClass& type) {
  const std::scoped_lock lock(mutex_);
  return *byClass_.at(&type);
}

std::optional<Verdict>& ClassLookups::verdictOn(const Worker& worker, const Project& project) {
  WorkerVerdict now{{worker.config}};
  for (const Hosting& hosting : worker.hostings)
    now.hostings.emplace_back(hosting.status, hosting.type, hosting.framework, hosting.exportedAt);
  std::set<const DurableClass*> types;
  for (const Hosting& hosting : worker.hostings)
    types.insert(hosting.type);
  types.erase(nullptr);
  for (const auto& type : classesWithin(project, worker.folder()))
    types.insert(type.get());
  for (const DurableClass* type : types) {
    now.subjects.push_back(of(*type).traced);
    for (const Hosting* hosting : type->hostings)
      now.subjects.push_back(hosting->worker->config);
  }
  WorkerVerdict& kept = workers_[worker.path()];
  if (kept.subjects != now.subjects || kept.hostings != now.hostings)
    kept = std::move(now);
  return kept.verdict;
}

void ClassLookups::dropUnused() {
  std::erase_if(entries_, [](const auto& it) { return !it.second.isUsed; });
}

void ClassLookups::dropReadersOf(const SourceFile& file) {
  std::erase_if(entries_, [&](const auto& it) {
    return it.second.lookup.readToFind.contains(&file) || it.second.lookup.readToTrace.contains(&file);
  });
  for (auto& [key, entry] : entries_)
    if (entry.lookup.verdict && entry.lookup.verdict->read.contains(&file))
      entry.lookup.verdict.reset();
  std::erase_if(workers_,
                [&](const auto& it) { return it.second.verdict && it.second.verdict->read.contains(&file); });
}

void ClassLookups::dropAll() {
  dropWorkerVerdicts();
  entries_.clear();
}

void ClassLookups::dropVerdicts() {
  dropWorkerVerdicts();
  for (auto& [key, entry] : entries_)
    entry.lookup.verdict.reset();
}

} // namespace durable
