#include "checks/project/discovery.h"

#include "checks/project/parallel.h"
#include "checks/project/paths.h"
#include "checks/trace/tracer.h"
#include "parsers/text.h"

#include <unordered_set>

namespace durable {
namespace {

/// A class that has been resolved but not traced. Its values belong to its own tracer.
struct Candidate {
  std::unique_ptr<Tracer> tracer;
  const ClassValue* type = nullptr;
  std::string name;
  std::vector<Hosting*> hostings;

  const ir::Class* definition() const { return type->definition; }
};

bool isBuilt(std::string_view path, std::string_view folder) {
  const std::string relative = paths::relative(path, folder);
  return std::ranges::any_of(split(relative, '/'), isBuildOutputFolder) && !path.ends_with(".ts");
}

/// A class with no known base counts only if it is built like a Durable Object and nothing else makes one.
bool looksLikePlainObject(const ClassValue& type, const std::unordered_set<std::string_view>& instantiated) {
  const ir::Class& definition = *type.definition;
  const std::string_view text = type.scope->module->file->text(definition.span);
  if (instantiated.contains(definition.name) ||
      (!containsName(text, "storage") && !containsName(text, "waitUntil")))
    return false;
  if (!definition.constructor || definition.base)
    return contains(text, "this.ctx.storage") || contains(text, "this.state.storage") ||
           (!definition.base &&
            (contains(text, "this.ctx.waitUntil") || contains(text, "this.state.waitUntil")));
  const auto parameters = definition.constructor->parameters;
  const auto isCalled = [&](size_t position, std::initializer_list<std::string_view> names) {
    const std::vector<std::string> words =
        position < parameters.size() ? wordsOf(parameters[position]->text) : std::vector<std::string>();
    return !words.empty() && isOneOf(words.back(), names);
  };
  const bool hasHandler = type.find("fetch").member || type.find("webSocketMessage").member;
  return parameters.size() <= 2 && (hasHandler || (isCalled(0, {"state", "ctx", "context"}) &&
                                                   (isCalled(1, {"env"}) || type.find("alarm").member)));
}

class Discovery {
public:
  Discovery(const Project& project, const std::vector<Clues>& clues) : project_(project), clues_(clues) {
    for (const Clues& file : clues)
      instantiated_.insert(file.instantiated.begin(), file.instantiated.end());
  }

  /// Resolves what the Workers export, side by side with the files that show a class of their own.
  void find(std::deque<Worker>& workers) {
    std::map<std::pair<std::string, std::string>, std::vector<Hosting*>> exports;
    for (Worker& worker : workers)
      for (Hosting& hosting : worker.hostings)
        if (const std::string main = mainOf(hosting); !main.empty())
          exports[{main, hosting.declared->name}].push_back(&hosting);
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
          tasks.emplace_back([this, i] { return definedIn(clues_[i].path); });
        }
      std::vector<std::vector<Candidate>> results(tasks.size());
      inParallel(tasks.size(), project_.options().threads, [&](size_t i) { results[i] = tasks[i](); });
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

  std::vector<std::unique_ptr<DurableClass>> trace() {
    // A base class is judged through its subclasses, which may supply what it lacks.
    std::set<const ir::Class*> bases;
    for (const Candidate& candidate : candidates_)
      for (const ClassValue* base = candidate.type->base; base; base = base->base)
        bases.insert(base->definition);
    std::erase_if(candidates_, [&](const Candidate& it) {
      return it.hostings.empty() && bases.contains(it.definition());
    });
    std::ranges::stable_sort(candidates_, std::greater(), [](const Candidate& it) {
      return it.definition()->span.end - it.definition()->span.begin;
    });

    std::vector<std::unique_ptr<DurableClass>> classes(candidates_.size());
    inParallel(classes.size(), project_.options().threads, [&](size_t i) {
      Candidate& candidate = candidates_[i];
      classes[i] =
          std::make_unique<DurableClass>(std::move(candidate.tracer), *candidate.type, candidate.name);
      for (Hosting* hosting : candidate.hostings) {
        hosting->status = Hosting::Status::Analysed;
        hosting->type = classes[i].get();
        hosting->framework = candidate.type->framework;
        classes[i]->hostings.push_back(hosting);
      }
    });
    std::erase_if(classes, [](const auto& type) {
      return type->hostings.empty() && !type->type().framework && !usesObjectState(*type);
    });
    std::ranges::stable_sort(classes,
                             [](const auto& a, const auto& b) { return a->location() < b->location(); });
    return classes;
  }

private:
  static bool usesObjectState(const DurableClass& type) {
    return std::ranges::any_of(std::array{Effect::Read, Effect::Write, Effect::Arm, Effect::WaitUntil},
                               [&](Effect effect) { return !type.steps(effect).empty(); });
  }

