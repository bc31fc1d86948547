#include "checks/trace/values.h"

#include "checks/platform/vocabulary.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace durable {

using Kind = Atom::Kind;

struct Values::Strings : llvm::DenseMap<llvm::StringRef, Value> {};

Values::Values(Arena& arena) : arena_(arena), origins_(arena), strings_(std::make_unique<Strings>()) {}

Values::~Values() = default;

void Values::close() {
  origins_.close();
  strings_.reset();
}

Value Values::of(const Atom& atom, Origins origins) {
  return {arena_.make<Atom>(atom), 1, false, false, origins};
}

Value Values::of(Kind kind, std::string_view text, std::string_view member) {
  return of(Atom{kind, false, text, member});
}

Value Values::of(Object& object) {
  return of(Atom{.kind = Kind::Object, .object = &object});
}

Value Values::of(Closure& closure) {
  return of(Atom{.kind = Kind::Closure, .closure = &closure});
}

Value Values::of(const ClassValue& type) {
  return of(Atom{.kind = Kind::Class, .type = &type});
}

Value Values::ofStep(Kind kind, Step* step, bool flag) {
  return of(Atom{.kind = kind, .flag = flag, .step = step});
}

Value Values::numeric(Kind kind, double number) {
  constexpr double httpAccepted = 202;
  const bool acknowledges = kind == Kind::Number && number == httpAccepted;
  return of(Atom{.kind = kind, .number = number},
            {acknowledges ? Sources{Source::AcknowledgingWord} : Sources()});
}

Value Values::nothing() {
  static const Atom atom{Kind::Nothing};
  return {&atom, 1};
}

Value Values::boolean(bool truth) {
  static const Atom yes{.kind = Kind::Boolean, .number = 1};
  static const Atom no{.kind = Kind::Boolean, .number = 0};
  return {truth ? &yes : &no, 1};
}

Value Values::string(std::string_view text) {
  Value& value = (*strings_)[text];
  if (value.isUnset()) {
    value = of(Kind::String, text);
    if (vocabulary::isBusyStatus(text))
      value.origins.sources.add(Source::BusyWord);
    if (vocabulary::isAcknowledgement(text))
      value.origins.sources.add(Source::AcknowledgingWord);
    if (vocabulary::isWakeEvent(text))
      value.origins.sources.add(Source::WakeWord);
  }
  return value;
}

Value Values::copyOfString(std::string_view text) {
  const auto known = strings_->find(text);
  return known != strings_->end() ? known->second : string(arena_.keep(text));
}

Value Values::test(const Value& left, std::string_view operation, const Value& right, bool negated) {
  const Comparison* comparison = arena_.make<Comparison>(left, operation, right);
  return of(Atom{.kind = Kind::Test, .flag = negated, .comparison = comparison},
            origins_.join(left.origins, right.origins).without(dataMarks));
}

Value Values::withAtoms(Value value, std::span<const Atom> atoms) {
  value.first = arena_.copy(atoms).data();
  value.count = static_cast<uint8_t>(atoms.size());
  return value;
}

Value Values::join(const Value& a, const Value& b) {
  constexpr size_t mostAtoms = 12;
  Value joined = a.count > 0 ? a : b;
  joined.open = a.open || b.open;
  joined.unstable = a.unstable || b.unstable;
  joined.origins = origins_.join(a.origins, b.origins);
  if (a.count == 0 || b.count == 0 || a.first == b.first)
    return joined;
  llvm::SmallVector<Atom, 2 * mostAtoms> atoms(a.atoms().begin(), a.atoms().end());
  for (const Atom& atom : b.atoms())
    if (std::ranges::find(atoms, atom) == atoms.end())
      atoms.push_back(atom);
  if (atoms.size() == a.count)
    return joined;
  if (atoms.size() > mostAtoms) {
    // A lost promise would look floating, so those are kept before code, and code before data.
    constexpr size_t mostPromises = 200;
    std::ranges::stable_sort(
        atoms, {}, [](const Atom& atom) { return std::pair(atom.kind != Kind::Pending, atom.isData()); });
    const size_t promises = std::ranges::count(atoms, Kind::Pending, &Atom::kind);
    atoms.resize(std::min(atoms.size(), std::min(promises, mostPromises) + mostAtoms));
    joined.open = true;
    if (std::ranges::equal(atoms, a.atoms()))
      return joined;
  }
  return withAtoms(joined, atoms);
}

Origins Values::deepOrigins(const Value& value) {
  Origins all = value.origins;
  for (const Atom& atom : value.atoms())
    if (atom.kind == Kind::Object && atom.object->shape != Object::Shape::Instance)
      all = origins_.join(all, atom.object->contents);
  return all;
}

Origins Values::deepOrigins(std::span<const Value> values) {
  Origins all;
  for (const Value& value : values)
    all = origins_.join(all, deepOrigins(value));
  return all;
}

Object& Values::newObject(Object::Shape shape, const ir::Module* module) {
  return *arena_.make<Object>(shape, module, std::pmr::vector<Slot>(arena_.resource()));
}

void Values::setSlot(Object& object, std::string_view name, const Value& value, bool replace) {
  constexpr size_t mostSlots = 400;
  object.contents = origins_.join(object.contents, deepOrigins(value));
  if (Value* slot = object.slot(name))
    *slot = replace ? value : join(*slot, value);
  else if (object.slots.size() < mostSlots)
    object.slots.push_back({name, value});
  else
    object.elements.open = true;
}

void Values::addElement(Object& object, const Value& value) {
  object.contents = origins_.join(object.contents, deepOrigins(value));
  object.elements = join(object.elements, value);
}

Value Values::elementOf(const Value& collection) {
  Value element{nullptr, 0, collection.open, true, collection.origins};
  for (const Atom& atom : collection.atoms()) {
    if (atom.kind != Kind::Object) {
      element.open |= atom.kind != Kind::Nothing && atom.kind != Kind::Pending;
      continue;
    }
    element = join(element, atom.object->elements);
    if (atom.object->shape == Object::Shape::Record)
      for (const Slot& slot : atom.object->slots)
        element = join(element, slot.value);
  }
  element.open |= element.count == 0 || collection.origins.has(Source::Field);
  return element;
}

Value Values::listOf(const Value& element, const ir::Module* module) {
  Object& list = newObject(Object::Shape::List, module);
  addElement(list, element);
  return of(list);
}

} // namespace durable
