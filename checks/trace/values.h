#pragma once

#include "checks/trace/term.h"

namespace durable {

/// The most functions, or objects with methods, that one value can be.
constexpr size_t mostCallees = 1000;

/// Makes and combines the values of one class's trace.
class Values {
public:
  explicit Values(Arena& arena);
  ~Values();

  OriginTable& origins() { return origins_; }
  /// Whether a join has dropped code since this was last asked.
  bool takeLostCode() { return std::exchange(hasLostCode_, false); }
  /// What was made stays, but nothing more can be.
  void close();

  Value of(const Atom& atom, Origins origins = {});
  Value of(Atom::Kind kind, std::string_view text = {}, std::string_view member = {});
  Value of(Object& object);
  Value of(Closure& closure);
  Value of(const ClassValue& type);
  Value ofStep(Atom::Kind kind, Step* step, bool flag = false);
  Value numeric(Atom::Kind kind, double number);
  static Value nothing();
  static Value boolean(bool truth);
  /// The text must outlive the trace.
  Value string(std::string_view text);
  /// The same for a text that need not.
  Value copyOfString(std::string_view text);
  Value test(const Value& left, std::string_view operation, const Value& right, bool negated);
  /// The value, as computed by the term.
  Value computed(Value value, Term term);
  Value resultOf(const Step& step, const Value& value) {
    return computed(value, {.kind = Term::Kind::Result, .step = &step});
  }
  /// The list, as what is left of a longer one without its first elements.
  Value restOf(const Value& list) {
    return list.origins.has(Source::Remembered) ? computed(list, {Term::Kind::Arithmetic, "rest", list})
                                                : list;
  }
  /// The condition that something threw.
  Value failure(const Value& promise = {});
  /// The condition that one of two holds.
  Value anyOf(const Value& a, const Value& b);

  Value join(const Value& a, const Value& b);
  Value withOrigins(Value value, Origins more) {
    value.origins = origins_.join(value.origins, more);
    return value;
  }
  template <typename Keep>
  Value filter(Value value, Keep keep) {
    if (std::ranges::all_of(value.atoms(), keep))
      return value;
    const std::span<Atom> kept = arena_.array<Atom>(std::ranges::count_if(value.atoms(), keep));
    std::ranges::copy_if(value.atoms(), kept.begin(), keep);
    value.first = kept.data();
    value.count = static_cast<uint16_t>(kept.size());
    return value;
  }
  Value without(const Value& value, Atom::Kind kind) {
    return filter(value, [kind](const Atom& atom) { return atom.kind != kind; });
  }
  Value withAtoms(Value value, std::span<const Atom> atoms);

  /// The origins of the value and of the data inside it.
  Origins deepOrigins(const Value& value);
  Origins deepOrigins(std::span<const Value> values);
  /// What is left of a value that has passed through code that is not modelled.
  Value derivedFrom(std::span<const Value> values) { return Value::unknown(deepOrigins(values)); }
  /// An entry that is plain data comes from a caller also if only its key does.
  Value keyedBy(const Value& entry, const Value& key) {
    return entry.open && !(entry.unstable && entry.has(Atom::Kind::String))
               ? entry
               : withOrigins(entry, key.origins.sources & Sources{Source::Input, Source::Stream});
  }
  /// Notes that the platform or a library is given the values.
  void handOut(std::span<const Value> values);

  Object& newObject(Object::Shape shape, const ir::Module* module);
  void setSlot(Object& object, std::string_view name, const Value& value, bool replace);
  void addElement(Object& object, const Value& value);
  /// What iterating over the value, or indexing it, gives.
  Value elementOf(const Value& collection);
  Value listOf(const Value& element, const ir::Module* module);

  // operators.cpp
  Value binary(std::string_view operation, const Value& left, const Value& right);
  Value negate(const Value& value);
  /// The value as a condition: a constant, or the tests that it is made of.
  Value asCondition(const Value& value);
  /// The pieces as one string, with wildcards for what is not known.
  Value concatenate(std::span<const Value> pieces);

  // query.cpp
  /// The same for SQL: each text that it may be, with the lists of placeholders in it.
  std::optional<Value> concatenateSql(std::span<const Value> pieces);

private:
  Value joinAtoms(const Value& a, const Value& b);
  Value compare(std::string_view operation, const Value& left, const Value& right);
  Value arithmetic(std::string_view operation, const Value& left, const Value& right);

  Arena& arena_;
  OriginTable origins_;
  bool hasLostCode_ = false;
  struct Strings;
  std::unique_ptr<Strings> strings_;
};

} // namespace durable
