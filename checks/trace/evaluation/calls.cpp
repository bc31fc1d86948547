#include "checks/platform/packages.h"
#include "checks/trace/builtins/builtins.h"
#include "checks/trace/evaluation/contexts.h"
#include "parsers/text.h"

#include <llvm/ADT/ScopeExit.h>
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
  return (code.effects - flowEffects).empty() && !code.effects.has(Effect::Await) &&
         !code.function->isAsync && !code.returnsPromise && !code.handsBack && !code.leavesClosures;
}

bool namesDispose(const ir::Node& key) {
  const ir::Node& named = key.kind == Node::Call && key.optional(1) ? key[1] : key;
  return named.text.ends_with("dispose") || named.text.ends_with("asyncDispose");
}

bool onlyLogs(const Value& callee) {
  return callee.count == 1 && ((callee.has(Kind::Global) && callee.first->text == "console") ||
                               (callee.has(Kind::Package) && isLogger(callee.first->text)));
}

bool holdsClosure(const Value& value) {
  bool found = false;
  forEachAtomWithin(
      value, [&](const Atom& atom) { found |= atom.kind == Kind::Closure; }, 1);
  return found;
}

bool hasConstant(std::span<const Value> arguments) {
  return std::ranges::any_of(arguments, [](const Value& it) {
    return it.constant() && (it.has(Kind::Number) || it.has(Kind::Boolean));
  });
}

bool setsUnknownAlarm(const Step* step) {
  return step->is(Effect::Arm) && step->value.open &&
         (step->value.origins.sources - Sources{Source::Clock}).empty();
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
  llvm::SmallVector<Value, 6> arguments;
  for (const ir::Node* node : nodes) {
    const ir::Variable* variable = node->kind == Node::Name ? node->variable : nullptr;
    if (lazily && variable && !variable->importedFrom.empty() &&
        frameOf(module()).slots[variable->slot].isUnset()) {
      arguments.push_back(values_.of(Atom{.kind = Kind::Import,
                                          .text = variable->importedFrom,
                                          .member = variable->importedName,
                                          .module = &module()}));
    } else if (node->kind != Node::Spread) {
      arguments.push_back(evaluate(*node));
    } else if (const Value list = evaluate((*node)[0]);
               list.constant() && list.has(Kind::Object) && !list.first->object->items.empty()) {
      arguments.append(list.first->object->items.begin(), list.first->object->items.end());
    } else {
      arguments.push_back(models::spreadOf(values_, list));
    }
  }
  return arena_.copy(arguments);
}

