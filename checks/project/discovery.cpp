#include "checks/project/discovery.h"

#include "checks/files/parallel.h"
#include "checks/files/paths.h"
#include "checks/project/main_script.h"
#include "checks/project/plain_objects.h"
#include "parsers/text.h"

#include <iterator>
#include <unordered_set>

namespace durable {
namespace {

/// A class that this run has found, and where it is deployed.
struct Candidate {
  ClassLookup* lookup;
  std::vector<Hosting*> hostings;

  const ClassValue& type() const { return *lookup->type; }
  const ir::Class* definition() const { return type().definition; }
};

/// The bytes of its source and of its bases'.
size_t lengthOf(const ClassValue& type) {
  size_t length = 0;
  for (const ClassValue* level = &type; level && level->definition; level = level->base)
    length += level->definition->span.end - level->definition->span.begin;
  return length;
}

class Discovery {
public:
  Discovery(const Project& project, ProjectCache& cache)
      : project_(project), cache_(cache), clues_(cache.clues(project.options().threads)) {}

  /// Resolves what the Workers export, side by side with the files that show a class of their own.
  void find(std::deque<Worker>& workers) {
    std::map<std::pair<std::string, std::string>, std::vector<Hosting*>> exports;
    for (Worker& worker : workers)
      for (Hosting& hosting : worker.hostings)
        if (const std::string main = mainScriptOf(project_, worker, *hosting.environment); !main.empty())
          exports[{project_.files().canonical(main), hosting.declared->name}].push_back(&hosting);
    std::vector<std::function<std::vector<Candidate>()>> tasks;
    tasks.reserve(exports.size());
    for (const auto& entry : exports)
      tasks.emplace_back([&] { return exported(entry.first.first, entry.second); });

    std::vector<bool> searched(clues_.size());
    for (size_t known = ~size_t{0}; known != names_.size();) {
      known = names_.size();
      for (size_t i = 0; i < clues_.size(); ++i)
        if (!searched[i] && isWorthParsing(clues_[i])) {
          searched[i] = true;
          if (const auto [path, isNew] = searched_.insert(project_.files().canonical(clues_[i].path)); isNew)
            tasks.emplace_back([this, script = *path] { return definedIn(script); });
        }
      std::vector<std::vector<Candidate>> results(tasks.size());
      cache_.inParallel(tasks.size(), project_.options().threads, [&](size_t i) { results[i] = tasks[i](); });
      for (std::vector<Candidate>& result : results)
        for (Candidate& candidate : result)
          add(std::move(candidate));
      tasks.clear();
    }
    for (Worker& worker : workers)
      for (Hosting& hosting : worker.hostings)
        if (hosting.status == Hosting::Status::NoSource || hosting.status == Hosting::Status::Unresolved)
          matchByName(hosting);
  }

  /// A script that outlasts its answer may be reached from its own routes, or from the entry point.
  void findHandlers(const std::deque<Worker>& workers) {
    std::set<std::string> scripts;
    for (const Clues& file : clues_)
      if (file.mayOutlastAnswer && project_.isInScope(file.path))
        scripts.insert(project_.files().canonical(file.path));
    std::set<std::string> mains;
    for (const Worker& worker : workers)
      if (const auto near = scripts.lower_bound(concat(worker.folder(), "/"));
          near != scripts.end() && paths::isWithin(*near, worker.folder()))
        for (const config::Environment* environment : worker.environments)
          if (const std::string main = mainScriptOf(project_, worker, *environment); !main.empty())
            mains.insert(project_.files().canonical(main));
    scripts.merge(mains);
    handlerScripts_.assign(scripts.begin(), scripts.end());
  }

  std::vector<std::shared_ptr<DurableClass>> handlers() const {
    std::vector<std::shared_ptr<DurableClass>> traced;
    for (ClassLookup* lookup : handlers_) {
      lookup->deploy({});
      traced.push_back(lookup->traced);
    }
    return traced;
  }

