#include "checks/files/resolver.h"
#include "checks/trace/builtins/builtins.h"

namespace durable {

using Kind = Atom::Kind;

namespace {

/// The framework that a class takes on as it starts, as by `Lifecycle.install(this)`. Null if there is none.
const Framework* frameworkInstalledBy(const ir::Class& definition, const ir::Module& module,
                                      Resolver& resolver) {
  const Framework* installed = nullptr;
  const auto search = [&](const ir::Function* code) {
    ir::walk(code ? code->body : nullptr, [&](const ir::Node& node) {
      const ir::Variable* name = node.kind == ir::Kind::Name ? node.variable : nullptr;
      const Framework* framework =
          name ? findInstalledFramework(name->importedFrom, name->importedName) : nullptr;
      if (framework && !resolver.resolve(module, name->importedFrom))
        installed = framework;
    });
  };
  search(definition.constructor);
  for (const ir::Member& member : definition.members)
    search(member.isField ? member.function : nullptr);
  return installed;
}

} // namespace

const ClassValue* Tracer::classOf(const Value& value, const ir::Module& user) {
  for (const Atom& atom : value.atoms()) {
    if (atom.kind == Kind::Class)
      return atom.type;
    // A snippet may leave the import out.
    const bool isGlobal = atom.kind == Kind::Global;
    if (atom.kind != Kind::Package &&
        !(isGlobal && (atom.text == "DurableObject" || atom.text == "WorkerEntrypoint")))
      continue;
    const std::string_view specifier = isGlobal ? "cloudflare:workers" : atom.text;
    const std::string_view name = isGlobal ? atom.text : atom.member;
    ClassValue type{.framework = findFramework(specifier, name)};
    if (isOtherPlatformClass(specifier, name))
      type.otherPlatformBase = name;
    else if (!type.framework)
      continue;
    else if (type.framework->isLibrary())
      type.version = resolver_.versionOf(type.framework->package, user.file->path());
    return arena_.make<ClassValue>(type);
  }
  return nullptr;
}

Value Tracer::defineClass(const ir::Class& definition) {
  ClassValue type;
  if (definition.base) {
    const Value base = inScratchFlow(*scope_.frame, [&] { return evaluate(*definition.base); });
    const ClassValue* known = classOf(base, module());
    if (known)
      type = *known;
    type.base = known;
    type.opaque |= !known && !base.has(Kind::Global);
  }
  if (type.framework && !type.framework->isLibrary())
    if (const Framework* installed = frameworkInstalledBy(definition, module(), resolver_))
      type.framework = installed;
  type.definition = &definition;
  type.index = &memberIndexes_.try_emplace(&definition, definition).first->second;
  type.scope = scope_.frame;
  type.opaque |= definition.damaged;
  return values_.of(*arena_.make<ClassValue>(type));
}

Value Tracer::instantiate(const ClassValue& type, const CallSite& site) {
  if (!type.definition)
    return callUnresolved(site);
  Object& object = newObject(Object::Shape::Instance);
  object.type = &type;
  if (type.otherPlatformBase == "RpcTarget" && !isAtModuleLevel()) {
    targets_.emplace_back(&object, &flow().activation());
    flow().activation().leavesClosures = true;
  }
  const Value self = values_.of(object);
  construct(&type, self, site);
  return self;
}

/// Runs the constructors from `type` up. A null type is the end of what is in view.
void Tracer::construct(const ClassValue* type, const Value& self, const CallSite& site) {
  Object& object = *self.first->object;
  if (type && type->definition && type->definition->constructor) {
    const ir::Function* constructor = type->definition->constructor;
    CallSite called = site;
    called.name = "constructor";
    if (!site.node)
      called.at = type->scope->module->at(constructor->nameSpan);
    invokeClosure(*arena_.make<Closure>(constructor, type->scope, self, type), called, false);
  } else if (type && type->definition) {
    construct(type->base, self, site);
    initializeFields(*type, self, site.at);
  } else if (&object == self_) {
    // What the platform's base class, or one out of view, would set. A plain class sets its own over these.
    const auto provide = [&](std::string_view name, Kind kind) {
      if (!object.slot(name))
        values_.setSlot(object, name, values_.of(kind), true);
    };
    provide("ctx", Kind::Context);
    provide("env", Kind::Env);
    if (!object.type->framework && !fieldRecord(*object.type, "state").declared)
      provide("state", Kind::Context);
  } else if (object.type->opaque) {
    for (const Value& argument : site.arguments)
      escape(forced(argument), site.at);
    object.escaped = true;
  }
}

void Tracer::initializeFields(const ClassValue& type, const Value& self, Location at) {
  for (const ir::Member& member : type.definition->members) {
    if (!member.isField || member.isStatic || !member.function)
      continue;
    const Location declared = type.scope->module->at(member.nameSpan);
    // A function in a field is a method: it runs when it is called or handed on, not for being there.
    const size_t madeBefore = made_.size();
    const Value value = method({&member, &type}, self,
                               at.file == declared.file || self.first->object == self_ ? declared : at);
    if ((*member.function->body)[0].kind == ir::Kind::Function)
      made_.resize(madeBefore);
    assignField(*self.first->object, member.name, value, declared);
  }
}

Value Tracer::superMember(std::string_view name, Location at) {
  const ClassValue* home = scope_.frame->home;
  const ClassValue* base = home ? home->base : nullptr;
  if (const ClassValue::Found found =
          base ? base->find(name, scope_.frame->self.has(Kind::Class)) : ClassValue::Found();
      found.member)
    return method(found, scope_.frame->self, at);
  flow().add(Effect::Inherit, at).name = name;
  const std::optional<Value> provided = base ? models::frameworkMember(*this, *base, name, at) : std::nullopt;
  return provided.value_or(Value::unknown(Source::Unresolved));
}

} // namespace durable
