#include "checks/trace/builtins/builtins.h"
#include "parsers/sql/tokens.h"
#include "parsers/text.h"

#include <utility>

namespace durable {
namespace {

using Kind = Atom::Kind;

bool isInstance(const Atom& atom) {
  return atom.kind == Kind::Object && atom.object->shape == Object::Shape::Instance;
}

/// A string, or the name of something that a module declares or imports.
bool isConstantOfModule(const ir::Node& node) {
  if (node.kind == ir::Kind::Member)
    return isConstantOfModule(node[0]);
  return node.kind == ir::Kind::String ||
         (node.kind == ir::Kind::Name && node.variable && !node.variable->owner);
}

bool isRecordWith(const Value& value, std::string_view name) {
  return value.count == 1 && value.has(Kind::Object) && value.first->object->shape == Object::Shape::Record &&
         value.first->object->slot(name);
}

bool isSocket(const Value& value) {
  return value.count == 0 && value.origins.has(Source::Socket);
}

/// It is, or holds, something that is made in order to be filled.
bool isContainer(const Value& value) {
  bool found = false;
  forEachAtomWithin(value, [&](const Atom& atom) {
    found |= atom.kind == Kind::Object &&
             (atom.object->shape == Object::Shape::Collection || atom.object->length == 0U ||
              (atom.object->shape == Object::Shape::Record && atom.object->slots.empty()));
  });
  return found;
}

/// The stub that a function of the value keeps alive in a variable around it.
Value capturedDuplicate(const Value& value) {
  Value found;
  forEachAtomWithin(value, [&](const Atom& atom) {
    if (atom.kind == Kind::Closure && atom.closure->scope->function)
      for (const Value& captured : atom.closure->scope->slots)
        if (const Atom* duplicate = captured.find(Kind::Duplicate))
          found = {duplicate, 1};
  });
  return found;
}

/// Whether a call through the value would reach code or the platform.
bool leadsToCode(const Value& value) {
  bool found = false;
  forEachAtomWithin(
      value,
      [&](const Atom& atom) {
        found |=
            atom.isPlatform() || atom.kind == Kind::Closure || atom.kind == Kind::Timer || isInstance(atom);
      },
      1);
  return found;
}

} // namespace

Value Tracer::member(const Value& object, std::string_view name, Location at) {
  if (Step* read = flow().activation().steps.back();
      read->is(Effect::Recall) && object.term && object.term->step == read && isRecordWith(object, name))
    read->name = name;
  Value result{nullptr, 0, object.open};
  for (const Atom& atom : object.atoms())
    result = values_.join(result, memberOfAtom(atom, name, at));
  if (result.open || result.unstable)
    result.term = std::ranges::any_of(object.atoms(), isInstance) ? result.term : nullptr;
  result.unstable |= object.unstable;
  // A framework's request context, or options whose maker is out of view, still carry the bindings.
  if (name == "env" && result.count == 0 && !object.has(Kind::Global))
    return values_.of(Kind::Env);
  // Source: Hono's `Context`.
  if (name == "executionCtx" && result.count == 0 && self_ && self_->type->isWorker)
    return values_.of(Kind::Context);
  result.open |= result.count == 0;
  if (std::ranges::any_of(object.atoms(), isInstance))
    return result;
  if (isSocket(object) && module().assignedProperties.contains(name))
    flow().add(Effect::Recall, at).place = &socketProperty(name);
  result =
      values_.withOrigins(result, values_.origins().narrow(object.origins.without({Source::Socket}), name));
  const bool isComputed =
      object.term || object.origins.has(Source::RetryCount) || isOneOf(name, {"length", "size", "abort"});
  return isComputed ? values_.computed(result, {Term::Kind::Member, name, object}) : result;
}

Value Tracer::memberOfAtom(const Atom& atom, std::string_view name, Location at) {
  switch (atom.kind) {
  case Kind::Nothing: return Values::nothing();
  case Kind::Pending:
  case Kind::Portion:
  case Kind::Test: return {};
  case Kind::Object:
    return isInstance(atom) ? memberOfInstance(*atom.object, name, at)
                            : memberOfRecord(*atom.object, name, at);
  case Kind::Class: return recallIfShared(memberOfClass(*atom.type, name, at), at);
  case Kind::Module: {
    const Value value = exported(*atom.module, name);
    return value.isUnset() ? Value::unknown(Source::Unresolved) : value;
  }
  case Kind::Global:
    if (isOneOf(atom.text, {"globalThis", "self"}) && atom.member.empty())
      return values_.of(Kind::Global, name);
    return atom.member.empty() && !isOneOf(name, {"bind", "call", "apply"})
               ? values_.of(Kind::Global, atom.text, name)
               : Value::unknown();
  case Kind::Package: return values_.of(Kind::Package, atom.text, name);
  default: return atom.isPlatform() ? models::platformMember(*this, atom, name, at) : Value::unknown();
  }
}

Value Tracer::memberOfRecord(Object& object, std::string_view name, Location at) {
  const bool isAssigned = object.escaped || object.module->assignedProperties.contains(name) ||
                          module().assignedProperties.contains(name);
  const Value* slot = object.slot(name);
  if (!slot && object.shape != Object::Shape::Record)
    return Value::unknown(object.contents.without(dataMarks));
  Value value = slot ? *slot : Values::nothing();
  if (!object.elements.isUnset() && (!slot || slot->open))
    value = values_.join(slot ? value : Value(),
                         Value::unknown(values_.origins().narrow(object.elements.origins, name)));
  if (const Atom* getter = value.find(Kind::Closure); getter && getter->closure->function->isGetter && at)
    return callBack(value, {}, at);
  value.unstable |= isAssigned;
  value.open |= isAssigned && !slot;
  return value;
}

Value Tracer::method(const ClassValue::Found& found, const Value& self, Location at) {
  const Value closure =
      values_.of(*arena_.make<Closure>(found.member->function, found.home->scope, self, found.home));
  return found.member->isField || found.member->function->isGetter ? callBack(closure, {}, at) : closure;
}

Value Tracer::memberOfClass(const ClassValue& type, std::string_view name, Location at) {
  Object*& statics = statics_[&type];
  if (!statics)
    statics = &values_.newObject(Object::Shape::Record, &module());
  Object& assigned = *statics;
  const ClassValue::Found found = type.find(name, true);
  if (found.member && !found.member->isField)
    return method(found, values_.of(type), at);
  if (found.member && !assigned.slot(name)) {
    values_.setSlot(assigned, name, Value::unknown(), true);
    values_.setSlot(assigned, name,
                    inScratchFlow(*found.home->scope, [&] { return method(found, values_.of(type), at); }),
                    true);
  }
  Value value = assigned.slot(name) ? *assigned.slot(name) : Value::unknown();
  if (type.definition &&
      (type.scope->module->assignedProperties.contains(name) || !fieldRecord(type, name).settled))
    value.open = value.unstable = true;
  if (type.definition && (value.unstable || isContainer(value)))
    value = values_.withOrigins(value, values_.origins().of(values_.origins().shared(&type, name)));
  return value;
}

Tracer::FieldRecord& Tracer::fieldRecord(const ClassValue& type, std::string_view name) {
  const auto [entry, isNew] = fields_.try_emplace({&type, name});
  FieldRecord& record = entry->second;
  for (const ClassValue* level = &type; isNew && level && level->definition; level = level->base) {
    for (const ir::Member* member : level->index->members(name))
      if (member->isField) {
        record.declared = true;
        record.persisted |= member->isDecorated;
      }
    record.settled &= !level->scope->module->assignedProperties.contains(name);
    for (const ir::FieldWrite* write : level->index->writes(name)) {
      record.declared = true;
      record.mutated |= !write->replaces;
      record.settled &= write->inConstructor || !write->replaces;
      if (write->mayBeObject && write->method != level->definition->constructor &&
          (record.fillers.empty() || record.fillers.back().first != write->method))
        record.fillers.emplace_back(write->method, level);
    }
  }
  return record;
}

const Place& Tracer::placeOf(const Object& object, std::string_view field) {
  return values_.origins().place(Source::Field, object.type->definition, field);
}

/// A property that the code puts on a socket. It is lost in hibernation as a field is.
const Place& Tracer::socketProperty(std::string_view name) {
  return values_.origins().place(Source::Field, this, name);
}

Value Tracer::memberOfInstance(Object& object, std::string_view name, Location at) {
  const ClassValue& type = *object.type;
  if (!object.slot(name)) {
    if (const ClassValue::Found found = type.find(name); found.member && !found.member->isField)
      return method(found, values_.of(object), at);
    if (const auto provided = models::frameworkMember(*this, type, name, at))
      return *provided;
    if (name == "constructor")
      return values_.of(type);
  }
  FieldRecord& record = fieldRecord(type, name);
  if (!record.declared && !object.slot(name))
    return Value::unknown(Source::Unresolved);
  return field(object, name, record, at);
}

Value Tracer::field(Object& object, std::string_view name, FieldRecord& record, Location at) {
  // Entry points run in any order, so the method that fills the field may not have been traced yet.
  constexpr size_t deepestFill = 3;
  if (!record.fillers.empty() && !startingUp_ && fillDepth_ < deepestFill &&
      !(object.slot(name) && leadsToCode(*object.slot(name)))) {
    ++fillDepth_;
    for (const auto& [function, home] : std::exchange(record.fillers, {})) {
      const Value filler = values_.of(*arena_.make<Closure>(function, home->scope, values_.of(object), home));
      const std::vector<Value> arguments = inputsOf(*function);
      // A method that looks into a collection and then adds to it finds what its last call left there.
      const bool isRunning = !stack_.empty() && stack_.back().activation->function == function;
      if (!functions_.contains(function)) {
        // It is still a filler to its own reads, as it would be had it been traced first.
        record.fillers = {{function, home}};
        inScratchFlow(*home->scope, [&] { return activate(*filler.first->closure, arguments), Value(); });
        record.fillers.clear();
      } else if (isRunning && object.slot(name) && isContainer(*object.slot(name))) {
        inScratchFlow(*home->scope, [&] { return run(*filler.first->closure, arguments, 0, 0), Value(); });
      }
    }
    --fillDepth_;
  }

  const Value* slot = object.slot(name);
  Value value = slot ? *slot : Value::unknown();
  const bool changes =
      !record.settled || (slot && slot->unstable) || module().assignedProperties.contains(name);
  const bool holdsData = std::ranges::any_of(
      value.atoms(), [](const Atom& atom) { return atom.kind == Kind::Object && !isInstance(atom); });
  OriginTable& origins = values_.origins();
  if (record.persisted && object.type->framework)
    return Value::unknown(origins.of(origins.stored(name)));
  if (!changes && !holdsData && (value.count > 0 || value.origins.has(Source::Config)))
    return value;
  value.open |= changes;
  value.unstable |= changes;
  const Place& place = placeOf(object, name);
  value = values_.withOrigins(value, origins.of(place));
  value.term = nullptr;
  if (!(changes || record.mutated || isContainer(value)) || value.has(Kind::Context) || value.has(Kind::Env))
    return value;
  Step& step = flow().add(Effect::Recall, at);
  step.place = &place;
  step.value = value;
  return values_.resultOf(step, value);
}

/// The constants that its members put in properties. Each comes with the number of nodes since the one
/// before, and a last entry counts the rest.
const Tracer::Constants& Tracer::constantsIn(const ir::Class& definition) {
  Constants& found = constants_[&definition];
  if (!found.empty())
    return found;
  size_t passed = 0;
  for (const ir::Member& member : definition.members)
    ir::walk(member.function ? member.function->body : nullptr, [&](const ir::Node& node) {
      ++passed;
      if (node.kind == ir::Kind::Property && isConstantOfModule(node[0]))
        found.emplace_back(std::exchange(passed, 0), &node[0]);
    });
  found.emplace_back(passed, nullptr);
  return found;
}

/// What `this[name]` may be: the methods whose names the class spells out as strings.
Value Tracer::methodsNamedInStrings(Object& object, Location at) {
  std::set<std::string_view> names;
  for (const ClassValue* level = object.type; level && level->definition; level = level->base)
    for (const auto& [nodesPassed, constant] : constantsIn(*level->definition)) {
      evaluated_ += nodesPassed;
      if (constant)
        names.insert(valueOf(*level->scope->module, *constant).string());
    }
  Value methods;
  for (const std::string_view name : names)
    if (const ClassValue::Found found = object.type->find(name);
        found.member && !found.member->isField && !found.member->function->isGetter)
      methods = values_.join(methods, method(found, values_.of(object), at));
  methods.unstable = true;
  return methods;
}

Value Tracer::indexed(const Value& object, const Value& key, Location at) {
  if (const Atom* name = key.constant(); name && name->isExactString())
    return member(object, name->text, at);
  if (object.has(Kind::Env))
    return member(object, "", at);
  const Atom* self = object.constant();
  Value element =
      self && isInstance(*self) ? methodsNamedInStrings(*self->object, at) : values_.elementOf(object);
  // Numbered steps of SQL are only asked for within their list.
  const auto isStatement = [](const Atom& it) {
    return it.kind == Kind::String && sql::looksLikeStatement(it.text);
  };
  element.open |= element.count == 0 || !std::ranges::all_of(element.atoms(), isStatement);
  return values_.withOrigins(element, key.origins.without(dataMarks));
}

void Tracer::assignField(Object& object, std::string_view name, const Value& value, Location at) {
  if (const ClassValue::Found setter = object.type->find(name, false, true); setter.member) {
    callBack(method(setter, values_.of(object), at), {value}, at);
    return;
  }
  const FieldRecord& record = fieldRecord(*object.type, name);
  const bool isPersisted = record.persisted && object.type->framework;
  Step& step = flow().add(isPersisted && !startingUp_ ? Effect::Write : Effect::Assign, at);
  step.place = step.is(Effect::Write) ? &values_.origins().stored(name) : &placeOf(object, name);
  step.name = name;
  if (const Atom* made = value.constant(); made && made->kind == Kind::Object && made->object->isEmpty())
    step.traits.add(Trait::Empties);
  step.value = values_.withOrigins(values_.join(value, capturedDuplicate(value)), values_.deepOrigins(value));

  if (object.longLived)
    letGo(value, at);
  else
    step.traits.add(Trait::OnShortLived);
  if (startingUp_ && &object == self_ && value.has(Kind::Closure))
    functionsPutInFields_.push_back(&step);
  if (holdsWithin(value, Kind::Timer))
    timerHolders_.emplace_back(&object, step.owner);

  // What a later event puts there is found through its steps, so that the order of tracing does not matter.
  Value kept = value;
  const bool isFirst = record.settled && record.declared;
  if (!startingUp_ && !isFirst && object.longLived)
    kept.origins = {};
  if (object.longLived)
    kept.term = nullptr;
  kept.unstable = !record.declared && !kept.has(Kind::Context) && !kept.has(Kind::Env);
  values_.setSlot(object, name, kept, isFirst && !flow().guards());
}

/// An empty name is one that is not known.
void Tracer::assignMember(const Value& object, std::string_view name, const Value& value, Location at) {
  if (name == "length" && value.constant() && value.least() == 0.0)
    return noteEmptying(object, at);
  const auto record = [&](const Place& place) {
    Step& step = flow().add(Effect::Assign, at);
    step.place = &place;
    step.name = name;
    step.value = values_.withOrigins(value, values_.deepOrigins(value));
  };
  if (isSocket(object) && !name.empty())
    record(socketProperty(name));
  bool isField = false;
  for (const Atom& atom : object.atoms()) {
    Value changed = value;
    changed.unstable = true;
    if (isInstance(atom) && !name.empty()) {
      assignField(*atom.object, name, value, at);
      isField = true;
    } else if (atom.kind == Kind::Class) {
      memberOfClass(*atom.type, name, at);
      values_.setSlot(*statics_[atom.type], name, changed, false);
      record(values_.origins().shared(atom.type, name));
    } else if (atom.kind == Kind::Object && name.empty()) {
      // `this[key] = stored` may fill any field.
      if (atom.object == self_ && value.origins.has(Source::Stored))
        escape(object, at);

      values_.addElement(*atom.object, changed);
    } else if (atom.kind == Kind::Object) {
      values_.setSlot(*atom.object, name, changed, false);
    }
  }
  if (!isField)
    noteMutation(object, name, value, at);
}

void Tracer::noteEmptying(const Value& collection, Location at) {
  const auto& steps = flow().activation().steps;
  const size_t first = steps.size() - (collection.term && collection.term->step == steps.back() ? 1 : 0);
  noteMutation(collection, "", Values::nothing(), at);
  for (Step* step : std::span(steps).subspan(first))
    if (step->is(Effect::Assign) || step->is(Effect::Recall))
      step->traits.add(Trait::EveryRow);
}

void Tracer::noteMutation(const Value& holder, std::string_view property, const Value& value, Location at) {
  // A value that was looked up by other state names that too, so only the last few can be what it is.
  constexpr size_t mostHolders = 3;
  const auto record = [&](const Place* place) {
    Step& step = flow().add(Effect::Assign, at);
    step.traits.add(Trait::Mutates);
    step.place = place;
    step.name = property;
    step.value =
        values_.withOrigins(values_.join(value, capturedDuplicate(value)), values_.deepOrigins(value));
  };
  const Places places = holder.origins.places();
  // What `filter` or `slice` gives is a new list.
  const bool isCopy = property.empty() && holder.origins.has(Source::Cut) && !holder.term;
  // What was only computed from a shared variable is the event's own.
  for (const Place* place : places.last(std::min(places.size(), mostHolders)))
    if ((!place->isShared || (holder.has(Kind::Object) && places.size() == 1)) &&
        (!isCopy || place->isStored()))
      record(property.empty() ? place : &values_.origins().memberOf(*place, property));
  if (holder.origins.has(Source::Field))
    letGo(value, at);
  if (!holdsWithin(value, Kind::Timer))
    return;
  if (places.empty())
    record(nullptr);
  forEachAtomWithin(value, [&](const Atom& atom) {
    if (atom.kind == Kind::Timer)
      atom.step->traits.add(places.empty() && property.empty() && !holder.has(Kind::Object)
                                ? Trait::HandleEscapes
                                : Trait::HandleInCollection);
  });
}

Value* Tracer::variableNamedBy(const ir::Node& name) {
  Frame* frame = nullptr;
  return name.kind == ir::Kind::Name && name.variable ? slotOf(*name.variable, &frame) : nullptr;
}

void Tracer::markExtended(const ir::Node& target, Source mark) {
  Value* holder = variableNamedBy(target);
  if (target.kind == ir::Kind::Member && target[0].kind == ir::Kind::This) {
    if (const Atom* self = scope_.frame->self.find(Kind::Object); self && startingUp_)
      holder = self->object->slot(target.text);
  } else if (target.kind == ir::Kind::Member) {
    markExtended(target[0], mark);
  }
  if (holder)
    holder->origins.sources.add(mark);
}

} // namespace durable