  std::vector<std::shared_ptr<DurableClass>> trace() {
    // A base class is judged through its subclasses, which may supply what it lacks.
    std::set<const ir::Class*> bases;
    for (const Candidate& candidate : candidates_)
      for (const ClassValue* base = candidate.type().base; base; base = base->base)
        bases.insert(base->definition);
    std::erase_if(candidates_, [&](const Candidate& it) {
      return it.hostings.empty() && bases.contains(it.definition());
    });
    // The longest go first, so that no thread is left with one at the end.
    std::ranges::stable_sort(candidates_, std::greater(),
                             [](const Candidate& it) { return lengthOf(it.type()); });

    handlers_.resize(handlerScripts_.size());
    cache_.inParallel(candidates_.size() + handlers_.size(), project_.options().threads, [&](size_t i) {
      if (i < candidates_.size())
        cache_.lookups().trace(*candidates_[i].lookup, project_.savedAnswers());
      else
        handlers_[i - candidates_.size()] = &traceHandlers(handlerScripts_[i - candidates_.size()]);
    });
    cache_.lookups().dropUnused();
    std::vector<std::shared_ptr<DurableClass>> classes;
    for (const Candidate& candidate : candidates_) {
      DurableClass& type = *classes.emplace_back(candidate.lookup->traced);
      candidate.lookup->deploy(candidate.hostings);
      for (Hosting* hosting : candidate.hostings) {
        hosting->status = Hosting::Status::Analysed;
        hosting->type = &type;
        hosting->framework = candidate.type().framework;
      }
    }
    std::erase_if(classes, [](const auto& type) {
      return type->hostings.empty() && !type->type().framework && !type->outline().usesObjectState;
    });
    std::ranges::stable_sort(classes,
                             [](const auto& a, const auto& b) { return a->location() < b->location(); });
    return classes;
  }

  /// What this run would have parsed with nothing cached, by path.
  std::vector<ParsedScript> scriptsNeeded() const {
    FilesRead needed;
    const auto addAll = [&](const FilesRead& read) {
      for (const auto& [file, module] : read)
        if (module)
          needed[file] = module;
    };
    const auto addTraced = [&](const ClassLookup& lookup) {
      addAll(lookup.readToTrace);
      for (const SourceFile* file : lookup.saved.parsed)
        needed.try_emplace(file);
    };
    cache_.lookups().forEachUsed([&](const ClassLookup& lookup) { addAll(lookup.readToFind); });
    for (const Candidate& candidate : candidates_)
      addTraced(*candidate.lookup);
    for (const ClassLookup* lookup : handlers_)
      addTraced(*lookup);
    for (const std::string& path : searched_) {
      const ir::Module& module = project_.files().module(path);
      needed[module.file.get()] = &module;
    }
    std::vector<ParsedScript> scripts;
    for (const auto& [file, module] : needed)
      scripts.push_back({file, module && !module->problems.empty() ? module : nullptr});
    std::ranges::sort(scripts, {}, [](const ParsedScript& it) { return std::string_view(it.file->path()); });
    return scripts;
  }

private:
  std::unique_ptr<Tracer> newTracer() const {
    return std::make_unique<Tracer>(project_.resolver(), project_.bindings());
  }

  ClassLookup& traceHandlers(const std::string& script) const {
    const auto resolve = [&](ClassLookup& made) {
      made.tracer = newTracer();
      made.type = &made.tracer->workerIn(project_.files().module(script));
    };
    ClassLookup& lookup = cache_.lookups().get(concat(script, "\nhandlers"), resolve);
    cache_.lookups().trace(lookup, project_.savedAnswers());
    if (const auto& use = project_.options().useHandlers) {
      use(project_, *lookup.traced);
      if (lookup.traced->exceededLimit().empty())
        cache_.lookups().untrace(lookup, resolve);
    }
    return lookup;
  }

  bool isWorthParsing(const Clues& file) const {
    if (!project_.isInScope(file.path))
      return false;
    return file.mayDefineObject || project_.isNamed(file.path) ||
           std::ranges::any_of(file.extended, [&](const std::string& name) { return names_.contains(name); });
  }

  /// Code that makes an object with `new` is not leaving that to the runtime.
  bool isInstantiated(std::string_view name) const {
    return std::ranges::any_of(clues_, [&](const Clues& file) {
      return std::ranges::find(file.instantiated, name) != file.instantiated.end();
    });
  }

  std::vector<Candidate> exported(const std::string& main, const std::vector<Hosting*>& hostings) const {
    const std::string& name = hostings[0]->declared->name;
    ClassLookup& lookup = cache_.lookups().get(concat(main, "\nexport ", name), [&](ClassLookup& made) {
      const ir::Module& module = project_.files().module(main);
      made.name = name;
      made.tracer = newTracer();
      const Value value = made.tracer->exported(module, made.name);
      made.isMissing = value.isUnset();
      made.type = made.tracer->classOf(value, module);
    });
    if (lookup.type && lookup.type->definition) {
      for (Hosting* hosting : hostings)
        hosting->status = Hosting::Status::Analysed;
      return {{&lookup, hostings}};
    }
    const ir::Module& module = project_.files().module(main);
    const auto entry = module.exports.find(name);
    for (Hosting* hosting : hostings) {
      hosting->framework = lookup.type ? lookup.type->framework : nullptr;
      hosting->status = hosting->framework ? Hosting::Status::Framework
                        : lookup.isMissing ? Hosting::Status::NotExported
                                           : Hosting::Status::Unresolved;
      hosting->exportedAt = module.at(entry == module.exports.end() ? Span() : entry->second.span);
    }
    return {};
  }

