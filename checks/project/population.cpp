#include "checks/project/population.h"

#include "checks/platform/packages.h"
#include "checks/project/bindings.h"
#include "checks/project/clues.h"
#include "checks/trace/tracer.h"
#include "parsers/text.h"

namespace durable {
namespace {

/// The namespace that a call makes an id or a stub from, if it does, and the name that it gives.
std::pair<const ir::Node*, const ir::Node*> idCallOf(const ir::Node& node) {
  if (node.kind != ir::Kind::Call)
    return {};
  if (node[0].kind == ir::Kind::Member && isOneOf(node[0].text, {"idFromName", "getByName", "newUniqueId"}))
    return {&node[0][0], node[0].text == "newUniqueId" ? nullptr : node.optional(1)};
  if (makesStub("", node[0].text))
    return {node.optional(1), node.optional(2)};
  return {};
}

Population populationIn(const Project& project, const Reach& reach,
                        const std::vector<const ir::Module*>& modules) {
  using Size = Population::Size;
  Tracer tracer(project.resolver(), project.bindings());
  Population largest;
  std::set<std::string_view> fixedNames;
  size_t otherNames = 0;
  for (const ir::Module* module : modules)
    ir::walk(module->body, [&](const ir::Node& node) {
      const bool isRouter = node.kind == ir::Kind::Call && std::ranges::count(urlRouters, node[0].text) > 0;
      otherNames += isRouter ? 1 : 0;
      if (isRouter && largest.size < Size::OnePerKey)
        largest = {Size::OnePerKey, module->at(node.span)};
      const auto [space, name] = idCallOf(node);
      if (!space)
        return;
      const Atom* binding = reach.bindings.contains(space->text)
                                ? nullptr
                                : tracer.valueOf(*module, *space).find(Atom::Kind::Binding);
      if (!reach.bindings.contains(binding ? binding->text : space->text))
        return;
      const Value key = name ? tracer.valueOf(*module, *name) : Value();
      Size size = Size::OnePerKey;
      if (node[0].text == "newUniqueId" ||
          (key.origins.has(Source::Random) && !key.origins.hasAny({Source::Input, Source::Stored})))
        size = Size::Unbounded;
      else if (!name || (key.constant() && key.first->isExactString()))
        size = fixedNames.insert(key.string()).second && fixedNames.size() > 1 ? Size::OnePerKey : Size::One;
      otherNames +=
          node[0].text == "newUniqueId" || (name && !(key.constant() && key.first->isExactString())) ? 1 : 0;
      if (size > largest.size)
        largest = {size, module->at(node.span)};
    });
  largest.isFixed = !fixedNames.empty() && otherNames == 0;
  return largest;
}

Population findPopulation(const Project& project, const DurableClass& type) {
  const Reach reach = reachOf(project, type);
  const bool isRouted = type.type().framework && type.type().framework->isLibrary();
  const auto mayMatter = [&](std::string_view text) {
    return mentionsBinding(text, reach) || (isRouted && routesByUrl(text));
  };
  const std::set<std::string_view> names = isRouted ? std::set<std::string_view>() : reach.bindings;
  return populationIn(project, reach,
                      modulesWhere(project, project.scriptsThatNameObjects(), reach, mayMatter, names));
}

} // namespace

Population populationOf(const Project& project, const DurableClass& type) {
  return type.cachedForNow<Population>("", [&] { return findPopulation(project, type); });
}

Location unboundedIdOf(const Project& project, const DurableClass& type) {
  const Reach reach = reachOf(project, type);
  const auto mayMatter = [&](std::string_view text) {
    const bool isRandom = contains(text, "Name(") && mayMakeRandomValue(text);
    return (isRandom || contains(text, "newUniqueId")) && mentionsBinding(text, reach);
  };
  const Population population =
      populationIn(project, reach,
                   modulesWhere(project, project.scriptsThatNameObjects(), reach, mayMatter, reach.bindings));
  return population.size == Population::Size::Unbounded ? population.at : Location();
}

} // namespace durable
