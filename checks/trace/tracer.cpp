#include "checks/trace/tracer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <utility>

namespace durable {

using Kind = Atom::Kind;

Tracer::Tracer(Resolver& resolver, const BindingNames& bindings) : resolver_(resolver), bindings_(bindings) {}

bool Tracer::withinLimits() {
  constexpr size_t mostExpressions = 4'000'000;
  constexpr size_t deepestEvaluation = 20'000;
  if (evaluated_ > mostExpressions)
    exceededLimit_ = "4,000,000 evaluated expressions";
  else if (depth_ > deepestEvaluation)
    exceededLimit_ = "20,000 nested calls and expressions";
  return exceededLimit_.empty();
}

void Tracer::addGap(Location at, std::string cause, std::string remedy) {
  if (std::ranges::count(gaps_, at, &Gap::at) == 0)
    gaps_.push_back({at, std::move(cause), std::move(remedy)});
}

/// A step for the current point, if its guards alone do not say whether it is reached.
const Step* Tracer::markPoint() {
  const Activation& code = flow().activation();
  const bool mayBeCutOff = code.effects.has(Effect::Await) && code.function && flow().isReachable();
  return mayBeCutOff ? &flow().add(Effect::Join, code.location()) : nullptr;
}

Value Tracer::givenHere(const Value& value) {
  const Step* point = markPoint();
  if (!point && !flow().guards())
    return value;
  return values_.computed(
      value, {.kind = Term::Kind::When, .left = value, .step = point, .guards = flow().guards()});
}

/// Runs code whose steps belong to no entry point.
Value Tracer::inScratchFlow(Frame& frame, const std::function<Value()>& work) {
  Activation& scratch =
      *arena_.make<Activation>(nullptr, frame.module, &effort_, std::pmr::vector<Step*>(arena_.resource()));
  Flow flow(flowMemory_, values_, scratch, frame.module->at({}));
  const Scope outer = std::exchange(scope_, {&frame, &flow});
  std::vector<Running> callers = std::exchange(stack_, {});
  const Value value = work();
  stack_ = std::move(callers);
  scope_ = outer;
  return value;
}

Object& Tracer::newObject(Object::Shape shape) {
  Object& object = values_.newObject(shape, &module());
  object.longLived = startingUp_ || isAtModuleLevel();
  return object;
}

Activation& Tracer::startUp(const ClassValue& type, const std::vector<std::string_view>& hooks) {
  constexpr size_t mostMembers = 10'000;
  if (type.definition->members.size() > mostMembers)
    exceededLimit_ = "10,000 members in a class";
  const Location at = type.location();
  for (const ClassValue* level = &type; level && level->definition; level = level->base)
    if (const ir::Node* base = level->definition->base;
        base && level->opaque && !level->definition->damaged && !(level->base && level->base->definition))
      addGap(level->scope->module->at(base->span),
             "the code of this base class was not read, so what it does with the alarm and the hooks is not "
             "known",
             "nothing to do if it is a library's; the class's own code was analysed");
  Activation& root = activations_.emplace_back(Activation{nullptr, type.scope->module, &effort_});
  root.function = arena_.make<ir::Function>("start-up", at.span, at.span);
  root.inProgress = startingUp_ = true;
  Flow flow(flowMemory_, values_, root, at);
  scope_ = {type.scope, &flow};
  self_ = &newObject(Object::Shape::Instance);
  self_->type = &type;
  const Value self = values_.of(*self_);
  const Value context = values_.of(Kind::Context);
  const Value env = values_.of(Kind::Env);
  construct(&type, self, {at, "constructor", {}, arena_.copy(std::array{context, env})});
  for (const std::string_view hook : hooks)
    if (const ClassValue::Found found = type.find(hook); found.member) {
      const Location declared = found.home->scope->module->at(found.member->nameSpan);
      consume(callBack(member(self, hook, declared), {Value::unknown()}, declared), Timing::Awaited,
              declared);
    }
  returnValue(Values::nothing(), at);
  root.inProgress = startingUp_ = false;
  scope_ = {};
  return root;
}

std::vector<Value> Tracer::inputsOf(const ir::Function& function) {
  OriginTable& origins = values_.origins();
  std::vector<Value> inputs(function.parameters.size());
  for (size_t i = 0; i < inputs.size(); ++i)
    inputs[i] = Value::unknown(origins.of(origins.place(Source::Input, nullptr, std::to_string(i))));
  return inputs;
}

/// A check that throws keeps the caller from going on, just as if it stood there.
void Tracer::repeatChecks(const Activation& callee, Location at) {
  llvm::SmallVector<const Guard*> checks;
  for (const Guard* guard = callee.checks; guard; guard = guard->outer)
    if (guard->form == Guard::Form::EarlyExit && guard->exitDepth == 0 &&
        guard->condition.origins.hasAny({Source::Stored, Source::Field}))
      checks.push_back(guard);
  for (const Guard* check : llvm::reverse(checks))
    flow().repeatCheck(check->holds ? values_.negate(check->condition) : check->condition, at);
}

Activation* Tracer::enterClosure(const Value& callee, std::span<const Value> arguments) {
  const Atom* atom = callee.find(Kind::Closure);
  if (!atom)
    return nullptr;
  // An entry point is always traced with its arguments marked as input.
  functions_[atom->closure->function].cost = 0;
  Activation* entered = activate(*atom->closure, arguments).code;
  if (entered)
    confirmHandedBack(*entered);
  return entered;
}

Activation* Tracer::enter(std::string_view name) {
  const ClassValue& type = *self_->type;
  Activation* entered = nullptr;
  inScratchFlow(*type.scope, [&] {
    const auto named = namedCallbacks_.find(name);
    const Value callee = named == namedCallbacks_.end() ? member(values_.of(*self_), name, type.location())
                                                        : values_.of(*named->second);
    const Atom* atom = callee.find(Kind::Closure);
    std::vector<Value> arguments = atom ? inputsOf(*atom->closure->function) : std::vector<Value>();
    if (name == "alarm")
      std::ranges::fill(arguments, Value::unknown(Source::RetryCount));
    if ((name.starts_with("webSocket") || name == "onConnect") && !arguments.empty())
      arguments[0].origins.sources.add(Source::Socket);
    entered = enterClosure(callee, arguments);
    if (entered)
      escape(values_.without(entered->result, Kind::Timer), type.location());
    return Value();
  });
  return entered;
}

bool Tracer::acts(std::string_view method) {
  // The method may lead back here.
  const auto [known, isNew] = acts_.try_emplace(method, true);
  if (const Activation* code = isNew ? enter(method) : nullptr)
    known->second = code->inProgress || code->callsOut ||
                    !(code->effects - flowEffects - Effects{Effect::Call, Effect::Recall}).empty();
  return known->second;
}

Value Tracer::staticField(const ClassValue& type, std::string_view name) {
  return inScratchFlow(*type.scope, [&] { return memberOfClass(type, name, type.location()); });
}

void Tracer::summarize() {
  std::vector<std::pair<Activation*, const Activation*>> calls;
  for (auto activation = activations_.rbegin(); activation != activations_.rend(); ++activation)
    for (Step* step : activation->steps) {
      activation->effects.add(step->effect);
      if (step->is(Effect::Assign) && step->place && sessions_.contains(step->place->owner))
        step->traits.add(Trait::OnSession);
      if (step->callee)
        calls.emplace_back(&*activation, step->callee);
    }
  for (bool changed = true; std::exchange(changed, false);)
    for (const auto& [caller, callee] : calls) {
      changed |= !(callee->effects - caller->effects).empty();
      caller->effects |= callee->effects;
    }
}

void Tracer::finish() {
  for (traceLeftClosures(); !targets_.empty(); traceLeftClosures())
    leaveTargetMethods();
  leaveTimerMethods();
  traceLeftClosures();
  summarize();
}

void Tracer::close() {
  scratch_.clear();
  values_.close();
  memo_ = decltype(memo_)();
  functions_ = decltype(functions_)();
  fields_.clear();
  barrels_.clear();
  constants_.clear();
}

/// Something waits for the call, so what it handed back is real.
void Tracer::confirmHandedBack(Activation& code) {
  if (!std::exchange(code.handsBack, false))
    return;
  code.returnsPromise = true;
  for (Step* step : code.steps)
    if (step->has(Trait::HandedBack)) {
      step->timing = Timing::Returned;
      confirm(*step);
      code.mayReject |= !step->callee || step->callee->mayReject;
    }
}

void Tracer::confirm(Step& step) {
  if (step.has(Trait::Tentative))
    step.effect = Effect::Remote;
  step.traits = step.traits - Traits{Trait::Tentative, Trait::Assumed};
  if (step.callee)
    confirmHandedBack(*step.callee);
  step.owner->effects |= step.reach();
}

Value Tracer::startPromise(Step& step, const Value& result) {
  step.timing = Timing::Held;
  return values_.join(step.is(Effect::Remote) ? values_.resultOf(step, result) : result,
                      values_.ofStep(Kind::Pending, &step));
}

namespace {

bool isDoubtful(const Step& step) {
  return step.traits.hasAny({Trait::Tentative, Trait::Assumed});
}

bool mayReject(const Atom& atom) {
  const Step* step = promisedStep(atom);
  if (!step || (atom.kind == Kind::Pending && atom.flag) || step->is(Effect::Sleep))
    return false;
  return step->callee ? step->callee->mayReject : true;
}

} // namespace

void Tracer::consume(const Value& promise, Timing timing, Location at) {
  Activation& current = flow().activation();
  const bool waits = timing <= Timing::Gate;
  for (const Atom& atom : promise.atoms()) {
    Step* step = promisedStep(atom);
    if (!step)
      continue;
    if (timing == Timing::Returned && isDoubtful(*step) && !current.function->isAsync) {
      step->traits.add(Trait::HandedBack);
      current.handsBack = true;
      continue;
    }
    if (timing == Timing::Returned) {
      current.returnsPromise = true;
      current.mayReject |= mayReject(atom);
    }
    if (!step->owner->inProgress)
      continue;
    if (waits && step->owner != &current) {
      // Whether anyone waits for it now depends on whether anyone waits for this call.
      scope_.adopted = values_.join(scope_.adopted, values_.ofStep(Kind::Pending, step, atom.flag));
      continue;
    }
    if ((step->isWaitedFor() && !isDoubtful(*step)) || (step->timing == Timing::WaitUntil && !waits))
      continue;
    step->timing = timing;
    if (timing == Timing::Awaited && !step->waitingLoop)
      step->waitingLoop = flow().loop();
    // A helper that wraps `waitUntil` serves other callers too, so the place to show is the call.
    step->consumer = step->owner == &current ? at : step->at;
    confirm(*step);
  }
}

void Tracer::letGo(const Value& value, Location at) {
  forEachAtomWithin(
      value,
      [&](const Atom& atom) {
        // A closure given to code out of view, whose result nobody wants, is more often kept than run.
        if (const Step* step = promisedStep(atom); step && !isDoubtful(*step))
          consume(values_.of(atom), Timing::Floating, at);
      },
      1);
}

Value Tracer::await(const Value& promise, Location at) {
  consume(promise, Timing::Awaited, at);
  const bool isKnown = std::ranges::any_of(promise.atoms(), isPromise);
  const Step& last = *flow().activation().steps.back();
  if (std::ranges::any_of(promise.atoms(), mayReject))
    flow().mayReject(promise, at);
  else if (!isKnown && promise.open)
    flow().mayReject(promise, at).traits.add(Trait::OfUnresolved);
  if (last.is(Effect::Call) && last.callee && std::ranges::any_of(promise.atoms(), [&](const Atom& it) {
        return promisedStep(it) == &last && !it.flag;
      }))
    repeatChecks(*last.callee, last.at);
  return values_.filter(promise, std::not_fn(isPromise));
}

void Tracer::escape(const Value& value, Location at) {
  bool losesStorage = false;
  bool losesObject = false;
  forEachAtomWithin(value, [&](const Atom& atom) {
    if (atom.kind == Kind::Timer)
      atom.step->traits.add(Trait::HandleEscapes);
    if (atom.kind == Kind::Object)
      atom.object->escaped = true;
    const bool isStorage = atom.kind == Kind::Context || atom.kind == Kind::Storage || atom.kind == Kind::Sql;
    losesStorage |= isStorage && atom.member.empty();
    losesObject |= atom.kind == Kind::Object && atom.object == self_;
  });
  if (losesStorage || losesObject)
    flow().add(Effect::Escape, at).name = losesObject ? "this" : "storage";
}

} // namespace durable
