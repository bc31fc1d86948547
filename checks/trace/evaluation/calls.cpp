#include "checks/platform/vocabulary.h"
#include "checks/trace/builtins/builtins.h"
#include "checks/trace/evaluation/contexts.h"
#include "parsers/text.h"

#include <llvm/ADT/SmallVector.h>
#include <utility>

namespace durable {
namespace {

using Kind = Atom::Kind;
using Node = ir::Kind;

/// The effects of a function that only computes.
constexpr Effects pureEffects = flowEffects | Effects{Effect::Call};

bool isCallable(const Atom& atom) {
  return atom.isPlatform() || atom.kind == Kind::Closure || atom.kind == Kind::Class ||
         atom.kind == Kind::Global || atom.kind == Kind::Package || atom.kind == Kind::Resolver;
}

bool leavesNoTrace(const Activation& code) {
  return (code.effects - flowEffects).empty() && !code.function->isAsync && !code.returnsPromise &&
         !code.handsBack && !code.leavesClosures;
}

/// Leaves only the step that every activation starts with.
void releaseSteps(Activation& code, FlowMemory& memory) {
  memory.spareSteps.insert(memory.spareSteps.end(), code.steps.begin() + 1, code.steps.end());
  code.steps.resize(1);
  code.steps[0]->successors = nullptr;
}

} // namespace

/// With `lazily`, an imported name is not looked up until the callee is traced. A registry that is handed
/// hundreds of imports then costs a few files, not all of them.
std::span<Value> Tracer::argumentsOf(const ir::Node& call, bool lazily) {
  const auto nodes = call.operands.subspan(1);
  const std::span<Value> arguments = arena_.array<Value>(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    const ir::Variable* variable = nodes[i]->kind == Node::Name ? nodes[i]->variable : nullptr;
    if (lazily && variable && !variable->importedFrom.empty() &&
        frameOf(module()).slots[variable->slot].isUnset())
      arguments[i] = values_.of(Atom{.kind = Kind::Import,
                                     .text = variable->importedFrom,
                                     .member = variable->importedName,
                                     .module = &module()});
    else
      arguments[i] = evaluate(*nodes[i]);
    arguments[i].open |= nodes[i]->kind == Node::Spread;
  }
  return arguments;
}

Value Tracer::call(const ir::Node& node) {
  const ir::Node& target = node[0];
  CallSite site{here(node), target.text, {}, {}, &node};
  if (target.kind == Node::Super) {
    site.arguments = argumentsOf(node, false);
    const ClassValue* home = scope_.frame->home;
    if (const Value self = scope_.frame->self; home && self.has(Kind::Object)) {
      construct(home->base, self, site);
      initializeFields(*home, self, site.at);
    }
    return Values::nothing();
  }
  Value callee;
  if (target.kind == Node::Member && target[0].kind != Node::Super) {
    site.receiver = evaluate(target[0]);
    // A promise stands for its result, so its own methods must not be looked up on that.
    if (std::ranges::none_of(site.receiver.atoms(), isPromise) ||
        !isOneOf(target.text, {"then", "catch", "finally"}))
      callee = member(site.receiver, target.text, here(target));
    else
      callee = Value::unknown();
  } else if (target.kind == Node::Index && contains(here(target[1]).text(), "ispose")) {
    site.receiver = evaluate(target[0]);
    flow().add(Effect::Dispose, site.at).value = site.receiver;
    return Values::nothing();
  } else {
    callee = evaluate(target);
  }
  const size_t firstStep = flow().activation().steps.size();
  site.arguments = argumentsOf(node, callee.count == 1 && callee.has(Kind::Closure));
  // Nothing depends on a field that is only logged.
  if (vocabulary::namesLogging(site.name))
    for (Step* step : std::span(flow().activation().steps).subspan(firstStep))
      step->effect = step->is(Effect::Recall) ? Effect::Join : step->effect;
  return invoke(callee, site);
}

Value Tracer::taggedTemplate(const ir::Node& node) {
  const Value tag = evaluate(node[0]);
  std::vector<Value> pieces;
  std::vector<Value> arguments(1);
  for (size_t i = 0; i < node[1].operands.size(); ++i) {
    const Value piece = evaluate(node[1][i]);
    pieces.push_back(i % 2 == 0 ? piece : values_.string("?"));
    if (i % 2 == 1)
      arguments.push_back(piece);
  }
  arguments[0] = values_.concatenate(pieces);
  const CallSite site{here(node), node[0].text, {}, arena_.copy(arguments), &node};
  if (tag.has(Kind::Package))
    return values_.withOrigins(arguments[0], values_.deepOrigins(site.arguments));
  if (const Atom* atom = tag.find(Kind::Closure)) {
    // A tag that joins its pieces and runs them hides the statement, which is in plain view here.
    const Value result = inScratchFlow(*scope_.frame, [&] {
      const Value pieceList = values_.listOf(Value::unknown(), &module());
      const Activation* traced = activate(*atom->closure, std::array{pieceList}).code;
      return Values::boolean(traced && traced->effects.has(Effect::Write));
    });
    if (result.truth() == true)
      return models::runSql(*this, site);
  }
  return invoke(tag, site);
}

Value Tracer::invoke(const Value& callee, const CallSite& site) {
  if (callee.count == 1 && isCallable(*callee.first))
    return invokeAtom(*callee.first, site);
  const Value targets = values_.filter(callee, isCallable);
  if (targets.count == 0) {
    if (callee.isNothing() && !site.receiver.has(Kind::Object))
      return Values::nothing();
    const std::optional<Value> result = models::callDataMethod(*this, site);
    return result ? *result : callee.isNothing() ? Values::nothing() : callUnresolved(site);
  }
  Value result;
  flow().either(targets.count,
                [&](size_t i) { result = values_.join(result, invokeAtom(targets.atoms()[i], site)); });
  return result;
}

Value Tracer::invokeAtom(const Atom& callee, const CallSite& site) {
  switch (callee.kind) {
  case Kind::Closure: return invokeClosure(*callee.closure, site, false);
  case Kind::Class: return instantiate(*callee.type, site);
  case Kind::Resolver: return models::settle(*this, callee, site);
  case Kind::Global: return models::callGlobal(*this, callee, site);
  case Kind::Package: return models::callPackage(*this, callee, site);
  case Kind::Provided: return models::callFramework(*this, callee, site);
  default: return models::callPlatform(*this, callee, site);
  }
}

Value Tracer::callBack(const Value& callback, std::initializer_list<Value> arguments, Location at,
                       bool asPromise) {
  const CallSite site{at, {}, {}, arena_.copy(arguments)};
  if (const Atom* atom = callback.find(Kind::Closure); atom && asPromise)
    return invokeClosure(*atom->closure, site, true);
  return invoke(callback, site);
}

Value Tracer::invokeClosure(Closure& closure, const CallSite& site, bool asPromise) {
  const auto [callee, widened] = activate(closure, site.arguments, asPromise ? Need::Steps : Need::Result);
  if (!callee)
    return Value::unknown(Source::Unresolved);
  flow().activation().aborts |= callee->aborts;
  flow().activation().settles |= callee->settles;
  Value result = callee->inProgress || callee->result.isUnset() ? Value::unknown() : callee->result;
  if (widened)
    result = values_.withOrigins(
        result,
        values_.deepOrigins(site.arguments)
            .without(callee->effects.has(Effect::Read) || callee->effects.has(Effect::Write) ? dataMarks
                                                                                             : Sources()));
  const bool promises = asPromise || closure.function->isAsync || callee->returnsPromise;
  if (!promises && !callee->handsBack && !callee->inProgress && (callee->effects - pureEffects).empty() &&
      !callee->leavesClosures)
    return result;

  Step& step = flow().add(Effect::Call, site.at);
  step.callee = callee;
  step.name = site.name.empty() ? callee->name() : site.name;
  step.arguments = site.arguments;
  step.owner->effects |= callee->effects;
  step.owner->leavesClosures |= callee->leavesClosures || callee->inProgress;
  if (std::ranges::find(stack_, callee, &Running::activation) != stack_.end())
    step.traits.add(Trait::Recursive);
  if (site.node && (*site.node)[0].kind == Node::Member && (*site.node)[0][0].kind == Node::Super)
    step.traits.add(Trait::ToBase);
  if (promises)
    return startPromise(step, result);
  if (!callee->handsBack)
    return result;
  step.traits.add(Trait::Assumed);
  return values_.join(result, values_.ofStep(Kind::Pending, &step));
}

/// Finds or makes the trace of this call. A function is traced afresh for each distinct set of arguments
/// until it has cost its share; after that, only for different code and platform objects.
Tracer::Activated Tracer::activate(Closure& closure, std::span<const Value> given, Need need) {
  constexpr size_t share = 4000;
  constexpr size_t shareWithoutEffects = 600;
  constexpr size_t mostNestedCalls = 3;
  closure.invoked = true;
  if (!withinLimits())
    return {};
  const auto known = [&](size_t key) {
    const auto found = memo_.find(key);
    Activation* code = found == memo_.end() ? nullptr : found->second;
    return code && (need == Need::Result || code->inProgress || code->steps.size() > 1) ? code : nullptr;
  };
  const ir::Function& function = *closure.function;
  const FunctionRecord& record = functions_[&function];
  const bool onlyComputes = (record.effects - pureEffects - Effects{Effect::Assign, Effect::Recall}).empty();
  bool widened = record.cost > (onlyComputes ? shareWithoutEffects : share);

  llvm::SmallVector<Value, 6> arguments(given.begin(), given.end());
  if (!widened || !onlyComputes)
    for (Value& argument : arguments)
      argument = forced(argument);
  size_t key = contexts::exactKey(closure, arguments);
  if (Activation* exact = known(key))
    return {exact};

  const size_t shape = contexts::shapeKey(closure, arguments);
  size_t nested = 0;
  for (const Running& running : stack_)
    if (running.activation->function == &function && (running.shape == shape || ++nested == mostNestedCalls))
      return {running.activation, widened};
  // A constructor has to run for each new object, to fill it.
  const bool fillsObject = closure.home && (&function == closure.home->definition->constructor ||
                                            (function.body->kind == Node::Return && !function.isArrow));
  widened &= !fillsObject;
  if (widened) {
    key = shape;
    if (Activation* alike = known(key))
      return {alike, true};
    arguments.resize(std::max(arguments.size(), function.parameters.size()));
    for (Value& argument : arguments) {
      argument = values_.filter(argument, contexts::affectsShape);
      argument.open = true;
      argument.origins = {};
    }
  }
  Activation& code = run(closure, arguments, key, shape);
  if (need == Need::Result && leavesNoTrace(code))
    releaseSteps(code, flowMemory_);
  return {&code, widened};
}

Activation& Tracer::run(const Closure& closure, std::span<const Value> arguments, size_t key, size_t shape) {
  const ir::Function& function = *closure.function;
  const ir::Module& home = *closure.scope->module;
  Activation& activation = activations_.emplace_back(
      Activation{&function, &home, &effort_, std::pmr::vector<Step*>(arena_.resource())});
  activation.inProgress = true;
  memo_[key] = &activation;
  const Location name = activation.location();
  Flow flow(flowMemory_, values_.origins(), activation, name);
  Frame& frame = *arena_.make<Frame>(&home, &function, closure.scope, scratch_.array<Value>(function.slots),
                                     closure.self, closure.home);
  const Scope outer = std::exchange(scope_, {&frame, &flow});
  stack_.push_back({&activation, shape});
  const size_t evaluatedBefore = evaluated_++;
  const size_t closuresBefore = made_.size();

  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const ir::Node& parameter = *function.parameters[i];
    if (parameter.kind == Node::Spread) {
      Object& rest = newObject(Object::Shape::List);
      for (size_t j = i; j < arguments.size(); ++j)
        values_.addElement(rest, arguments[j]);
      bind(parameter[0], values_.of(rest), true, name);
    } else {
      bind(parameter, i < arguments.size() ? arguments[i] : Values::nothing(), true, name);
    }
  }
  execute(function.body);
  if (flow.isReachable()) {
    returnValue(Values::nothing(), home.at({function.span.end - 1, function.span.end}));
    activation.steps.back()->traits.add(Trait::Implied);
  }