Value Tracer::call(const ir::Node& node) {
  const ir::Node& target = node[0];
  CallSite site{here(node), target.text, {}, {}, &node};
  if (target.kind == Node::Super) {
    site.arguments = argumentsOf(node, false);
    const ClassValue* home = scope_.frame->home;
    // The grammar also lets it through in a method of a plain object.
    if (const Value self = scope_.frame->self; home && self.count > 0 && self.first->kind == Kind::Object &&
                                               self.first->object->shape == Object::Shape::Instance) {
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
  } else if (target.kind == Node::Index && namesDispose(target[1])) {
    site.receiver = evaluate(target[0]);
    flow().add(Effect::Dispose, site.at).value = site.receiver;
    return Values::nothing();
  } else {
    callee = evaluate(target);
  }
  const size_t firstStep = flow().activation().steps.size();
  site.arguments = argumentsOf(node, callee.count == 1 && callee.has(Kind::Closure));
  Activation& code = flow().activation();
  const size_t stepsBeforeCall = code.steps.size();
  const bool calledOut = std::exchange(code.callsOut, false);
  const Value result = invoke(callee, site);
  // Nothing depends on a field that is only logged: a function that gives nothing and does nothing else.
  if (code.steps.size() == stepsBeforeCall &&
      (onlyLogs(callee) || (callee.has(Kind::Closure) && result.isNothing() && !code.callsOut)))
    for (Step* step : std::span(code.steps).subspan(firstStep))
      step->effect = step->is(Effect::Recall) ? Effect::Join : step->effect;
  code.callsOut |= calledOut;
  return result;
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
  if (const std::optional<Value> fragment = models::builderTemplate(*this, tag, pieces, site))
    return *fragment;
  if (tag.has(Kind::Package))
    return values_.withOrigins(arguments.size() > 1 ? asGuess(values_, arguments[0]) : arguments[0],
                               values_.deepOrigins(site.arguments));
  if (const Atom* atom = tag.find(Kind::Closure)) {
    // A tag that joins its pieces and runs them hides the statement, which is in plain view here.
    const Value result = inScratchFlow(*scope_.frame, [&] {
      const Value pieceList = values_.listOf(Value::unknown(), &module());
      const Activation* traced = activate(*atom->closure, std::array{pieceList}).code;
      return Values::boolean(traced && traced->effects.has(Effect::Write));
    });
    if (result.truth() == true)
      return models::runSql(*this, site, SqlCall::Form::OwnTag);
  }
  return invoke(tag, site);
}

Value Tracer::invoke(const Value& callee, const CallSite& site) {
  if (callee.count == 1 && isCallable(*callee.first))
    return invokeAtom(*callee.first, site);
  const Value targets = values_.filter(callee, isCallable);
  if (values_.takeLostCode() && targets.count >= mostCallees) {
    addGap(site.at, "this call may reach over 1,000 functions, and the rest were not followed",
           "split the table");
    flow().add(Effect::Escape, site.at).traits.add(Trait::Unclear);
  }
  if (targets.count == 0) {
    unresolvedNames_.insert(site.name);
    if (callee.isNothing() && !site.receiver.has(Kind::Object))
      return Values::nothing();
    if (const std::optional<Value> text = models::callTextMethod(*this, site))
      return *text;
    const std::optional<Value> result = models::callDataMethod(*this, site);
    return models::measured(*this, site,
                            result               ? *result
                            : callee.isNothing() ? Values::nothing()
                                                 : callUnresolved(site));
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
  flow().activation().callsOut |= callee->callsOut;
  Value result = callee->inProgress || callee->result.isUnset() ? Value::unknown() : callee->result;
  if (widened)
    result = values_.withOrigins(
        result,
        values_.deepOrigins(site.arguments)
            .without(callee->effects.has(Effect::Read) || callee->effects.has(Effect::Write) ? dataMarks
                                                                                             : Sources()));
  const bool promises = asPromise || closure.function->isAsync || callee->returnsPromise;
  // A reporter that always throws passes on the error that was caught.
  const auto throwOn = llvm::make_scope_exit([&, code = callee] {
    if (!promises && !code->inProgress && code->result.isUnset() && code->mayReject && flow().guards() &&
        flow().guards()->isCatch()) {
      flow().add(Effect::Throw, site.at);
      flow().jump(Flow::Jump::Throw);
    }
    if (!promises && flow().isReachable())
      repeatChecks(*code, site.at);
  });
  if (!promises && !callee->handsBack && !callee->inProgress && (callee->effects - pureEffects).empty() &&
      !callee->leavesClosures)
    return result;

  Step& step = flow().add(Effect::Call, site.at);
  step.callee = callee;
  step.name = site.name.empty() ? callee->name() : site.name;
  step.arguments = site.arguments;
  step.owner->effects |= callee->effects;
  step.owner->leavesClosures |= callee->leavesClosures || callee->inProgress;
  if (widened)
    step.traits.add(Trait::SharesTrace);
  if (widened && callee->effects.has(Effect::Arm) && std::ranges::any_of(callee->steps, setsUnknownAlarm) &&
      std::ranges::any_of(site.arguments, [](const Value& it) { return it.least(Kind::Time) || it.least(); }))
    addGap(callee->location(),
           "this sets the alarm for so many callers that the times of some were not followed",
           "nothing to do if those times are right; the rest of the class was analysed");
  if (widened && std::ranges::any_of(site.arguments, holdsClosure))
    step.traits.add(Trait::SharesCallbacks);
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
/// until it has cost its share; after that, only for different code and platform objects. A short one with
/// effects has a larger share, since many callers give such a helper their keys and times.
Tracer::Activated Tracer::activate(Closure& closure, std::span<const Value> given, Need need) {
  constexpr size_t share = 4000;
  constexpr size_t shareWithoutEffects = 600;
  constexpr size_t shortCall = 400;
  constexpr size_t shortCallsShare = 20'000;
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
  bool widened = record.cost > (onlyComputes                                            ? shareWithoutEffects
                                : record.dearest <= shortCall && !record.leavesClosures ? shortCallsShare
                                                                                        : share);
  llvm::SmallVector<Value, 6> arguments(given.begin(), given.end());
  if (!widened || !onlyComputes)
    for (Value& argument : arguments)
      argument = forced(argument);
  size_t key = contexts::exactKey(closure, arguments);
  if (Activation* exact = known(key))
    return {exact};

  const size_t shape = contexts::shapeKey(closure, arguments);
  size_t nested = 0;
  const Running* same = nullptr;
  for (const Running& running : stack_)
    if (running.activation->function == &function && (running.shape == shape || ++nested == mostNestedCalls))
      same = &running;
  if (same && (!hasConstant(arguments) || (onlyComputes && !function.isAsync)))
    return {same->activation, widened};
  // A function that calls itself takes other branches once its count has changed, so it is traced once more.
  if (same) {
    for (Value& argument : arguments)
      argument.unstable |= argument.has(Kind::Number) || argument.has(Kind::Boolean);
    key = contexts::exactKey(closure, arguments);
    if (Activation* again = known(key))
      return {again};
    if (std::ranges::count(stack_, &function, [](const Running& it) { return it.activation->function; }) > 1)
      return {same->activation, widened};
  }

  // A constructor has to run for each new object, to fill it.
  const bool fillsObject = closure.home && (&function == closure.home->definition->constructor ||
                                            (function.body->kind == Node::Return && !function.isArrow));
  // A wrapper around `exec` has to run for each statement.
  widened &= !fillsObject && !same && (onlyComputes || std::ranges::none_of(arguments, [](const Value& it) {
                                         return it.count > 0 && it.first->isSql();
                                       }));
  if (widened) {
    key = shape;
    if (Activation* alike = known(key))
      return {alike, true};
    arguments.resize(std::max(arguments.size(), function.parameters.size()));
    for (Value& argument : arguments) {
      argument = values_.filter(argument, contexts::affectsShape);
      argument.open = true;
      argument.origins = {};
      argument.term = nullptr;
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
  Flow flow(flowMemory_, values_, activation, name);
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
      rest.items = arena_.copy(arguments.subspan(std::min(i, arguments.size())));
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

  activation.result =
      values_.join(activation.result, activation.mayReject || scope_.adopted.count == 0
                                          ? scope_.adopted
                                          : models::withRejectionsHandled(values_, scope_.adopted));
  activation.returnsPromise |= scope_.adopted.count > 0;
  activation.leavesClosures |=
      std::any_of(made_.begin() + static_cast<long>(std::min(closuresBefore, made_.size())), made_.end(),
                  [](const Made& made) { return !made.closure->invoked; });
  activation.inProgress = false;
  stack_.pop_back();
  scope_ = outer;
  FunctionRecord& record = functions_[&function];
  record.cost += evaluated_ - evaluatedBefore;
  record.dearest = std::max(record.dearest, evaluated_ - evaluatedBefore);
  record.effects |= activation.effects;
  record.leavesClosures |= activation.leavesClosures;
  // Each caller of a helper that returns a timer, or the means to stop one, answers for its own.
  if (activation.result.has(Kind::Timer) ||
      (activation.result.has(Kind::Closure) && activation.effects.has(Effect::Interval)))
    memo_.erase(key);
  return activation;
}

Value Tracer::callUnresolved(const CallSite& site) {
  Value result = values_.withOrigins(values_.derivedFrom(site.arguments), values_.deepOrigins(site.receiver));
  result.origins = result.origins.without({Source::Socket});
  if (site.receiver.origins.sources.empty())
    result.origins.sources.add(Source::Unresolved);
  unresolvedNames_.insert(site.name);
  result.origins.noteUse();
  flow().activation().callsOut = true;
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
      step.value = site.receiver;
      step.arguments = site.arguments;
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
        step->traits |= {Trait::Assumed, Trait::MayTakeTurns};
      }
      result = values_.join(result, outcome);
      result.open = !outcome.isNothing();
    }
  }
  return result;
}

} // namespace durable
