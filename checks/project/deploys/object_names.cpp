#include "checks/project/deploys/object_names.h"

#include "checks/files/parallel.h"
#include "checks/files/paths.h"
#include "checks/platform/packages.h"
#include "checks/project/bindings.h"
#include "checks/trace/tracer.h"
#include "parsers/text.h"

namespace durable {
namespace {

/// The arguments of a call that finds an object by its name.
struct Lookup {
  Code space;
  Code name;
  Code options;
};

std::optional<Lookup> lookupBy(Code call) {
  if (!call.is(ir::Kind::Call))
    return std::nullopt;
  const std::string_view callee = call[0].node->text;
  if (call[0].is(ir::Kind::Member) && isOneOf(callee, {"idFromName", "getByName"}))
    return Lookup{call[0][0], call[1]};
  if (makesStub("", callee) && callee != "getRandom" && call[2])
    return Lookup{call[1], call[2], call[3]};
  return std::nullopt;
}

class NameSearch {
public:
  NameSearch(const Project& project, const DurableClass& type, NamingCalls& known)
      : project_(project), known_(known), reach_(reachOf(project, type)), definitions_(project.resolver()) {}

  ObjectNames run() && {
    for (const std::string& path : project_.scriptsThatNameObjects()) {
      const bool isNear = isWithinReach(path);
      // A shared package may name objects for any Worker.
      if (!isNear && (isOfWorker(path) || !mentionsBinding(project_.files().read(path).file->text(), reach_)))
        continue;
      const ir::Module& module = project_.files().module(path);
      definitions_.modules.insert(&module);
      for (const Code& call : callsIn(module).lookups)
        if (const std::optional<Lookup> lookup = lookupBy(call))
          follow(*lookup, {.at = call.at()});
    }
    found_.modules = std::move(definitions_.modules);
    return std::move(found_);
  }

private:
  enum class Space : uint8_t { Ours, Other, Unknown };

  const NamingCalls::OfModule& callsIn(const ir::Module& module) {
    const bool isNew = !known_.ofModules.contains(&module);
    NamingCalls::OfModule& found = known_.ofModules[&module];
    ir::walk(isNew ? module.body : nullptr, [&](const ir::Node& node) {
      if (node.kind != ir::Kind::Call)
        return;
      const ir::Variable* variable = node[0].kind == ir::Kind::Name ? node[0].variable : nullptr;
      found.calls.emplace_back(node[0].text, variable ? variable->importedName : "", &node);
      if (lookupBy({&module, &node}))
        found.lookups.push_back({&module, &node});
    });
    return found;
  }

  bool isWithinReach(std::string_view path) const {
    return std::ranges::any_of(reach_.folders,
                               [&](std::string_view it) { return paths::isWithin(path, it); });
  }

  bool isOfWorker(std::string_view path) const {
    return std::ranges::any_of(project_.workers(),
                               [&](const Worker& it) { return paths::isWithin(path, it.folder()); });
  }

  Space spaceOf(Code code, Code& jurisdiction) {
    constexpr int mostSteps = 16;
    for (int i = 0; i < mostSteps && code.node; ++i) {
      const std::string_view name = code.is(ir::Kind::Index) ? code[1].node->text : code.node->text;
      if (reach_.bindings.contains(name))
        return Space::Ours;
      if (project_.bindings().objects.contains(name))
        return Space::Other;
      if (!code.is(ir::Kind::Call)) {
        code = definitions_.of(code);
      } else if (code[0].is(ir::Kind::Member) && code[0].node->text == "jurisdiction") {
        jurisdiction = code[1];
        code = code[0][0];
      } else {
        const Code function = definitions_.resolved(code[0]);
        const std::vector<Code> results = function.function() ? resultsOf(function) : std::vector<Code>();
        code = results.size() == 1 ? results[0] : Code();
      }
    }
    return Space::Unknown;
  }

