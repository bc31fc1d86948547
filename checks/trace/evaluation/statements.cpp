#include "checks/trace/builtins/builtins.h"
#include "checks/trace/tracer.h"

#include <llvm/ADT/STLExtras.h>

namespace durable {
namespace {

using Kind = Atom::Kind;
using Node = ir::Kind;

/// The `n` of a test such as `i < n`, where `i` counts from a known start.
std::optional<double> boundIn(const Value& condition) {
  std::optional<double> bound;
  anyTestIn(condition, true, [&](const Comparison& test, bool) {
    const auto& [left, operation, right] = test;
    const std::optional<double> low = left.least();
    const std::optional<double> high = right.greatest();
    // `stored ?? 0` says nothing of how many there are.
    if (test.comparesSize() && low && high && (left.unstable || right.unstable) &&
        !(right.origins.has(Source::Stored) && *high <= *low))
      bound = std::min(bound.value_or(*high + 1), *high - *low + (operation == "<=" && *low > 0 ? 1 : 0));
    return false;
  });
  return bound;
}

} // namespace

void Tracer::execute(const ir::Node* statement) {
  if (!statement || !flow().isReachable() || !withinLimits())
    return;
  const ir::Node& node = *statement;
  ++depth_;
  switch (node.kind) {
  case Node::Block:
    for (const ir::Node* inner : node.operands)
      execute(inner);
    break;
  case Node::Declare:
    // A function declaration is made when it is first named.
    if (node.text != "function") {
      const Value value = node.optional(1) ? evaluate(node[1]) : Values::nothing();
      const Atom* timer = value.find(Kind::Timer);
      const bool isUnused = node[0].kind == Node::Name && node[0].variable->reads == 0;
      if (isUnused && timer && timer->step->at == here(node[1]))
        timer->step->traits.add(Trait::HandleDropped);
      if (isUnused && node.optional(1))
        letGo(value, here(node[1]));
      if (node.text == "using")
        flow().add(Effect::Dispose, here(node)).value = value;
      bind(node[0], value, true, here(node));
    }
    break;
  case Node::Discard: discard(node[0]); break;
  case Node::Return: returnValue(node.optional(0) ? evaluate(node[0]) : Values::nothing(), here(node)); break;
  case Node::Throw:
    evaluate(node[0]);
    flow().add(Effect::Throw, here(node));
    flow().jump(Flow::Jump::Throw);
    break;
  case Node::If:
    flow().fork(
        condition(node[0]), here(node[0]), [&] { execute(node.optional(1)); },
        node.optional(2) ? Flow::Body([&] { execute(node.optional(2)); }) : nullptr);
    break;
  case Node::While: whileLoop(node); break;
  case Node::ForEach: forEachLoop(node); break;
  case Node::Switch: switchStatement(node); break;
  case Node::Try: tryStatement(node); break;
  case Node::Labeled: {
    const ir::Node* body = node.optional(0);
    const ir::Node* last =
        body && body->kind == Node::Block && !body->operands.empty() ? body->operands.back() : body;
    const bool isLoop =
        last && last->span == body->span && (last->kind == Node::While || last->kind == Node::ForEach);
    flow().labeled(node.text, isLoop, [&] { execute(body); });
    break;
  }
  case Node::Break: flow().jump(Flow::Jump::Break, node.text); break;
  case Node::Continue: flow().jump(Flow::Jump::Continue, node.text); break;
  default: evaluate(node);
  }
  --depth_;
}

void Tracer::discard(const ir::Node& expression) {
  const bool isAwaited = expression.kind == Node::Await;
  const Value value = evaluate(isAwaited ? expression[0] : expression);
  for (const Atom& atom : value.atoms()) {
    if (Step* step = promisedStep(atom); step && expression.kind != Node::Assign)
      step->traits.add(Trait::ResultUnused);
    if (atom.kind == Kind::Timer && atom.step->at == here(expression))
      atom.step->traits.add(Trait::HandleDropped);
    // A helper's `return () => clearInterval(id)`, thrown away, is left for nobody to call.
    if (const Activation* helper = flow().activation().steps.back()->callee;
        atom.kind == Kind::Closure && helper && helper->effects.has(Effect::Interval) &&
        expression.kind == Node::Call && atom.closure->scope->function == helper->function &&
        atom.closure->function->name.empty())
      atom.closure->invoked = true;
  }
  for (Step* last : llvm::reverse(flow().activation().steps))
    if (last->at != here(expression) || !(last->is(Effect::Branch) || last->is(Effect::Throw))) {
      if (last->at == here(expression))
        last->traits.add(Trait::ResultUnused);
      break;
    }
  if (isAwaited)
    await(value, here(expression));
  else
    letGo(value, here(expression));
}

void Tracer::returnValue(Value value, Location at) {
  Activation& activation = flow().activation();
  activation.mayReject |= value.count == 0 && value.origins.has(Source::Unresolved);
  consume(value, Timing::Returned, at);
  const bool hasPromise = std::ranges::any_of(value.atoms(), promisedStep);
  if (activation.result.isUnset()) {
    activation.checks = flow().guards();
    for (const Guard* guard = flow().guards(); guard; guard = guard->outer)
      activation.checks = guard->form == Guard::Form::Enclosing ? guard->outer : activation.checks;
  }
  Step& step = flow().add(Effect::Return, at);
  if (hasPromise)
    step.arguments = arena_.copy(std::array{value});
  // The object's own storage settles without rejecting, which its caller should still know.
  value = values_.filter(value, [](const Atom& atom) { return atom.kind != Kind::Pending || !atom.step; });
  value.open |= value.count == 0;
  step.value = value;
  for (const Atom& atom : value.atoms())
    if (atom.kind == Kind::Object)
      atom.object->isReturned = true;
  // The steps of a function that only computes are not kept, and its guards say all.
  const bool isKept = !(activation.effects - flowEffects).empty() || activation.effects.has(Effect::Await);
  if (isKept || flow().guards())
    value = values_.computed(value, {.kind = Term::Kind::When,
                                     .left = value,
                                     .step = isKept ? &step : nullptr,
                                     .guards = flow().guards()});
  activation.result = values_.withOrigins(values_.join(activation.result, value), flow().controlOrigins());
  flow().jump(Flow::Jump::Return);
}

void Tracer::whileLoop(const ir::Node& node) {
  const ir::Node* test = node.optional(0);
  const Span heading{node.span.begin, test && node.text != "do" ? test->span.end : node.span.begin + 2};
  Loop& loop = *arena_.make<Loop>(Loop::Form::While, module().at(heading));
  if (const ir::Node* body = node.optional(1))
    loop.roundBegins = body->span.begin;
  if (test && test->kind == Node::Binary && (*test)[1].kind == Node::Member && (*test)[1].text == "length")
    loop.form = Loop::Form::Each;
  flow().repeat(
      loop, node.text == "do",
      [&] {
        loop.subject = test ? condition(*test) : Values::boolean(true);
        loop.bound = boundIn(loop.subject);
        return loop.subject;
      },
      [&] { execute(node.optional(1)); },
      [&] {
        if (node.optional(2))
          evaluate(node[2]);
      });
}

void Tracer::forEachLoop(const ir::Node& node) {
  const Location heading = module().at({node.span.begin, node[1].span.end});
  const bool isStream = node.text == "await";
  const Value collection = isStream ? await(evaluate(node[1]), heading) : evaluate(node[1]);
  Loop& loop =
      *arena_.make<Loop>(isStream ? Loop::Form::Stream : Loop::Form::Each, heading, nullptr, collection);
  if (const Atom* list = collection.constant(); list && list->kind == Kind::Object && list->object->length)
    loop.bound = *list->object->length;
  flow().repeat(
      loop, false,
      [&] {
        return values_.asCondition(values_.derivedFrom({&collection, 1}));
      },
      [&] {
        if (isStream && collection.origins.has(Source::Remote))
          flow().add(Effect::Remote, heading).name = "read";
        Value element = values_.elementOf(collection);
        if (const Atom* map = collection.find(Atom::Kind::Object); map && map->object->isMap)
          element = values_.withOrigins(values_.listOf(element, &module()), element.origins);
        bind(node[0], node.text == "in" ? Value::unknown(collection.origins) : element, true, heading);
        execute(node.optional(2));
      },
      nullptr);
}

void Tracer::switchStatement(const ir::Node& node) {
  const Value subject = evaluate(node[0]);
  const auto cases = node.operands.subspan(1);
  flow().select(
      here(node[0]), cases.size(),
      [&](size_t i) {
        return cases[i]->optional(0) ? values_.binary("===", subject, evaluate((*cases[i])[0])) : Value();
      },
      [&](size_t i) { execute(cases[i]->optional(1)); });
}

void Tracer::tryStatement(const ir::Node& node) {
  const Location at = here(node.optional(2) ? node[2] : node);
  const Flow::Body handler = [&] {
    if (node.optional(1))
      bind(node[1], Value::unknown(Source::Failure), true, at);
    execute(node.optional(2));
  };
  const Flow::Body finalizer = [&] { execute(node.optional(3)); };
  flow().attempt(
      {at.file, {at.span.begin, at.span.begin + 1}}, [&] { execute(node.optional(0)); },
      node.optional(2) ? handler : nullptr, node.optional(3) ? finalizer : nullptr);
}

} // namespace durable
