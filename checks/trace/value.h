#pragma once

#include "checks/platform/frameworks.h"
#include "checks/trace/origins.h"
#include "parsers/script/ir.h"

#include <optional>

namespace durable {

class MemberIndex;
struct Activation;
struct Assembly;
struct ClassValue;
struct Closure;
struct Extent;
struct Guard;
struct Object;
struct Step;
struct Term;

/// One thing that a value may be.
struct Atom {
  enum class Kind : uint8_t {
    // Data.
    Nothing,      //
    Boolean,      // number
    Number,       // number
    Time,         // number: milliseconds from now, or NaN; flag: a `Date`
    EpochSeconds, //
    String,       // text, which may hold wildcards; flag: it begins as SQL does; assembly
    Test,         // a boolean that is not known; the value's term says what decides it
    ObjectId,     //
    Portion,      // number: the most elements of a piece cut from a list, or NaN
    Import,       // module, text: an export that has not been looked up yet
    Global,       // text, member
    Package,      // text, member: from outside the repository
    // Code, and things with identity.
    Object,   // object
    Closure,  // closure
    Class,    // type
    Module,   // module
    Pending,  // step, or null for the object's own storage; flag: its rejection is handled
    Timer,    // step
    Resolver, // step: the `resolve` (flag: `reject`) of that promise
    /// A callback or target that crossed RPC, kept alive by `dup()`.
    Duplicate, // text: that call, in the source
    // The platform. With a member, the method of that name.
    Context, // number: 1 behind a proxy's trap
    Storage, // the same; flag: its `kv`
    Sql,
    Env,
    Binding,   // text
    Stub,      // text: the binding
    Container, //
    Client,    // text: a network package; flag: partway through a chain of calls
    Query,     // a query builder on the object's storage; step: the statement being built
    Provided,  // type, member: a member of a framework
  };

  Kind kind;
  bool flag = false;
  std::string_view text;
  std::string_view member;
  union {
    double number = 0;
    uint64_t bits;
    Object* object;
    Closure* closure;
    const ClassValue* type;
    const ir::Module* module;
    Step* step;
    const Assembly* assembly;
  };

  bool isData() const { return kind < Kind::Object; }
  bool isPlatform() const { return kind >= Kind::Context; }
  bool isSql() const { return kind == Kind::String && flag; }
  bool isExactString() const { return kind == Kind::String && text.find(wildcard) == std::string_view::npos; }
  bool operator==(const Atom& other) const {
    return kind == other.kind && bits == other.bits && flag == other.flag && text == other.text &&
           member == other.member;
  }
};

/// What an expression may evaluate to. A promise stands for its result, plus `Pending` atoms.
struct Value {
  constexpr Value() = default;
  constexpr Value(const Atom* atoms, uint16_t atomCount, bool isOpen = false, bool isUnstable = false,
                  Origins from = {})
      : first(atoms), origins(from), count(atomCount), open(isOpen), unstable(isUnstable) {}

  const Atom* first = nullptr;
  /// How it was computed. Null if the atoms and the origins say all that is known.
  const Term* term = nullptr;
  /// The rest fit in its padding.
  [[no_unique_address]] Origins origins;
  uint16_t count = 0;
  /// It may also be something that is not known.
  bool open = false;
  /// It was read from somewhere that other code can change, so no branch is ruled out by it.
  bool unstable = false;

  static Value unknown(Origins origins = {}) { return {nullptr, 0, true, false, origins}; }
  static Value unknown(Source source) { return unknown(Sources{source}); }

  std::span<const Atom> atoms() const { return {first, count}; }
  /// No value at all, as opposed to an unknown one.
  bool isUnset() const { return count == 0 && !open; }
  const Atom* find(Atom::Kind kind) const {
    for (const Atom& atom : atoms())
      if (atom.kind == kind)
        return &atom;
    return nullptr;
  }
  bool has(Atom::Kind kind) const { return find(kind) != nullptr; }
  /// Whether it can only be `undefined` or `null`.
  bool isNothing() const;
  /// Its one possible atom, if it is a constant.
  const Atom* constant() const { return count == 1 && !open && !unstable ? first : nullptr; }
  /// Whether it is truthy, if that is certain.
  std::optional<bool> truth() const;
  /// The least and the greatest of its known numbers, or of its known delays for `Time`.
  std::optional<double> least(Atom::Kind kind = Atom::Kind::Number) const;
  std::optional<double> greatest(Atom::Kind kind = Atom::Kind::Number) const;
  /// Its first string, or nothing.
  std::string_view string() const;
  /// A property of a literal object, if it has one. For reading options.
  const Value* option(std::string_view name) const;
};

struct Slot {
  std::string_view name;
  Value value;
};

struct Object {
  enum class Shape : uint8_t { Record, List, Collection, Instance };

