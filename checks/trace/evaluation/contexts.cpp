#include "checks/trace/evaluation/contexts.h"

#include "checks/trace/hash.h"
#include "checks/trace/term.h"

namespace durable::contexts {
namespace {

using Kind = Atom::Kind;

size_t exactHash(const Closure& closure) {
  return mix(closure.function, closure.scope, closure.self.count > 0 ? closure.self.first->bits : 0);
}

size_t exactHash(const Atom& atom) {
  if (atom.kind == Kind::Closure)
    return exactHash(*atom.closure);
  return mix(atom.kind, atom.flag, atom.bits, atom.text, atom.member);
}

size_t exactHash(const Value& value) {
  size_t hash = mix(value.open, value.unstable, value.origins.sources.bits(), value.origins.list);
  // These decide branches in ways that their atoms do not show.
  if (value.term && (value.term->isTest || value.origins.has(Source::Remote)))
    hash = mix(hash, value.term->hash);
  for (const Atom& atom : value.atoms())
    hash = mix(hash, exactHash(atom));
  return hash;
}

size_t shapeHash(const Value& value, int depth);

size_t shapeHash(const Closure& closure, int depth) {
  size_t hash = mix(closure.function);
  if (depth > 0 && closure.scope->function)
    for (const Value& captured : closure.scope->slots)
      hash += shapeHash(captured, 0);
  return hash;
}

/// Zero for plain data.
size_t shapeHash(const Atom& atom, int depth) {
  if ((atom.isData() && !atom.isSql()) || (atom.kind == Kind::Pending && !atom.step))
    return 0;
  if (atom.kind == Kind::Closure)
    return shapeHash(*atom.closure, depth);
  if (atom.kind != Kind::Object)
    return exactHash(atom);
  const Object& object = *atom.object;
  if (object.type && object.longLived)
    return exactHash(atom);
  size_t hash = object.type ? mix(object.type->definition) : 0;
  if (depth == 0)
    return hash;
  for (const Slot& slot : object.slots)
    if (const size_t inner = shapeHash(slot.value, depth - 1))
      hash += mix(slot.name, inner);
  return hash + shapeHash(object.elements, depth - 1);
}

size_t shapeHash(const Value& value, int depth) {
  size_t hash = 0;
  for (const Atom& atom : value.atoms())
    hash += shapeHash(atom, depth);
  return hash;
}

constexpr int shapeDepth = 2;

} // namespace

size_t exactKey(const Closure& closure, std::span<const Value> arguments) {
  size_t hash = exactHash(closure);
  // A collection in a variable around the function is an argument too.
  if (closure.scope->function)
    for (const Value& captured : closure.scope->slots)
      if (const Atom* atom = captured.count == 1 ? captured.find(Kind::Object) : nullptr;
          atom && atom->object->shape == Object::Shape::Collection)
        hash = mix(hash, atom->object->contents.list, atom->object->contents.sources.bits());
  for (const Value& argument : arguments)
    hash = mix(hash, exactHash(argument));
  return hash;
}

size_t shapeKey(const Closure& closure, std::span<const Value> arguments) {
  size_t hash = mix(shapeHash(closure, 1), shapeHash(closure.self, shapeDepth));
  for (size_t i = 0; i < arguments.size(); ++i)
    if (const size_t shape = shapeHash(arguments[i], shapeDepth))
      hash = mix(hash, i, shape);
  return hash;
}

bool affectsShape(const Atom& atom) {
  return shapeHash(atom, shapeDepth) != 0;
}

} // namespace durable::contexts