  std::unique_ptr<Tracer> newTracer() const {
    return std::make_unique<Tracer>(project_.resolver(), project_.bindings());
  }

  std::string mainOf(const Hosting& hosting) const {
    const std::string& main = hosting.environment->main->text;
    const std::string path =
        main.empty() ? "" : project_.resolver().scriptAt(paths::join(hosting.worker->folder(), main));
    return path.empty() || isBuilt(path, hosting.worker->folder()) ? "" : path;
  }

  bool isWorthParsing(const Clues& file) const {
    return file.mayDefineObject || project_.isNamed(file.path) ||
           std::ranges::any_of(file.extended, [&](const std::string& name) { return names_.contains(name); });
  }

  std::vector<Candidate> exported(const std::string& main, const std::vector<Hosting*>& hostings) const {
    const ir::Module& module = project_.files().module(main);
    Candidate candidate{newTracer(), nullptr, hostings[0]->declared->name, hostings};
    const Value value = candidate.tracer->exported(module, hostings[0]->declared->name);
    candidate.type = candidate.tracer->classOf(value, module);
    std::vector<Candidate> found;
    if (candidate.type && candidate.type->definition) {
      found.push_back(std::move(candidate));
      return found;
    }
    const auto entry = module.exports.find(candidate.name);
    for (Hosting* hosting : hostings) {
      hosting->framework = candidate.type ? candidate.type->framework : nullptr;
      hosting->status = hosting->framework ? Hosting::Status::Framework
                        : value.isUnset()  ? Hosting::Status::NotExported
                                           : Hosting::Status::Unresolved;
      hosting->exportedAt = module.at(entry == module.exports.end() ? Span() : entry->second.span);
    }
    return found;
  }

  std::vector<Candidate> definedIn(const std::string& path) const {
    const ir::Module& module = project_.files().module(path);
    std::vector<Candidate> found;
    for (const ir::Class* definition : module.classes) {
      ir::Node node{ir::Kind::Class, definition->span};
      node.definition = definition;
      Candidate candidate{newTracer(), nullptr,
                          std::string(definition->name.empty() ? "(anonymous)" : definition->name)};
      candidate.type = candidate.tracer->classOf(candidate.tracer->valueOf(module, node), module);
      if (candidate.type && candidate.type->otherPlatformBase.empty() &&
          (candidate.type->framework || looksLikePlainObject(*candidate.type, instantiated_)))
        found.push_back(std::move(candidate));
    }
    return found;
  }

  void add(Candidate candidate) {
    for (const ClassValue* level = candidate.type; level && level->definition; level = level->base)
      names_.emplace(level->definition->name);
    // Each class that a factory makes is its own, although they share their source.
    const bool isMadeByFactory = candidate.type->scope->function != nullptr;
    const auto [entry, isNew] = positions_.try_emplace(candidate.definition(), candidates_.size());
    if (isNew || isMadeByFactory)
      candidates_.push_back(std::move(candidate));
    else
      std::ranges::copy(candidate.hostings, std::back_inserter(candidates_[entry->second].hostings));
  }

  /// With no entry point to follow, a class of that name in the Worker's own folder is taken to be it.
  void matchByName(Hosting& hosting) {
    Candidate* match = nullptr;
    for (Candidate& candidate : candidates_)
      if (candidate.name == hosting.declared->name &&
          paths::isWithin(candidate.type->location().file->path(), hosting.worker->folder())) {
        if (match)
          return;
        match = &candidate;
      }
    if (match)
      match->hostings.push_back(&hosting);
  }

  const Project& project_;
  const std::vector<Clues>& clues_;
  std::unordered_set<std::string_view> instantiated_;
  /// The names of the classes found so far, which other files may extend.
  std::unordered_set<std::string> names_;
  std::vector<Candidate> candidates_;
  std::map<const ir::Class*, size_t> positions_;
};

} // namespace

std::vector<std::unique_ptr<DurableClass>>
discoverClasses(const Project& project, std::deque<Worker>& workers, const std::vector<Clues>& clues) {
  Discovery discovery(project, clues);
  discovery.find(workers);
  return discovery.trace();
}

} // namespace durable