  void follow(const Lookup& lookup, const ObjectName& sofar) {
    constexpr size_t mostVisits = 2000;
    constexpr size_t mostCallers = 4;
    found_.areAll &= ++visits_ <= mostVisits;
    definitions_.wanted = {};
    Code jurisdiction;
    const Space space = found_.areAll ? spaceOf(lookup.space, jurisdiction) : Space::Other;
    if (space == Space::Other)
      return;
    if (const Code options = definitions_.resolved(lookup.options); options.is(ir::Kind::Object))
      for (const ir::Node* property : options.node->operands)
        if (property->text == "jurisdiction")
          jurisdiction = {options.module, property->optional(0)};
    const std::vector<Shape> shapes =
        space == Space::Ours ? shapesOf(definitions_, lookup.name) : std::vector<Shape>();
    std::vector<Shape> regions = jurisdiction ? shapesOf(definitions_, jurisdiction) : std::vector<Shape>();
    regions.resize(std::max<size_t>(regions.size(), 1));

    const Code helper = definitions_.wanted;
    const std::vector<Code> callers =
        helper && sofar.callers.size() < mostCallers ? callersOf(helper) : std::vector<Code>();
    for (const Code& call : callers) {
      definitions_.modules.insert(call.module);
      ObjectName further = sofar;
      further.callers.push_back(call.at());
      definitions_.calls[helper.method] = call;
      follow(lookup, further);
      definitions_.calls.erase(helper.method);
    }
    if (callers.empty())
      for (const Shape& shape : shapes)
        for (const Shape& region : regions)
          found_.names.push_back({shape, region, sofar.at, sofar.callers});
  }

  const std::vector<Code>& callersOf(Code helper) {
    const auto [entry, isNew] = known_.ofHelpers.try_emplace({helper.method, reach_.folders});
    std::vector<Code>& callers = entry->second;
    const std::string_view name = helper.method->name;
    if (!isNew || name.empty() || isOneOf(name, {"fetch", "constructor"}))
      return callers;
    std::vector<const ir::Module*> modules = modulesThatMayCall(helper);
    if (std::ranges::count(modules, helper.module) == 0)
      modules.push_back(helper.module);
    Definitions callees(project_.resolver());
    for (const ir::Module* module : modules)
      for (const auto& [written, imported, call] : callsIn(*module).calls)
        if ((written == name || imported == name) &&
            callees.resolved({module, call->operands[0]}).function() == helper.method)
          callers.push_back({module, call});
    return callers;
  }

  /// They spell its name, and one that its module exports. A project may have hundreds of helpers.
  std::vector<const ir::Module*> modulesThatMayCall(Code helper) {
    struct Name {
      std::string_view text;
      NameFilter::Key key = NameFilter::keyOf(text);

      bool isIn(const SourceFile& file) const {
        return file.names().mayHave(key) && containsName(file.text(), text);
      }
    };
    const Name own{helper.method->name};
    std::vector<Name> exported;
    for (const auto& [name, entry] : helper.module->exports)
      exported.push_back({name});
    const bool hasDefault = helper.module->exports.contains("default");
    std::vector<const ir::Module*> modules;
    for (const SourceFile* file : scriptsWithinReach())
      if (own.isIn(*file) &&
          (hasDefault || std::ranges::any_of(exported, [&](const Name& it) { return it.isIn(*file); })))
        modules.push_back(&project_.files().module(file->path()));
    return modules;
  }

  const std::vector<const SourceFile*>& scriptsWithinReach() {
    std::vector<const SourceFile*>& scripts = known_.scripts[reach_.folders];
    if (!scripts.empty())
      return scripts;
    std::vector<const std::string*> paths;
    for (const std::string& path : project_.scripts())
      if (isWithinReach(path))
        paths.push_back(&path);
    // Reading them is most of the search, so it is done side by side first.
    inParallel(paths.size(), project_.options().threads,
               [&](size_t i) { project_.files().read(*paths[i]).file->names(); });
    for (const std::string* path : paths)
      scripts.push_back(project_.files().read(*path).file.get());
    return scripts;
  }

  const Project& project_;
  NamingCalls& known_;
  Reach reach_;
  Definitions definitions_;
  size_t visits_ = 0;
  ObjectNames found_;
};

} // namespace

ObjectNames objectNamesOf(const Project& project, const DurableClass& type, NamingCalls& known) {
  return NameSearch(project, type, known).run();
}

} // namespace durable