  Shape shape;
  const ir::Module* module;
  std::pmr::vector<Slot> slots;
  /// What a list or a collection holds, and what a record holds under names that are not known.
  Value elements;
  /// The origins of everything that was put into it.
  Origins contents;
  const ClassValue* type = nullptr;
  /// The length of an array literal.
  std::optional<uint32_t> length;
  /// The arguments that a rest parameter holds, in order.
  std::span<const Value> items;
  /// How long a list can be. Null if nothing is known.
  const Extent* extent = nullptr;
  /// A collection that gives pairs of a key and a value to a loop.
  bool isMap = false;
  /// What `filter` gave of a list from which nothing had been cut.
  bool filtersWhole = false;
  /// A `WeakMap` or `WeakSet`, which tells nothing to code that does not hold the key.
  bool isWeak = false;
  /// It was made during start-up, so every event sees the same one.
  bool longLived = false;
  /// Code out of view may hold it.
  bool escaped = false;
  /// A function in view returned it.
  bool isReturned = false;
  /// The platform or a library was given it, and may call its methods.
  bool isHandedOut = false;

  bool isEmpty() const { return shape != Shape::Instance && slots.empty() && elements.isUnset(); }
  Value* slot(std::string_view name);
};

/// The variables of one call, or of a module.
struct Frame {
  const ir::Module* module;
  const ir::Function* function;
  Frame* outer;
  std::span<Value> slots;
  Value self;
  /// The class whose method this is, for `super`.
  const ClassValue* home = nullptr;
};

struct Closure {
  const ir::Function* function;
  Frame* scope;
  Value self;
  const ClassValue* home = nullptr;
  bool invoked = false;
  /// The object literal that it is a method of.
  const Object* holder = nullptr;
};

struct ClassValue {
  /// Null for a framework's class, and for one out of view.
  const ir::Class* definition = nullptr;
  Frame* scope = nullptr;
  const ClassValue* base = nullptr;
  const Framework* framework = nullptr;
  Version version = Version::latest();
  /// Some of its ancestry is out of view, so it may have members that are not listed.
  bool opaque = false;
  /// It descends from `WorkerEntrypoint`, `RpcTarget` or the like.
  std::string_view otherPlatformBase;
  /// That of `definition`.
  const MemberIndex* index = nullptr;
  /// It has no members, and stands for the handlers of a plain Worker in its script.
  bool isWorker = false;

  struct Found {
    const ir::Member* member = nullptr;
    const ClassValue* home = nullptr;
  };
  /// The nearest member of that name, leaving setters out unless one is asked for.
  Found find(std::string_view name, bool isStatic = false, bool setter = false) const;
  Location location() const { return scope->module->at(definition->nameSpan); }
};

/// Its own, and those of the data inside it.
Sources sourcesOf(const Value& value);
/// Whether it, or the data inside it, was computed from what that place held.
bool isMadeFrom(const Value& value, const Place& place);

/// Calls `visit` on every atom of the value and of the data inside it.
template <typename Visit>
void forEachAtomWithin(const Value& value, const Visit& visit, int depth = 3) {
  for (const Atom& atom : value.atoms()) {
    visit(atom);
    if (atom.kind != Atom::Kind::Object || atom.object->shape == Object::Shape::Instance || depth == 0)
      continue;
    for (const Slot& slot : atom.object->slots)
      forEachAtomWithin(slot.value, visit, depth - 1);
    forEachAtomWithin(atom.object->elements, visit, depth - 1);
  }
}

inline bool holdsWithin(const Value& value, Atom::Kind kind) {
  bool found = false;
  forEachAtomWithin(value, [&](const Atom& atom) { found |= atom.kind == kind; });
  return found;
}

} // namespace durable
