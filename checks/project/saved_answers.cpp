#include "checks/project/saved_answers.h"

#include "checks/files/cache/saved_documents.h"
#include "checks/project/project_cache.h"

namespace durable {
namespace {

cache::Digest digestOfSurroundings(const Project& project) {
  cache::Writer writer;
  // The exclusions count through the inventory.
  const auto& [roots, paths, config, environment, excluded, toRead, remote, threads, cache, useHandlers] =
      project.options();
  writer(roots, paths, config, environment, toRead, remote);
  const auto& [scripts, configs, manifests, commandFiles, links, unreadable] = project.inventory();
  writer(scripts, configs, manifests, commandFiles, links, project.scriptsThatNameObjects());
  const auto& [objects, versions, remotePackages] = project.bindings();
  writer(objects, versions, project.environmentNames(), project.workers().size());
  for (const Worker& worker : project.workers()) {
    writer(cache::digestOfFile(*worker.config->file), worker.config->dialect, worker.config->sources.size());
    // The values of a config that is code follow from its imports too.
    for (const auto& source : worker.config->sources)
      writer(cache::digestOfFile(*source));
    writer(worker.config->document.root);
  }
  return cache::digestOfBytes(writer.bytes);
}

bool isNearLimit(const DurableClass& type) {
  return type.effort().hasGivenUp() || type.effort().spent() > Effort::limit / 2;
}

/// Sorted, so that what is saved does not depend on addresses.
std::vector<std::string> pathsOfParsed(const FilesRead& read, bool onlyFaulty) {
  std::vector<std::string> paths;
  for (const auto& [file, module] : read)
    if (module && (!onlyFaulty || !module->problems.empty()))
      paths.push_back(file->path());
  std::ranges::sort(paths);
  return paths;
}

} // namespace

SavedAnswers::SavedAnswers(cache::Store& store, const Project& project)
    : store_(store), project_(project), witness_(project.resolver()),
      surroundings_(digestOfSurroundings(project)) {}

cache::Reader SavedAnswers::readerOf(std::string_view bytes) const {
  return {bytes, [this](const std::string& path) { return project_.files().read(path).file.get(); }};
}

cache::Writer SavedAnswers::newWriter() const {
  return {"",
          [this](const SourceFile& file) { return project_.files().read(file.path()).file.get() == &file; }};
}

std::optional<DurableClass::Outline> SavedAnswers::findOutline(ClassLookup& lookup) {
  std::optional<DurableClass::Outline> found;
  store_.find(cache::digestOf("outline", surroundings_, lookup.key), [&](std::string_view bytes) {
    cache::Reader reader = readerOf(bytes);
    const std::optional<cache::Digest> digest = witness_.confirm(reader);
    if (!digest)
      return false;
    DurableClass::Outline outline;
    auto& [files, exceededLimit, hasGaps, usesObjectState] = outline;
    std::vector<std::string> used;
    std::vector<std::string> parsed;
    std::vector<std::string> faulty;
    reader(used, exceededLimit, hasGaps, usesObjectState, parsed, faulty);
    for (const std::string& path : used)
      files.insert(reader.fileAt(path));
    for (const std::string& path : parsed)
      lookup.saved.parsed.push_back(reader.fileAt(path));
    for (const std::string& path : faulty)
      lookup.readToTrace[reader.fileAt(path)] = &project_.files().module(path);
    lookup.saved.traceDigest = digest;
    found = std::move(outline);
    return true;
  });
  return found;
}

void SavedAnswers::saveOutline(ClassLookup& lookup) {
  const auto& [files, exceededLimit, hasGaps, usesObjectState] = lookup.traced->outline();
  std::set<std::string_view> used;
  for (const SourceFile* file : files)
    used.insert(file->path());
  try {
    cache::Writer writer;
    lookup.saved.traceDigest = witness_.write(lookup.saved.inputs, writer);
    writer(used, exceededLimit, hasGaps, usesObjectState, pathsOfParsed(lookup.readToTrace, false),
           pathsOfParsed(lookup.readToTrace, true));
    store_.add(cache::digestOf("outline", surroundings_, lookup.key), std::move(writer.bytes));
  } catch (const cache::Unusable&) {
    lookup.saved.traceDigest.reset();
  }
}

void SavedAnswers::answer(const DurableClass& type, std::string_view question,
                          const std::function<void(cache::Reader&)>& read,
                          const std::function<void(cache::Writer&)>& write) {
  ClassLookup& lookup = project_.cache().lookups().of(type);
  ClassLookup::Saved& saved = lookup.saved;
  cache::Writer name;
  name("answer", surroundings_, lookup.key, saved.traceDigest, question);
  for (const Hosting* hosting : type.hostings)
    name(hosting->worker->path(), hosting->environment->workerName, hosting->environment->name,
         hosting->environment->table->span, hosting->declared->name);
  const cache::Digest key = cache::digestOfBytes(name.bytes);
  const auto recall = [&](std::string_view bytes) {
    cache::Reader reader = readerOf(bytes);
    if (!witness_.confirm(reader))
      return false;
    const auto spent = reader.take<size_t>();
    read(reader);
    type.effort().spend(std::min(spent, Effort::limit / 2));
    return true;
  };
  if (saved.traceDigest && !isNearLimit(type) && store_.find(key, recall)) {
    saved.wasRecalled = true;
    return;
  }
  try {
    const size_t before = type.effort().spent();
    cache::Writer result = newWriter();
    // An answer may use facts that were worked out for an earlier one, so it depends on their inputs too.
    const cache::Noting noting(&saved.inputs);
    write(result);
    if (!saved.traceDigest || isNearLimit(type))
      return;
    cache::Writer entry;
    witness_.write(saved.inputs, entry);
    entry(type.effort().spent() - before);
    store_.add(key, entry.bytes + result.bytes);
  } catch (const cache::Unusable&) {
    return;
  }
}

bool SavedAnswers::restartNearLimit() {
  bool found = false;
  for (const auto* list : {&project_.classes(), &project_.handlers()})
    for (const auto& type : *list)
      if (ClassLookup::Saved& saved = project_.cache().lookups().of(*type).saved;
          saved.wasRecalled && isNearLimit(*type)) {
        saved = {};
        type->startRun();
        type->forgetFacts();
        found = true;
      }
  if (found)
    project_.cache().lookups().dropVerdicts();
  return found;
}

} // namespace durable
