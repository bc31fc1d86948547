#include "checks/trace/evaluation/contexts.h"

#include "checks/trace/term.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/StringRef.h>

namespace durable::contexts {
namespace {

using Kind = Atom::Kind;

size_t exactHash(const Closure& closure) {
  return llvm::hash_combine(closure.function, closure.scope,
                            closure.self.count > 0 ? closure.self.first->bits : 0);
}

size_t exactHash(const Atom& atom) {
  if (atom.kind == Kind::Closure)
    return exactHash(*atom.closure);
  return llvm::hash_combine(atom.kind, atom.flag, atom.bits, llvm::StringRef(atom.text),
                            llvm::StringRef(atom.member));
}

size_t exactHash(const Value& value) {
  size_t hash =
      llvm::hash_combine(value.open, value.unstable, value.origins.sources.bits(), value.origins.list);
  // These decide branches in ways that their atoms do not show.
  if (value.term && (value.term->isTest || value.origins.has(Source::Remote)))
    hash = llvm::hash_combine(hash, value.term->hash);
  for (const Atom& atom : value.atoms())
    hash = llvm::hash_combine(hash, exactHash(atom));
  return hash;
}

size_t shapeHash(const Value& value, int depth);

size_t shapeHash(const Closure& closure, int depth) {
  size_t hash = llvm::hash_value(closure.function);
  if (depth > 0 && closure.scope->function)
    for (const Value& captured : closure.scope->slots)
      hash += shapeHash(captured, 0);
  return hash;
}

/// Zero for plain data.
size_t shapeHash(const Atom& atom, int depth) {
  if (atom.isData() || (atom.kind == Kind::Pending && !atom.step))
    return 0;
  if (atom.kind == Kind::Closure)
    return shapeHash(*atom.closure, depth);
  if (atom.kind != Kind::Object)
    return exactHash(atom);
  const Object& object = *atom.object;
  if (object.type && object.longLived)
    return exactHash(atom);
  size_t hash = object.type ? static_cast<size_t>(llvm::hash_value(object.type->definition)) : 0;
  if (depth == 0)
    return hash;
  for (const Slot& slot : object.slots)
    if (const size_t inner = shapeHash(slot.value, depth - 1))
      hash += llvm::hash_combine(llvm::StringRef(slot.name), inner);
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
        hash = llvm::hash_combine(hash, atom->object->contents.list, atom->object->contents.sources.bits());
  for (const Value& argument : arguments)
    hash = llvm::hash_combine(hash, exactHash(argument));
  return hash;
}

size_t shapeKey(const Closure& closure, std::span<const Value> arguments) {
  size_t hash = llvm::hash_combine(shapeHash(closure, 1), shapeHash(closure.self, shapeDepth));
  for (size_t i = 0; i < arguments.size(); ++i)
    if (const size_t shape = shapeHash(arguments[i], shapeDepth))
      hash = llvm::hash_combine(hash, i, shape);
  return hash;
}

bool affectsShape(const Atom& atom) {
  return shapeHash(atom, shapeDepth) != 0;
}

} // namespace durable::contexts