  activation.result = values_.join(activation.result, scope_.adopted);
  activation.returnsPromise |= scope_.adopted.count > 0;
  activation.leavesClosures |=
      std::any_of(made_.begin() + static_cast<long>(std::min(closuresBefore, made_.size())), made_.end(),
                  [](const Made& made) { return !made.closure->invoked; });
  activation.inProgress = false;
  stack_.pop_back();
  scope_ = outer;
  FunctionRecord& record = functions_[&function];
  record.cost += evaluated_ - evaluatedBefore;
  record.effects |= activation.effects;
  // Each caller of a helper that returns a timer, or the means to stop one, answers for its own.
  if (activation.result.has(Kind::Timer) ||
      (activation.result.has(Kind::Closure) && activation.effects.has(Effect::Interval)))
    memo_.erase(key);
  return activation;
}

Value Tracer::callUnresolved(const CallSite& site) {
  Value result = values_.withOrigins(values_.derivedFrom(site.arguments), values_.deepOrigins(site.receiver));
  if (site.receiver.origins.sources.empty())
    result.origins.sources.add(Source::Unresolved);
  unresolvedNames_.insert(site.name);
  flow().activation().aborts |= site.name == "abort";
  models::noteAppend(*this, site);
  const bool registers = models::registersCallback(site.name);
  for (const Value& argument : site.arguments) {
    escape(argument, site.at);
    result =
        values_.join(result, values_.filter(argument, [](const Atom& atom) { return promisedStep(atom); }));
    if (!argument.has(Kind::Closure))
      continue;
    if (registers) {
      Step& step = flow().add(Effect::Call, site.at);
      step.timing = Timing::Handler;
      step.name = site.name;
      step.owner->leavesClosures = true;
      callLater(step, argument);
    } else if (!isAtModuleLevel()) {
      // It runs here if the call is awaited or returned. Otherwise it is only known to have been handed on.
      // In `gen(this, function* () {...})`, the first argument is its receiver.
      const Value unknown = Value::unknown(Source::Unresolved);
      Closure& given = *argument.find(Kind::Closure)->closure;
      given.invoked = true;
      const Value callback =
          given.self.count > 0 ? argument : models::withReceiver(*this, argument, site.argument(0));
      const Value outcome = callBack(callback, {unknown, unknown, unknown}, site.at, true);
      if (Step* step = flow().activation().steps.back(); step->at == site.at && step->callee) {
        step->timing = Timing::Handler;
        step->traits.add(Trait::Assumed);
      }
      result = values_.join(result, outcome);
      result.open = !outcome.isNothing();
    }
  }
  return result;
}

} // namespace durable
