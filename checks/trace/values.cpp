#include "checks/trace/values.h"

#include "checks/platform/vocabulary.h"
#include "checks/trace/hash.h"
#include "checks/trace/step.h"
#include "parsers/sql/tokens.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace durable {

using Kind = Atom::Kind;

/// A statement, or a list of them.
bool holdsSql(const Value& value) {
  const Value& text = value.count == 1 && value.has(Kind::Object) ? value.first->object->elements : value;
  return text.count > 0 && text.first->isSql();
}

bool isCode(const Atom& atom) {
  if (atom.kind != Kind::Object)
    return atom.kind == Kind::Pending || atom.kind == Kind::Closure || atom.isSql();
  return atom.object->shape == Object::Shape::Record &&
         std::ranges::any_of(atom.object->slots, [](const Slot& it) {
           return it.value.has(Kind::Closure) || holdsSql(it.value);
         });
}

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
  const bool acknowledges = kind == Kind::Number && number == vocabulary::httpAccepted;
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
    value = of(Atom{Kind::String, sql::looksLikeStatement(text), text});
    if (vocabulary::isAcknowledgement(text))
      value.origins.sources.add(Source::AcknowledgingWord);
    if (vocabulary::announcesStart(text))
      value.origins.sources.add(Source::StartWord);
    if (vocabulary::isWakeEvent(text))
      value.origins.sources.add(Source::WakeWord);
  }
  return value;
}

Value Values::copyOfString(std::string_view text) {
  const auto known = strings_->find(text);
  return known != strings_->end() ? known->second : string(arena_.keep(text));
}

Value Values::computed(Value value, Term term) {
  using Form = Term::Kind;
  const auto isTest = [](const Value& it) { return it.term && it.term->isTest; };
  const Value& given = term.kind == Form::Overwrite ? term.right : term.left;
  const bool passesOn = term.kind >= Form::Fallback;
  term.isTest = passesOn ? isTest(term.left) || isTest(term.right) ||
                               (term.guards && term.kind != Form::Variable && given.has(Kind::Boolean))
                         : term.kind >= Form::Comparison || term.kind == Form::Failure;
  const auto hashOf = [](const Value& it) {
    return mix(it.term ? it.term->hash : 0, it.origins.list, it.count > 0 ? it.first->bits : 0, it.string());
  };
  term.hash =
      static_cast<uint32_t>(mix(term.kind, term.text, hashOf(term.left), hashOf(term.right),
                                term.guards ? mix(term.guards->holds, hashOf(term.guards->condition)) : 0));
  value.term = arena_.make<Term>(term);
  return value;
}

Value Values::test(const Value& left, std::string_view operation, const Value& right, bool negated) {
  static const Atom undecided{Kind::Test};
  const Value outcome{&undecided, 1, false, false,
                      origins_.join(left.origins, right.origins).without(dataMarks)};
  const Value compared = computed(outcome, {Term::Kind::Comparison, operation, left, right});
  return negated ? negate(compared) : compared;
}

Value Values::failure(const Value& promise) {
  return computed(Value::unknown(Source::Failure), {.kind = Term::Kind::Failure, .left = promise});
}

Value Values::anyOf(const Value& a, const Value& b) {
  if (a.isUnset() || a.truth() == false || b.truth() == true)
    return b;
  return a.truth() == true || b.truth() == false
             ? a
             : computed(joinAtoms(a, b), {.kind = Term::Kind::Or, .left = a, .right = b});
}

Value Values::withAtoms(Value value, std::span<const Atom> atoms) {
  value.first = arena_.copy(atoms).data();
  value.count = static_cast<uint16_t>(atoms.size());
  return value;
}

Value Values::join(const Value& a, const Value& b) {
  Value joined = joinAtoms(a, b);
  // A promise stands for its result, so the mark that it is one is no alternative to that.
  const auto isOnlyMark = [](const Value& it) {
    return !it.term && !it.open &&
           std::ranges::all_of(it.atoms(), [](const Atom& atom) { return atom.kind == Kind::Pending; });
  };
  if (a.term == b.term || isOnlyMark(b))
    joined.term = a.term;
  else if (isOnlyMark(a))
    joined.term = b.term;
  else
    return computed(joined, {.kind = Term::Kind::Either, .left = a, .right = b});
  return joined;
}

Value Values::joinAtoms(const Value& a, const Value& b) {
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
    // Lost data only makes a value less known. A lost promise would look floating, and lost code not run.
    const auto others = std::stable_partition(atoms.begin(), atoms.end(), isCode);
    const size_t code = others - atoms.begin();
    std::stable_partition(others, atoms.end(), [](const Atom& atom) { return !atom.isData(); });
    const size_t kept = std::min(code, mostCallees) + mostAtoms;
    hasLostCode_ |= code > kept;
    joined.open |= atoms.size() > kept;
    atoms.resize(std::min(atoms.size(), kept));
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

void Values::handOut(std::span<const Value> values) {
  deepOrigins(values).noteUse();
  for (const Value& value : values)
    forEachAtomWithin(value, [](const Atom& atom) {
      if (atom.kind == Kind::Object)
        atom.object->isHandedOut = true;
    });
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
    object.elements = join(object.elements, join(value, Value::unknown()));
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
    element = joinAtoms(element, atom.object->elements);
    if (atom.object->shape == Object::Shape::Record)
      for (const Slot& slot : atom.object->slots)
        element = joinAtoms(element, slot.value);
  }
  element.term = nullptr;
  element.open |= element.count == 0 || collection.origins.has(Source::Field);
  return element;
}

Value Values::listOf(const Value& element, const ir::Module* module) {
  Object& list = newObject(Object::Shape::List, module);
  addElement(list, element);
  return of(list);
}

} // namespace durable