  void resolveDefinition(const std::string& path, const ir::Class& definition, ClassLookup& lookup,
                         bool isBound = false) const {
    const ir::Module& module = project_.files().module(path);
    ir::Node node{ir::Kind::Class, definition.span};
    node.definition = &definition;
    std::unique_ptr<Tracer> tracer = newTracer();
    const ClassValue* type = tracer->classOf(tracer->valueOf(module, node), module);
    if (!type || !type->otherPlatformBase.empty() ||
        (!isBound && !type->framework && !looksLikePlainObject(*type)))
      return;
    lookup.name = definition.name.empty() ? "(anonymous)" : definition.name;
    lookup.tracer = std::move(tracer);
    lookup.type = type;
  }

  std::vector<Candidate> definedIn(const std::string& path) const {
    const std::vector<const ir::Class*>& definitions = project_.files().module(path).classes;
    std::vector<Candidate> found;
    for (size_t i = 0; i < definitions.size(); ++i) {
      ClassLookup& lookup =
          cache_.lookups().get(concat(path, "\nclass ", std::to_string(i)),
                               [&](ClassLookup& made) { resolveDefinition(path, *definitions[i], made); });
      if (lookup.type && (lookup.type->framework || !isInstantiated(lookup.type->definition->name)))
        found.push_back({&lookup});
    }
    return found;
  }

  void add(Candidate candidate) {
    for (const ClassValue* level = &candidate.type(); level && level->definition; level = level->base)
      names_.emplace(level->definition->name);
    // Each class that a factory makes is its own, although they share their source.
    const bool isMadeByFactory = candidate.type().scope->function != nullptr;
    const auto [entry, isNew] = positions_.try_emplace(candidate.definition(), candidates_.size());
    if (isNew || isMadeByFactory)
      candidates_.push_back(std::move(candidate));
    else
      std::ranges::copy(candidate.hostings, std::back_inserter(candidates_[entry->second].hostings));
  }

  /// With no entry point to follow, a class of that name in the Worker's own folder is taken to be it.
  void matchByName(Hosting& hosting) {
    if (!pythonMainOf(*hosting.worker, *hosting.environment).empty())
      return;
    Candidate* match = nullptr;
    for (Candidate& candidate : candidates_)
      if (candidate.lookup->name == hosting.declared->name &&
          paths::isWithin(candidate.type().location().file->path(), hosting.worker->folder())) {
        if (match)
          return;
        match = &candidate;
      }
    if (match)
      match->hostings.push_back(&hosting);
    else if (hosting.status == Hosting::Status::NoSource)
      onLargeStack([&] { matchDeclaration(hosting); });
  }

  /// The config's word is enough for a class that shows no sign of being a Durable Object.
  void matchDeclaration(Hosting& hosting) {
    const std::string& name = hosting.declared->name;
    const auto declaresIt = [&](const Clues& file) {
      return paths::isWithin(file.path, hosting.worker->folder()) &&
             std::ranges::count(file.declared, name) > 0;
    };
    if (std::ranges::count_if(clues_, declaresIt) != 1 || isInstantiated(name))
      return;
    const std::string& path = std::ranges::find_if(clues_, declaresIt)->path;
    ClassLookup& lookup = cache_.lookups().get(concat(path, "\nbound ", name), [&](ClassLookup& made) {
      for (const ir::Class* definition : project_.files().module(path).classes)
        if (definition->name == name)
          resolveDefinition(path, *definition, made, true);
    });
    if (lookup.type)
      add({&lookup, {&hosting}});
  }

  const Project& project_;
  ProjectCache& cache_;
  const std::vector<Clues>& clues_;
  std::set<std::string> searched_;
  /// The names of the classes found so far, which other files may extend.
  std::unordered_set<std::string> names_;
  std::vector<Candidate> candidates_;
  std::vector<std::string> handlerScripts_;
  std::vector<ClassLookup*> handlers_;
  std::map<const ir::Class*, size_t> positions_;
};

} // namespace

Discovered discoverClasses(const Project& project, std::deque<Worker>& workers, ProjectCache& cache) {
  cache.lookups().startRun(project.savedAnswers() != nullptr);
  Discovery discovery(project, cache);
  discovery.find(workers);
  discovery.findHandlers(workers);
  return {discovery.trace(), discovery.handlers(), discovery.scriptsNeeded()};
}

} // namespace durable
