#include "checks/platform/vocabulary.h"
#include "checks/trace/builtins/builtins.h"
#include "parsers/text.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallVector.h>

namespace durable {
namespace {

using Kind = Atom::Kind;
using Node = ir::Kind;

double numberOf(const Atom& atom) {
  return atom.kind == Kind::Number ? atom.number : 0;
}

/// Whether evaluating it can do nothing, so that it needs no branch of its own.
bool isPlain(const ir::Node& node) {
  if (node.kind == Node::Member || node.kind == Node::Unary)
    return isPlain(node[0]);
  if (node.kind == Node::Binary || node.kind == Node::Logical)
    return isPlain(node[1]) && isPlain(node[0]);
  return node.operands.empty();
}

/// The side of a `?:` that gives the atom. Null if the value is no such choice.
const Term* choiceOf(const Atom& atom, const Value& value) {
  if (value.term && value.term->kind == Term::Kind::Either)
    for (const Value* side : {&value.term->left, &value.term->right})
      if (side->term && side->term->kind == Term::Kind::When && side->constant() && *side->first == atom)
        return side->term;
  return nullptr;
}

} // namespace

Value Tracer::evaluate(const ir::Node& node) {
  ++evaluated_;
  ++depth_;
  const auto leave = llvm::make_scope_exit([&] { --depth_; });
  if (!withinLimits())
    return Value::unknown();
  switch (node.kind) {
  case Node::Nothing: return Values::nothing();
  case Node::Boolean: return Values::boolean(node.number != 0);
  case Node::Number: return values_.numeric(Kind::Number, node.number);
  case Node::String: return values_.string(node.text);
  case Node::Template: {
    llvm::SmallVector<Value, 8> pieces;
    for (const ir::Node* piece : node.operands)
      pieces.push_back(evaluate(*piece));
    return pieces.size() == 1 ? pieces[0] : values_.concatenate(pieces);
  }
  case Node::Name: return lookUp(node);
  case Node::This: return scope_.frame->self;
  case Node::Member:
    return node[0].kind == Node::Super
               ? superMember(node.text, here(node))
               : flow().latest(node, member(evaluate(node[0]), node.text, here(node)));
  case Node::Index: {
    const Value object = evaluate(node[0]);
    return flow().latest(node, indexed(object, evaluate(node[1]), here(node)));
  }
  case Node::Call:
  case Node::New: return call(node);
  case Node::TaggedTemplate: return taggedTemplate(node);
  case Node::Import: {
    // A template with nothing put in is a plain string.
    const ir::Node& name =
        node[0].kind == Node::Template && node[0].operands.size() == 1 ? node[0][0] : node[0];
    return name.kind == Node::String
               ? values_.join(imported(module(), name.text, "*"), values_.ofStep(Kind::Pending, nullptr))
               : Value::unknown(Source::Unresolved);
  }
  case Node::Await: return await(evaluate(node[0]), here(node));
  case Node::Unary: return unary(node);
  case Node::Binary: {
    const Value left = evaluate(node[0]);
    return values_.binary(node.text, left, evaluate(node[1]));
  }
  case Node::Logical: return logical(node, false);
  case Node::Conditional: return conditional(node);
  case Node::Assign: return assignment(node);
  case Node::Sequence: {
    Value last;
    for (const ir::Node* operand : node.operands)
      last = evaluate(*operand);
    return last;
  }
  case Node::Array: return arrayLiteral(node);
  case Node::Object: return objectLiteral(node);
  case Node::Spread: return values_.elementOf(evaluate(node[0]));
  case Node::Function: return closureOf(*node.function, *scope_.frame);
  case Node::Class: return defineClass(*node.definition);
  case Node::Error:
    flow().add(Effect::Escape, here(node)).traits.add(Trait::Unclear);
    return Value::unknown(Source::Unresolved);
  default: {
    Value result = Value::unknown();
    for (const ir::Node* operand : node.operands) {
      const Value value = evaluate(*operand);
      result = values_.withOrigins(result, value.origins);
      if (here(node).text().starts_with("yield"))
        models::noteYield(*this, value);
    }
    return result;
  }
  }
}

Value Tracer::condition(const ir::Node& node) {
  return values_.asCondition(node.kind == Node::Logical && node.text != "??" ? logical(node, true)
                                                                             : evaluate(node));
}

/// `value ?? fallback`.
Value Tracer::orDefault(const Value& value, const Value& fallback) {
  const Value either = values_.join(values_.without(value, Kind::Nothing), fallback);
  return either.term
             ? values_.computed(either, {.kind = Term::Kind::Fallback, .left = value, .right = fallback})
             : either;
}

Value Tracer::logical(const ir::Node& node, bool asCondition) {
  const bool isAnd = node.text == "&&";
  const auto side = [&](const ir::Node& operand) {
    return asCondition || isAnd ? condition(operand) : evaluate(operand);
  };
  const Value left = side(node[0]);
  const bool isListOfSockets =
      left.origins.sources == Sources{Source::Sockets, Source::Socket} && node[0].kind == Node::Call;
  if (node.text == "??" && (isListOfSockets || (!left.open && !left.unstable && !left.has(Kind::Nothing))))
    return left;
  const Value goesOn = isAnd               ? left
                       : node.text == "??" ? values_.binary("==", left, Values::nothing())
                                           : values_.negate(left);
  if (goesOn.truth() == false)
    return left;
  Value right;
  const auto evaluateRight = [&] { right = asCondition ? condition(node[1]) : evaluate(node[1]); };
  if (isPlain(node[1]))
    evaluateRight();
  else
    flow().guarded(goesOn, here(node[0]), std::ref(evaluateRight));
  const bool areBooleans =
      asCondition || (left.count == 1 && left.has(Kind::Test) && right.has(Kind::Boolean));
  if (goesOn.truth() == true || (areBooleans && right.truth() == !isAnd))
    return values_.withOrigins(right, left.origins.without(dataMarks));
  const Term::Kind kind = isAnd ? Term::Kind::And : node.text == "||" ? Term::Kind::Or : Term::Kind::Fallback;
  return values_.computed(isAnd ? values_.join(left, right) : orDefault(left, right),
                          {.kind = kind, .left = left, .right = right});
}

Value Tracer::conditional(const ir::Node& node) {
  const Value test = condition(node[0]);
  std::array<Value, 2> sides;
  const auto side = [&](size_t i) { sides[i] = givenHere(evaluate(node[i + 1])); };
  flow().fork(
      test, here(node[0]), [&] { side(0); }, [&] { side(1); });
  return values_.withOrigins(values_.join(sides[0], sides[1]), test.origins.without(dataMarks));
}

Value Tracer::unary(const ir::Node& node) {
  if (node.text == "!")
    return values_.negate(condition(node[0]));
  if (node.text == "void") {
    consume(evaluate(node[0]), Timing::Floating, here(node));
    return Values::nothing();
  }
  if (node.text == "delete" && (node[0].kind == Node::Member || node[0].kind == Node::Index)) {
    assignMember(evaluate(node[0][0]), node[0].text, Values::nothing(), here(node));
    return Value::unknown();
  }
  const Value operand = evaluate(node[0]);
  if (node.text == "typeof" && models::isPlatformMethod(operand))
    return values_.of(Kind::String, "function");
  if (node.text == "-")
    return values_.binary("*", operand, values_.numeric(Kind::Number, -1));
  return node.text == "+" ? operand : Value::unknown(operand.origins.without(dataMarks));
}

Value Tracer::assignment(const ir::Node& node) {
  const Location at = here(node);
  if (node.text.empty()) {
    const Value value = evaluate(node[1]);
    bind(node[0], value, false, at);
    return value;
  }
  const Value old = evaluate(node[0]);
  if (isOneOf(node.text, {"??", "||", "&&"})) {
    Value value;
    Value subject = old;
    subject.unstable = true;
    flow().guarded(node.text == "&&" ? values_.asCondition(subject) : values_.negate(subject), here(node[0]),
                   [&] {
                     value = evaluate(node[1]);
                     bind(node[0], value, false, at);
                   });
    return orDefault(old, value);
  }
  Value value = values_.binary(node.text, old, evaluate(node[1]));
  // It may be repeated any number of times, so the first result is only one of many.
  value.open = true;
  Value kept = value.has(Kind::String) ? value : Value::unknown(value.origins);
  kept.term = value.term;
  if (node[0].kind == Node::Member && value.origins.has(Source::Incremented) && value.least())
    kept = values_.join(kept, values_.numeric(Kind::Number, *value.least()));
  bind(node[0], kept, false, at);
  return value;
}

Value Tracer::arrayLiteral(const ir::Node& node) {
  Object& list = newObject(Object::Shape::List);
  list.length = node.operands.size();
  llvm::SmallVector<Value, 8> items;
  for (const ir::Node* operand : node.operands) {
    const Value element = items.emplace_back(evaluate(*operand));
    values_.addElement(list, element);
    if (operand->kind != Node::Spread)
      continue;
    list.length.reset();
    if (node.operands.size() > 1)
      list.contents.sources.add(Source::Extended);
  }
  if (list.length)
    list.extent = exactExtent(arena_, items);
  return values_.of(list);
}

void Tracer::spreadInto(Value& target, const Value& source) {
  Object& record = *target.first->object;
  for (const Atom& atom : source.atoms())
    if (atom.kind == Kind::Object)
      atom.object->isHandedOut = true;
  const bool isCertain = source.count == 1 && !source.open;
  for (const Atom& atom : source.atoms()) {
    if (atom.kind != Kind::Object)
      continue;
    const Term* choice = isCertain ? nullptr : choiceOf(atom, source);
    for (const Slot& slot : atom.object->slots) {
      const Value member = memberOfRecord(*atom.object, slot.name, {});
      values_.setSlot(record, slot.name,
                      choice ? values_.computed(member, {.kind = Term::Kind::When,
                                                         .left = member,
                                                         .step = choice->step,
                                                         .guards = choice->guards})
                             : member,
                      isCertain);
    }
  }
  const bool isPartlyUnknown =
      source.open || std::ranges::any_of(source.atoms(), [](const Atom& atom) {
        return atom.kind == Kind::Object ? !atom.object->elements.isUnset() : !atom.isData();
      });
  if (!isPartlyUnknown)
    return;
  for (Slot& slot : record.slots)
    slot.value = values_.join(slot.value, Value::unknown());
  Value rest = Value::unknown(source.origins);
  for (const Atom& atom : source.atoms()) {
    if (atom.kind == Kind::Object)
      rest = values_.join(rest, atom.object->elements);
    if (atom.kind == Kind::Env)
      target = values_.join(target, source);
  }
  values_.addElement(record, rest);
}

Value Tracer::objectLiteral(const ir::Node& node) {
  Object& record = newObject(Object::Shape::Record);
  record.slots.reserve(node.operands.size());
  Value result = values_.of(record);
  for (const ir::Node* property : node.operands) {
    const size_t firstStep = flow().activation().steps.size();
    Value value = evaluate((*property)[0]);
    if (property->kind == Node::Spread) {
      for (Step* step : std::span(flow().activation().steps).subspan(firstStep))
        if (!value.term || value.term->kind != Term::Kind::Member)
          step->traits.add(Trait::Spread);
      spreadInto(result, value);
      continue;
    }
    std::string_view name = property->text;
    if (const ir::Node* computed = property->optional(1)) {
      const Value key = evaluate(*computed);
      name = key.count == 1 ? key.string() : "";
      record.contents = values_.origins().join(record.contents, key.origins);
    }
    if ((*property)[0].kind == Node::Function && !(*property)[0].function->isArrow)
      value.first->closure->self = result;
    if ((*property)[0].kind == Node::Function && !name.empty())
      value.first->closure->holder = &record;
    // 202 acknowledges only as an HTTP status.
    if (value.has(Kind::Number))
      value.origins = name.starts_with("status") &&
                              std::ranges::count(value.atoms(), vocabulary::httpAccepted, numberOf) > 0
                          ? value.origins.with(Source::AcknowledgingWord)
                          : value.origins.without({Source::AcknowledgingWord});
    if (value.truth() != false && vocabulary::isAcknowledgement(name))
      value.origins.sources.add(Source::AcknowledgingWord);
    if (value.truth() == true && vocabulary::announcesStart(name))
      value.origins.sources.add(Source::StartWord);
    if (name.empty())
      values_.addElement(record, value);
    else
      values_.setSlot(record, name, value, true);
  }
  return result;
}

Value Tracer::closureOf(const ir::Function& function, Frame& frame) {
  Closure& closure =
      *arena_.make<Closure>(&function, &frame, function.isArrow ? frame.self : Value::unknown(), frame.home);
  if (frame.function && !isAtModuleLevel())
    made_.push_back({&closure, &flow().activation(), flow().guards()});
  return values_.of(closure);
}

void Tracer::bind(const ir::Node& pattern, const Value& value, bool declares, Location at) {
  switch (pattern.kind) {
  case Node::Name: write(pattern, value, declares); break;
  case Node::Member: {
    const Value object = evaluate(pattern[0]);
    assignMember(object, pattern.text, value, at);
    if (pattern.text == "length")
      markExtended(pattern[0], Source::Cut);
    if (object.origins.places().empty())
      noteWriteToShared(pattern, value, at);
    break;
  }
  case Node::Index: {
    const Value object = evaluate(pattern[0]);
    const Value key = evaluate(pattern[1]);
    const size_t firstStep = flow().activation().steps.size();
    assignMember(object, key.constant() && key.first->isExactString() ? key.string() : "",
                 values_.keyedBy(value, key), at);
    for (Step* step : std::span(flow().activation().steps).subspan(firstStep))
      if (step->has(Trait::Mutates))
        step->arguments = arena_.copy(std::array{key, value});
    models::noteKey(*this, key, at);
    break;
  }
  case Node::Default: {
    const bool mayBeAbsent = value.open || value.has(Kind::Nothing);
    bind(pattern[0], mayBeAbsent ? orDefault(value, evaluate(pattern[1])) : value, declares, at);
    break;
  }
  case Node::ObjectPattern:
    for (const ir::Node* part : pattern.operands) {
      const bool isRest = part->kind == Node::Spread;
      bind((*part)[0],
           isRest              ? value
           : part->optional(1) ? values_.elementOf(value)
                               : member(value, part->text, here(*part)),
           declares, at);
    }
    break;
  case Node::ArrayPattern: {
    // Positions are not tracked, so each name may be any element.
    Value element = values_.elementOf(value);
    element.open = true;
    const Value rest = value.origins.has(Source::Remembered)
                           ? values_.restOf(values_.withOrigins(value, {{Source::Cut}}))
                           : value;
    for (const ir::Node* part : pattern.operands)
      bind(part->kind == Node::Spread ? (*part)[0] : *part, part->kind == Node::Spread ? rest : element,
           declares, at);
    break;
  }
  default: break;
  }
  flow().noteAssignment(pattern, value);
}

} // namespace durable
