#include "checks/project/deployment.h"

#include "checks/files/paths.h"
#include "checks/project/deploys/definitions.h"
#include "checks/project/main_script.h"
#include "parsers/text.h"

#include <iterator>
#include <llvm/ADT/STLExtras.h>

namespace durable {
namespace {

/// Wrangler finds such a config by itself, so a deploy by hand or by Workers Builds needs no script.
bool isFoundByDefault(const Worker& worker) {
  return isOneOf(paths::name(worker.path()), {"wrangler.json", "wrangler.jsonc", "wrangler.toml"});
}

bool isPathOf(const Worker& worker, const Command& command, std::string_view word) {
  if (paths::name(word) != paths::name(worker.path()))
    return false;
  return paths::join(command.package, word) == worker.path() ||
         paths::join(paths::parent(command.at.file->path()), word) == worker.path() ||
         (command.changesFolder() && command.mayReach(worker.folder()) && !isFoundByDefault(worker));
}

bool mayDeployConfig(const Command& command, const Worker& worker) {
  if (!command.mayDeploy() || !command.mayReach(worker.folder()))
    return false;
  const std::vector<std::string_view> configs = command.configs();
  const auto namesIt = [&](std::string_view word) {
    const std::string_view name = paths::name(word);
    // As in `cp wrangler.$STAGE.toml wrangler.toml`.
    return contains(name, paths::name(worker.path())) ||
           (name.starts_with("wrangler") && name.find_first_of("$*%") != std::string_view::npos);
  };
  return std::ranges::any_of(command.words, namesIt) || llvm::is_contained(configs, Command::anything) ||
         (configs.empty() && command.runsWrangler() && isFoundByDefault(worker));
}

/// Another Worker calls it, or binds a class of it.
bool isBoundBy(const Worker& other, const Worker& worker) {
  const std::string& name = worker.config->environments.front().workerName;
  return std::ranges::any_of(other.config->environments, [&](const config::Environment& it) {
    return it.workerName != name && !name.empty() &&
           (std::ranges::count(it.bindings, name, &config::ObjectBinding::scriptName) > 0 ||
            std::ranges::any_of((*it.table)["services"].items, [&](const config::Value& service) {
              return service["service"].text == name;
            }));
  });
}

/// It sets nothing that a Worker of its own would need.
bool isBare(const config::Environment& environment) {
  return !environment.name.empty() && environment.table->is(config::Value::Type::Object) &&
         std::ranges::all_of(environment.table->items, [](const config::Value& it) {
           const bool isEmpty =
               (it.is(config::Value::Type::Object) || it.is(config::Value::Type::Array)) && it.items.empty();
           return isEmpty || isOneOf(it.key, {"name", "compatibility_date", "compatibility_flags", "vars",
                                              "observability"});
         });
}

/// It has none of the top level's objects, without which the same code cannot be in use.
bool lacksObjects(const Worker& worker, const config::Environment& environment) {
  return !environment.name.empty() && environment.bindings.empty() &&
         !worker.config->environments.front().bindings.empty();
}

bool hasNode(const ir::Module& module, const std::function<bool(Code)>& wanted) {
  bool found = false;
  ir::walk(module.body, [&](const ir::Node& node) { found = found || wanted({&module, &node}); });
  return found;
}

/// Whether it is a variable, a member or a key of that name. An import goes by the name of its export.
bool goesBy(Code code, std::initializer_list<std::string_view> names) {
  const ir::Variable* variable = code.is(ir::Kind::Name) ? code.node->variable : nullptr;
  return (code.is(ir::Kind::Name) || code.is(ir::Kind::Member) || code.is(ir::Kind::Property)) &&
         (isOneOf(code.node->text, names) || (variable && isOneOf(variable->importedName, names)));
}

bool mayExportHandler(const ir::Module& main) {
  const auto found = main.exports.find("default");
  if (found == main.exports.end())
    return hasNode(main, [](Code it) { return goesBy(it, {"addEventListener"}); });
  const ir::Node* value = found->second.value;
  if (value && value->kind == ir::Kind::Name && value->variable)
    value = value->variable->definition;
  if (value && value->kind == ir::Kind::Declare)
    value = value->optional(1);
  return !value || value->kind != ir::Kind::Function;
}

/// Whether the config may host the class in a way that discovery could not follow.
bool mayHostUnseen(const Worker& worker, const DurableClass& type) {
  const bool isAbove = paths::isWithin(type.location().file->path(), worker.folder());
  const auto isInDoubt = [&](const Hosting& it) {
    return it.type != &type && it.status != Hosting::Status::Framework &&
           (it.status != Hosting::Status::NotExported || it.declared->name == type.name()) &&
           (it.type ? isAbove && it.declared->name == type.name()
                    : isAbove || it.declared->name == type.name());
  };
  const auto bindsElsewhere = [&](const config::Environment& it) {
    return std::ranges::any_of(it.bindings, [&](const auto& binding) {
      return binding.className == type.name() && !binding.scriptName.empty();
    });
  };
  return worker.config->document.error || !worker.config->unknowns.empty() ||
         std::ranges::any_of(worker.hostings, isInDoubt) ||
         std::ranges::any_of(worker.config->environments, bindsElsewhere);
}

/// They have one name and a method in common, and `original` does not build on `copy`.
bool isCopyOf(const DurableClass& copy, const DurableClass& original) {
  if (copy.name() != original.name() || original.files().contains(copy.location().file))
    return false;
  // The platform's handlers are the same in classes that have nothing to do with each other.
  return std::ranges::any_of(copy.type().definition->members, [&](const ir::Member& member) {
    return !member.isField && copy.roleOf(member).value_or(Role::Rpc) == Role::Rpc &&
           original.type().find(member.name, member.isStatic).member;
  });
}

/// The name of its file, up to the first dot.
std::string_view stemOf(const DurableClass& type) {
  const std::string_view name = paths::name(type.location().file->path());
  return name.substr(0, name.find('.'));
}

bool containsAnyOf(std::string_view text, const std::vector<std::string_view>& parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

/// A script with none of the clues in its text cannot be wanted, and is not parsed.
bool anyScriptIn(const Project& project, std::string_view folder, const std::vector<std::string_view>& clues,
                 const std::function<bool(const ir::Module&)>& wanted) {
  return std::ranges::any_of(project.scripts(), [&](const std::string& path) {
    return paths::isWithin(path, folder) && containsAnyOf(project.files().peek(path).file->text(), clues) &&
           wanted(project.files().module(path));
  });
}

/// Whether a wanted script of the package imports or re-exports from the class's file, or under its name.
bool isImported(const Project& project, const DurableClass& type, std::string_view package,
                const std::function<bool(const ir::Module&)>& wanted) {
  const std::string& file = type.location().file->path();
  const std::string_view lastPart = stemOf(type) == "index" ? paths::name(paths::parent(file)) : stemOf(type);
  return anyScriptIn(project, package, {type.name(), lastPart, "export *"}, [&](const ir::Module& script) {
    const auto takes = [&](std::string_view from, std::string_view name = "") {
      return !from.empty() &&
             (name == type.name() || project.resolver().locate(script.file->path(), from) == file);
    };
    return wanted(script) &&
           (std::ranges::any_of(script.starExports, takes) ||
            std::ranges::any_of(
                script.variables,
                [&](const ir::Variable* it) { return takes(it->importedFrom, it->importedName); }) ||
            std::ranges::any_of(
                script.exports,
                [&](const auto& it) { return takes(it.second.from, it.second.importedName); }) ||
            hasNode(script, [&](Code it) {
              return it.is(ir::Kind::Import) && it[0].is(ir::Kind::String) && takes(it[0].node->text);
            }));
  });
}

/// Whether a path in a field of a manifest may be that of the file, or of what is built from it.
bool mayListFile(const config::Value& field, std::string_view stem) {
  return containsName(field.text, stem) || contains(field.text, "/*") ||
         std::ranges::any_of(field.items, [&](const config::Value& it) { return mayListFile(it, stem); });
}

/// What names a class to the runtime or to a deploy tool. Empty if this code takes no such name.
/// Source: the docs of `ctx.exports` and of Worker Loaders, and the bindings of Wrangler and Alchemy.
Code classNameTakenBy(Code code) {
  if ((code.is(ir::Kind::Index) && goesBy(code[0], {"exports"})) ||
      (code.is(ir::Kind::Call) && goesBy(code[0], {"getDurableObjectClass"})))
    return code[1];
  return code.is(ir::Kind::Property) && goesBy(code, {"className", "class_name"}) ? code[0] : Code();
}

/// A workflow, a shell script or a template, without the lines that are only comments.
std::string withoutComments(const SourceFile& file) {
  std::string text;
  for (const std::string_view line : split(file.text(), '\n'))
    if (!line.starts_with('#') && !line.starts_with("//"))
      text += concat(line, "\n");
  return text;
}

} // namespace

const std::vector<const SourceFile*>& Deployment::commandFiles() {
  if (!commandFiles_)
    commandFiles_ = readCommandFiles(project_);
  return *commandFiles_;
}

const std::vector<Command>& Deployment::commands() {
  if (!commands_) {
    commands_.emplace();
    for (const SourceFile* file : commandFiles())
      std::ranges::move(commandsIn(project_, *file), std::back_inserter(*commands_));
  }
  return *commands_;
}

const config::Value& Deployment::manifestOf(std::string_view package) const {
  return project_.files().json(paths::join(package, "package.json"));
}

const std::optional<NeverDeployed>& Deployment::against(const Worker& worker) {
  const auto [answer, isNew] = answers_.try_emplace(&worker);
  if (isNew && !project_.isNamed(worker.path()) && worker.config->dialect == config::Dialect::Wrangler &&
      !worker.config->environments.empty()) {
    answer->second = onlyRunLocally(worker);
    if (!answer->second)
      answer->second = leftoverSample(worker);
    if (!answer->second)
      answer->second = passedOver(worker);
    if (!answer->second)
      answer->second = archived(worker);
  }
  return answer->second;
}

/// `shop-test` in the package `shop`, but not `speed-test` in the package `speed-test`.
bool Deployment::isNamedForTests(const Worker& worker) const {
  const std::string& name = worker.config->environments.front().workerName;
  const std::vector<std::string> words = wordsOf(name);
  return !words.empty() && (isOneOf(words.back(), {"test", "tests", "vitest"}) || name.ends_with("-e2e")) &&
         !manifestOf(packageFolderOf(project_, worker.path()))["name"].text.ends_with(name);
}

/// Where nothing else is seen to be deployed, a config that the scripts only run may be deployed by hand.
bool Deployment::standsInForAnother(const Worker& worker) {
  return std::ranges::any_of(project_.workers(), [&](const Worker& other) {
    return &other != &worker && paths::isWithin(worker.folder(), other.folder()) && isFoundByDefault(other) &&
           !other.config->environments.empty() &&
           (other.config->environments.front().main->text == worker.config->environments.front().main->text ||
            std::ranges::any_of(commands(), [&](const Command& it) { return surelyDeploys(it, other); }));
  });
}

std::optional<NeverDeployed> Deployment::onlyRunLocally(const Worker& worker) {
  if ((isFoundByDefault(worker) && !isNamedForTests(worker)) ||
      std::ranges::any_of(project_.workers(), [&](const Worker& other) { return isBoundBy(other, worker); }))
    return std::nullopt;
  const Command* local = nullptr;
  for (const Command& command : commands()) {
    if (mayDeployConfig(command, worker))
      return std::nullopt;
    const auto namesIt = [&](std::string_view word) { return isPathOf(worker, command, word); };
    if (!local && !command.mayDeploy() && std::ranges::any_of(command.words, namesIt))
      local = &command;
  }
  if (!local || (!isNamedForTests(worker) && !standsInForAnother(worker)))
    return std::nullopt;
  const std::string_view user =
      local->purpose == Command::Purpose::Test ? "the test runner" : "`wrangler dev`";
  return NeverDeployed{concat("the repository gives this config to ", user, " and never deploys it"),
                       local->at, concat("this gives the config to ", user)};
}

std::optional<NeverDeployed> Deployment::leftoverSample(const Worker& worker) {
  const auto isMissing = [](const Hosting& it) { return it.status == Hosting::Status::NotExported; };
  if (worker.hostings.empty() || !std::ranges::all_of(worker.hostings, isMissing))
    return std::nullopt;
  const std::string_view package = packageFolderOf(project_, worker.path());
  const config::Value& manifest = manifestOf(package);
  const config::Value& published = manifest["exports"] ? manifest["exports"]
                                   : manifest["files"] ? manifest["files"]
                                                       : manifest["types"];
  const auto isWorker = [&](const config::Environment* it) {
    const std::string main = mainScriptOf(project_, worker, *it);
    return main.empty() || mayExportHandler(project_.files().module(main));
  };
  const auto usesIt = [&](const Command& it) {
    return it.form != Command::Form::Prose && mayDeployConfig(it, worker);
  };
  if (!published || manifest["private"].boolean || std::ranges::any_of(worker.environments, isWorker) ||
      std::ranges::any_of(commands(), usesIt))
    return std::nullopt;
  return NeverDeployed{
      "this config is a library's sample: its `main` exports no handler and none of its classes, and no "
      "script deploys it",
      {project_.files().read(paths::join(package, "package.json")).file.get(), published.keySpan},
      "the package is published as a library"};
}

/// Wrangler reads it only if it is told to, and the scripts tell it to read others beside it.
std::optional<NeverDeployed> Deployment::passedOver(const Worker& worker) {
  const auto usesIt = [&](const Command& it) {
    return mayDeployConfig(it, worker) &&
           (it.purpose == Command::Purpose::Deploy || contains(it.at.text(), "wrangler."));
  };
  if (isFoundByDefault(worker) || std::ranges::any_of(commands(), usesIt))
    return std::nullopt;
  for (const Worker& other : project_.workers())
    for (const Command& command : commands())
      if (other.folder() == worker.folder() && !command.configs().empty() && surelyDeploys(command, other))
        return NeverDeployed{
            "the repository deploys other configs of this folder by name, and never this one", command.at,
            "this deploys another config"};
  return std::nullopt;
}

/// `old/apps/api` beside `apps/api`. Both name one Worker, so only one can be in use.
std::optional<NeverDeployed> Deployment::archived(const Worker& worker) {
  const std::string& name = worker.config->environments.front().workerName;
  const std::string_view root = project_.rootOf(worker.folder());
  for (const Worker& other : project_.workers())
    if (!name.empty() && !other.config->environments.empty() &&
        other.config->environments.front().workerName == name && other.folder() != root &&
        other.path() != worker.path() && paths::isWithin(other.folder(), root) &&
        worker.path().ends_with(concat("/", paths::relative(other.path(), root))))
      return NeverDeployed{concat("this is a copy of ", ticked(paths::relative(other.folder(), root)),
                                  " under the same Worker name"),
                           other.config->at(other.config->document.root["name"].entrySpan()),
                           "this is the one in use"};
  return std::nullopt;
}

bool Deployment::surelyDeploys(const Command& command, const Worker& worker) const {
  if (command.purpose != Command::Purpose::Deploy || command.form != Command::Form::Shell ||
      !command.mayReach(worker.folder()))
    return false;
  if (const std::vector<std::string_view> configs = command.configs(); !configs.empty())
    return std::ranges::any_of(configs, [&](std::string_view it) { return isPathOf(worker, command, it); });
  if (!isFoundByDefault(worker) || !paths::isWithin(worker.folder(), command.package))
    return false;
  // A workflow or a shell script may choose its folder on another line.
  const SourceFile& file = *command.at.file;
  const bool isScriptOfPackage = paths::name(file.path()) == "package.json";
  const std::string text = isScriptOfPackage ? std::string(command.at.text()) : withoutComments(file);
  if (worker.folder() == command.package)
    return !command.changesFolder() && !containsAnyOf(text, {"working-directory", "workingDirectory"});
  const std::string& name = manifestOf(worker.folder())["name"].text;
  return containsName(text, paths::relative(worker.folder(), command.package)) ||
         (!name.empty() && llvm::is_contained(command.words, name));
}

std::optional<NeverDeployed> Deployment::against(const Worker& worker,
                                                 const config::Environment& environment) {
  if (!(isBare(environment) || lacksObjects(worker, environment)) || project_.isNamed(worker.path()) ||
      project_.options().environment == environment.name)
    return std::nullopt;
  const Command* deploy = nullptr;
  for (const Command& command : commands()) {
    const std::vector<std::string_view> names = command.environments();
    if (command.mayDeploy() && command.mayReach(worker.folder()) &&
        (llvm::is_contained(names, environment.name) || llvm::is_contained(names, Command::anything)))
      return std::nullopt;
    if (!deploy && surelyDeploys(command, worker))
      deploy = &command;
  }
  if (!deploy)
    return std::nullopt;
  return NeverDeployed{concat(ticked(environment.name),
                              isBare(environment) ? " is a bare placeholder" : " binds no objects",
                              ", and the repository deploys only other environments"),
                       deploy->at, "this deploys another environment"};
}

const std::optional<NeverDeployed>& Deployment::against(const DurableClass& type) {
  const auto [answer, isNew] = answers_.try_emplace(&type);
  if (isNew && !project_.isNamed(type.location().file->path()))
    answer->second = hostedNowhere(type);
  return answer->second;
}

std::optional<NeverDeployed> Deployment::hostedNowhere(const DurableClass& type) {
  const auto isDeployed = [&](const Hosting* it) { return !against(*it->worker); };
  // With `--config` or `--env`, the other configs are not read.
  if (std::ranges::any_of(type.hostings, isDeployed) || !project_.options().config.empty() ||
      !project_.options().environment.empty())
    return std::nullopt;
  if (!type.hostings.empty() && std::ranges::all_of(type.hostings, [&](const Hosting* it) {
        return archived(*it->worker).has_value();
      }))
    return archived(*type.hostings[0]->worker);
  for (const auto& other : project_.classes())
    if (isCopyOf(type, *other) && std::ranges::any_of(other->hostings, isDeployed))
      return NeverDeployed{
          concat("the Workers host another ", ticked(type.name()), ", and none hosts this copy"),
          other->location(), "this is the one that is hosted"};
  if (std::ranges::any_of(project_.workers(), [&](const Worker& it) { return mayHostUnseen(it, type); }))
    return std::nullopt;
  const std::string_view package = packageFolderOf(project_, type.location().file->path());
  const auto deployed = std::ranges::find_if(project_.workers(), [&](const Worker& it) {
    return paths::isWithin(it.folder(), package) && !against(it);
  });
  if (deployed == project_.workers().end() || mayBePublished(type, package) ||
      ((mayHaveUnseenConfig(type, package) || mayBeUsedWithoutHosting(type, package)) &&
       mayBeExportedByMain(type, package)))
    return std::nullopt;
  const config::Value& name = deployed->config->document.root["name"];
  return NeverDeployed{concat(type.hostings.empty() ? "no config" : "no config that is deployed", " hosts ",
                              ticked(type.name()), ", and no package exports it"),
                       deployed->config->at(name ? name.entrySpan() : Span()),
                       concat("this Worker does not host ", ticked(type.name()))};
}

/// A config may be generated, kept out of git, or written for a tool that is not read here.
bool Deployment::mayHaveUnseenConfig(const DurableClass& type, std::string_view package) {
  const auto isConfigInView = [&](std::string_view word) {
    return std::ranges::any_of(project_.workers(),
                               [&](const Worker& it) { return paths::name(it.path()) == paths::name(word); });
  };
  const auto usesUnseen = [&](const Command& it) {
    return it.mayDeploy() && it.runsWrangler() && it.mayReach(package) &&
           !std::ranges::all_of(it.configs(), isConfigInView);
  };
  const auto mayDeclareIt = [&](const SourceFile* file) {
    const std::string_view name = paths::name(file->path());
    if (file == type.location().file || name.ends_with(".md") || config::isWranglerConfigName(name) ||
        !containsName(file->text(), type.name()))
      return false;
    // A program may hold a config's text in a string.
    return ir::isScriptPath(name) ? hasNode(project_.files().module(file->path()),
                                            [&](Code it) { return containsName(it.node->text, type.name()); })
                                  : containsName(withoutComments(*file), type.name());
  };
  const auto isRefusedConfig = [](const Files::Contents& it) { return !ir::isScriptPath(it.file->path()); };
  for (auto folder = package; paths::isWithin(folder, project_.rootOf(package));
       folder = paths::parent(folder))
    for (const std::string_view line :
         split(project_.files().read(paths::join(folder, ".gitignore")).file->text(), '\n'))
      if (config::isWranglerConfigName(paths::name(line)) || line.ends_with("wrangler.*"))
        return true;
  return std::ranges::any_of(project_.unreadable(), isRefusedConfig) ||
         std::ranges::any_of(commands(), usesUnseen) || std::ranges::any_of(commandFiles(), mayDeclareIt);
}

/// Whatever the config, a Worker hosts only what its `main` exports.
bool Deployment::mayBeExportedByMain(const DurableClass& type, std::string_view package) const {
  const auto mayPassItOn = [&](const ir::Module& it) {
    return it.exports.contains("default") || it.exports.contains(type.name()) || !it.starExports.empty();
  };
  return type.type().scope->module->exports.contains("default") ||
         isImported(project_, type, package, mayPassItOn);
}

bool Deployment::mayBePublished(const DurableClass& type, std::string_view package) const {
  const config::Value& manifest = manifestOf(package);
  if (!manifest["exports"] && !manifest["main"] && !manifest["module"] && !manifest["files"])
    return false;
  const auto listsIt = [&](const char* field) { return mayListFile(manifest[field], stemOf(type)); };
  // An `index` is what a folder, or a package, gives by default.
  return stemOf(type) == "index" ||
         std::ranges::any_of(std::array{"exports", "main", "module", "files", "publishConfig"}, listsIt) ||
         isImported(project_, type, package, [](const ir::Module&) { return true; });
}

/// Other code may name it to a tool, and a facet runs a class that no config lists.
bool Deployment::mayBeUsedWithoutHosting(const DurableClass& type, std::string_view package) const {
  const std::string_view name = type.name();
  // Source: the docs of Durable Object facets, and of the Agents SDK's sub-agents and agent tools.
  const auto startsFacet = [](Code it) {
    const bool isOwnVariable =
        it.is(ir::Kind::Name) && it.node->variable && it.node->variable->importedFrom.empty();
    return !isOwnVariable && goesBy(it, {"facets", "subAgent", "agentTool", "runAgentTool"});
  };
  const auto runsIt = [&](const ir::Module& script) {
    const bool hasFacets = hasNode(script, startsFacet);
    return hasNode(script, [&](Code it) {
      return goesBy(it, {name}) && (hasFacets || (it.is(ir::Kind::Member) && goesBy(it[0], {"exports"})));
    });
  };
  const auto isItsName = [&](Code it) { return it.is(ir::Kind::String) && it.node->text == name; };
  Definitions definitions(project_.resolver());
  // A name that is chosen as the program runs may be any that the program spells.
  const auto mayTakeItsName = [&](Code it) {
    const Code given = definitions.resolved(classNameTakenBy(it));
    return given && (isItsName(given) || !given.is(ir::Kind::String));
  };
  return anyScriptIn(project_, package, {name}, runsIt) ||
         (anyScriptIn(project_, package, {name},
                      [&](const ir::Module& it) { return hasNode(it, isItsName); }) &&
          anyScriptIn(project_, package, {"exports", "getDurableObjectClass", "className", "class_name"},
                      [&](const ir::Module& it) { return hasNode(it, mayTakeItsName); }));
}

} // namespace durable
