#include "checks/files/resolver.h"
#include "checks/trace/builtins/builtins.h"
#include "checks/trace/tracer.h"
#include "parsers/text.h"

namespace durable {

using Kind = Atom::Kind;

namespace {

Location placeOfImport(const ir::Module& importer, std::string_view specifier) {
  const std::string_view text = importer.file->text();
  const size_t at =
      std::min(text.find(concat("\"", specifier, "\"")), text.find(concat("'", specifier, "'")));
  return importer.at(at == std::string_view::npos
                         ? Span()
                         : Span{static_cast<uint32_t>(at), static_cast<uint32_t>(at + specifier.size() + 2)});
}

} // namespace

Frame& Tracer::frameOf(const ir::Module& module) {
  Frame*& frame = moduleFrames_[&module];
  if (!frame) {
    frame =
        arena_.make<Frame>(&module, nullptr, nullptr, scratch_.array<Value>(module.slots), Value::unknown());
    modulesUsed_.insert(&module);
  }
  return *frame;
}

Value Tracer::valueOf(const ir::Module& module, const ir::Variable& variable) {
  return read(variable, frameOf(module));
}

Value Tracer::valueOf(const ir::Module& module, const ir::Node& expression) {
  return inScratchFlow(frameOf(module), [&] { return evaluate(expression); });
}

/// Null for a variable of a function that is not being traced.
Value* Tracer::slotOf(const ir::Variable& variable, Frame** owner) {
  Frame* frame = scope_.frame;
  while (frame && frame->function != variable.owner)
    frame = frame->outer;
  *owner = frame;
  return frame ? &frame->slots[variable.slot] : nullptr;
}

/// Notes the read of a module's variable, or of a static field, that events can change.
Value Tracer::recallIfShared(const Value& value, Location at) {
  for (const Place* place : isAtModuleLevel() ? Places() : value.origins.places())
    if (place->isShared && place->member.empty())
      flow().add(Effect::Recall, at).place = place;
  return value;
}

/// Notes `config.driver = value`, if `config` is a global or belongs to the module or to a class's factory.
void Tracer::noteWriteToShared(const ir::Node& member, const Value& value, Location at) {
  const ir::Node* root = &member;
  while (root->kind == ir::Kind::Member)
    root = &(*root)[0];
  if (root->kind != ir::Kind::Name || isAtModuleLevel() || !self_)
    return;
  Frame* frame = nullptr;
  // The factory of a class that no Worker is seen to make has not been run, and has no frame.
  bool isShared = !root->variable || !slotOf(*root->variable, &frame) || !root->variable->owner;
  for (const Frame* around = self_->type->scope; around; around = around->outer)
    isShared |= around == frame;
  if (!isShared)
    return;
  OriginTable& origins = values_.origins();
  Step& step = flow().add(Effect::Assign, at);
  step.place = &origins.memberOf(origins.shared(frame, root->text), member.text);
  step.name = member.text;
  step.value = value;
}

Value Tracer::lookUp(const ir::Node& name) {
  if (!name.variable)
    return values_.of(Kind::Global, name.text);
  Frame* frame = nullptr;
  if (slotOf(*name.variable, &frame)) {
    const Value value = read(*name.variable, *frame);
    return name.variable->owner ? value : recallIfShared(value, here(name));
  }
  // Only `valueOf` gets here. A constant's value does not depend on the call.
  const ir::Node* definition = name.variable->definition;
  if (definition && !name.variable->reassigned && (*definition)[0].kind == ir::Kind::Name &&
      definition->optional(1))
    return evaluate((*definition)[1]);
  return Value::unknown(Source::Input);
}

Value Tracer::read(const ir::Variable& variable, Frame& frame) {
  Value& slot = frame.slots[variable.slot];
  const ir::Node* definition = variable.definition;
  if (slot.isUnset() && !variable.importedFrom.empty()) {
    slot = Value::unknown(Source::Unresolved);
    if (const Value found = imported(*frame.module, variable.importedFrom, variable.importedName);
        !found.isUnset())
      slot = found;
  } else if (slot.isUnset() && definition && definition->text == "function") {
    slot = closureOf(*(*definition)[1].function, frame);
  } else if (slot.isUnset() && definition && !variable.owner) {
    // A module's variables are evaluated on first use. Until that ends, a cycle reads an unknown value.
    slot = Value::unknown();
    inScratchFlow(frame, [&] {
      execute(definition);
      return Value();
    });
  }
  Value value = slot.isUnset() ? Value::unknown() : slot;
  OriginTable& origins = values_.origins();
  if (!variable.reassigned) {
    const Atom* held = variable.owner || !definition ? nullptr : value.constant();
    // An empty collection of the module is there for events to fill, and a record whose members the module
    // sets is there for them to change. Its origins go with its imports.
    const auto isSet = [&](const Slot& it) { return frame.module->assignedProperties.contains(it.name); };
    if (held && held->kind == Kind::Object && !held->object->isWeak &&
        (held->object->isEmpty() ||
         (!held->object->type && std::ranges::any_of(held->object->slots, isSet))) &&
        value.origins.places().empty())
      slot = values_.withOrigins(value, origins.of(origins.shared(frame.module, variable.name)));
    return held ? slot : value;
  }
  value.unstable = true;
  if (variable.owner) {
    // A later round of a loop, or a later call, may find what has not been traced yet.
    const bool isComplete =
        &frame == scope_.frame &&
        (!flow().loop() || (definition && definition->span.begin > flow().loop()->roundBegins));
    return values_.computed(value, {.kind = Term::Kind::Variable,
                                    .left = isComplete ? slot : values_.join(slot, Value::unknown()),
                                    .guards = flow().guards()});
  }
  value.open = true;
  value.term = nullptr;
  return values_.withOrigins(value, origins.of(origins.shared(frame.module, variable.name)));
}

void Tracer::write(const ir::Node& name, const Value& value, bool declares) {
  Frame* frame = nullptr;
  Value* slot = name.variable ? slotOf(*name.variable, &frame) : nullptr;
  if (!slot) {
    escape(value, here(name));
    return;
  }
  if (declares) {
    *slot = value;
    return;
  }
  if (!name.variable->owner) {
    read(*name.variable, *frame);
    Step& step = flow().add(Effect::Assign, here(name));
    step.place = &values_.origins().shared(frame->module, name.text);
    step.name = name.text;
    step.value = value;
  }
  Value both = value;
  if (frame != scope_.frame || !name.variable->owner)
    both = values_.join(*slot, givenHere(value));
  else if (!flow().isOnOnlyPath())
    both = values_.computed(values_.join(*slot, value),
                            {Term::Kind::Overwrite, {}, *slot, value, markPoint(), flow().guards()});
  *slot = values_.withOrigins(both, flow().controlOrigins());
}

Value Tracer::dataOf(const config::Value& json) {
  using Type = config::Value::Type;
  if (json.is(Type::Number))
    return values_.numeric(Kind::Number, json.number);
  if (json.is(Type::String))
    return values_.copyOfString(json.text);
  if (json.is(Type::Boolean))
    return Values::boolean(json.boolean);
  if (!json.is(Type::Object) && !json.is(Type::Array))
    return json.is(Type::Null) ? Values::nothing() : Value::unknown(Source::Unresolved);
  Object& object = newObject(json.is(Type::Array) ? Object::Shape::List : Object::Shape::Record);
  for (const config::Value& item : json.items)
    if (json.is(Type::Array))
      values_.addElement(object, dataOf(item));
    else
      values_.setSlot(object, arena_.keep(item.key), dataOf(item), true);
  return values_.of(object);
}

Value Tracer::imported(const ir::Module& importer, std::string_view specifier, std::string_view name) {
  const ir::Module* module = resolver_.resolve(importer, specifier);
  if (specifier == "cloudflare:workers" && (name == "env" || name == "exports"))
    return values_.of(Kind::Env);
  if (const std::string path = module ? "" : resolver_.locateJson(importer.file->path(), specifier);
      !path.empty()) {
    // Only `read` notes that the verdict depends on the file.
    resolver_.files().read(path);
    const config::Value& json = resolver_.files().json(path);
    return dataOf(name == "default" || name == "*" ? json : json[name]);
  }
  if (const std::string path = module ? "" : resolver_.locateSql(importer.file->path(), specifier);
      !path.empty())
    if (const Files::Contents& contents = resolver_.files().read(path);
        contents.error.empty() && name == "default")
      return values_.copyOfString(contents.file->text());
  if (!module) {
    if (const std::string why = resolver_.whyUnresolved(importer.file->path(), specifier); !why.empty())
      addGap(placeOfImport(importer, specifier), concat(ticked(specifier), " was not read: ", why),
             "correct the import, or generate the file before the check");
    return values_.of(Kind::Package, specifier, name == "*" ? "" : name);
  }
  if (name == "*")
    return values_.of(Atom{.kind = Kind::Module, .module = module});
  const Value value = exported(*module, name);
  if (value.isUnset() && !module->exports.empty() && name != "default")
    addGap(placeOfImport(importer, specifier),
           concat(ticked(name), " was not read: ", ticked(specifier), " does not export it"),
           "correct the import");
  return value;
}

Value Tracer::exported(const ir::Module& module, std::string_view name) {
  std::set<const ir::Module*> seen;
  ++depth_;
  const Value value = withinLimits() ? findExport(module, name, seen) : Value::unknown();
  --depth_;
  return value;
}

Value Tracer::findExport(const ir::Module& module, std::string_view name, std::set<const ir::Module*>& seen) {
  if (!seen.insert(&module).second)
    return {};
  modulesUsed_.insert(&module);
  if (const auto found = module.exports.find(name); found != module.exports.end()) {
    const ir::Export& entry = found->second;
    if (entry.value)
      return valueOf(module, *entry.value);
    const ir::Module* source = resolver_.resolve(module, entry.from);
    return source && entry.importedName == name ? findExport(*source, name, seen)
           : source == &module                  ? Value()
                                                : imported(module, entry.from, entry.importedName);
  }
  Value outOfView = module.problems.empty() ? Value() : Value::unknown(Source::Unresolved);
  for (const std::string_view specifier : barrels_[&module].specifiersFor(name, module, resolver_)) {
    ++evaluated_;
    const std::string& path = resolver_.locate(module.file->path(), specifier);
    if (path.empty()) {
      if (!outOfView.has(Kind::Package) || findFramework(specifier, name))
        outOfView = values_.of(Kind::Package, specifier, name);
      continue;
    }
    // Most files behind a barrel can be ruled out without parsing them.
    const std::string_view text = resolver_.files().read(path).file->text();
    if (!containsName(text, name) && !mayExportAnyName(text))
      continue;
    const Value value = findExport(resolver_.files().module(path), name, seen);
    if (value.count > 0 && !value.has(Kind::Package))
      return value;
    outOfView = value.isUnset() ? outOfView : value;
  }
  return outOfView;
}

Value Tracer::forced(const Value& value) {
  const Atom* atom = value.find(Kind::Import);
  if (!atom)
    return value;
  const Value found = imported(*atom->module, atom->text, atom->member);
  return found.isUnset() ? Value::unknown(Source::Unresolved) : found;
}

} // namespace durable
