#include "checks/trace/builtins/builtins.h"
#include "parsers/text.h"

namespace durable::models {
namespace {

using Kind = Atom::Kind;

const ir::Variable* parameterOf(const ir::Function& function, size_t position) {
  const bool isName =
      position < function.parameters.size() && function.parameters[position]->kind == ir::Kind::Name;
  return isName ? function.parameters[position]->variable : nullptr;
}

/// `new Promise(resolve => setTimeout(resolve, ms))`: the timer is the only way to fulfil it.
void recognizeSleep(Activation& executor) {
  const ir::Variable* resolve = parameterOf(*executor.function, 0);
  if (!resolve || resolve->reads != 1)
    return;
  for (Step* step : executor.steps)
    if (step->is(Effect::Timeout) && step->at.span.contains(resolve->lastRead)) {
      step->effect = Effect::Sleep;
      step->timing = Timing::Awaited;
      executor.effects.add(Effect::Sleep);
    }
}

/// One element of what `Promise.allSettled` gives.
Value outcomeOf(Tracer& tracer, const Value& result, const Value& promise, Location at) {
  Values& values = tracer.values();
  Value status = values.string("fulfilled");
  tracer.flow().guarded(values.failure(promise), at,
                        [&] { status = values.join(status, tracer.givenHere(values.string("rejected"))); });
  Object& outcome = tracer.newObject(Object::Shape::Record);
  values.setSlot(outcome, "status", status, true);
  values.setSlot(outcome, "value", values.derivedFrom({&result, 1}), true);
  values.setSlot(outcome, "reason", Value::unknown(Source::Failure), true);
  return values.of(outcome);
}

} // namespace

Value withRejectionsHandled(Values& values, const Value& promise) {
  std::vector<Atom> atoms(promise.atoms().begin(), promise.atoms().end());
  for (Atom& atom : atoms)
    if (isPromise(atom))
      atom = {.kind = Kind::Pending, .flag = true, .step = atom.step};
  // With no promise in view, this one stands for the fact that nothing is left to reject.
  return values.join(values.withAtoms(promise, atoms), values.ofStep(Kind::Pending, nullptr));
}

Value newPromise(Tracer& tracer, const CallSite& site) {
  Values& values = tracer.values();
  const Atom* executor = site.argument(0).find(Kind::Closure);
  if (!executor)
    return Value::unknown(Source::Unresolved);
  Step& outcome = *tracer.arena().make<Step>(Effect::Promise);
  const Value resolve = values.ofStep(Kind::Resolver, &outcome);
  const Value call = tracer.callBack(site.argument(0),
                                     {resolve, values.ofStep(Kind::Resolver, &outcome, true)}, site.at, true);
  const Atom* pending = call.find(Kind::Pending);
  for (const Atom& atom : call.atoms())
    if (atom.kind == Kind::Pending && atom.step && atom.step->at == site.at)
      pending = &atom;
  if (!pending || !pending->step)
    return Value::unknown();

  Step& step = *pending->step;
  const ir::Function& function = *executor->closure->function;
  const auto isUsed = [&](size_t position) {
    const ir::Variable* variable = parameterOf(function, position);
    return variable ? variable->reads > 0 : position < function.parameters.size();
  };
  step.effect = Effect::Promise;
  step.name = "new Promise";
  if (!isUsed(0) && !isUsed(1) && !step.callee->effects.has(Effect::Throw))
    step.traits.add(Trait::NeverSettles);
  step.callee->mayReject = isUsed(1);
  recognizeSleep(*step.callee);
  step.owner->effects |= step.reach();
  // What the executor starts is what the promise waits for.
  for (Step* inner : step.callee->steps)
    if ((inner->timing == Timing::Floating || inner->timing == Timing::Held) &&
        !inner->has(Trait::Tentative) && (isUsed(0) || isUsed(1)))
      inner->timing = Timing::Awaited;
  return values.join(values.join(outcome.value, Value::unknown()), values.of(*pending));
}

Value settle(Tracer& tracer, const Atom& resolver, const CallSite& site) {
  tracer.flow().activation().settles = true;
  if (!resolver.flag)
    resolver.step->value =
        tracer.values().join(resolver.step->value, tracer.values().without(site.argument(0), Kind::Pending));
  return Values::nothing();
}

Value combinePromises(Tracer& tracer, std::string_view combinator, const CallSite& site) {
  Values& values = tracer.values();
  if (combinator == "resolve") {
    const Value value = site.argument(0);
    return value.open ? value : values.join(value, values.ofStep(Kind::Pending, nullptr));
  }
  if (combinator == "withResolvers") {
    Step& outcome = *tracer.arena().make<Step>(Effect::Promise);
    Object& parts = tracer.newObject(Object::Shape::Record);
    values.setSlot(parts, "promise", Value::unknown(Source::Unresolved), true);
    values.setSlot(parts, "resolve", values.ofStep(Kind::Resolver, &outcome), true);
    values.setSlot(parts, "reject", values.ofStep(Kind::Resolver, &outcome, true), true);
    return values.of(parts);
  }
  if (!isOneOf(combinator, {"all", "allSettled", "race", "any"}))
    return Value::unknown(Source::Unresolved);
  const Value element = values.elementOf(site.argument(0));
  for (const Atom& atom : element.atoms())
    if (Step* step = promisedStep(atom))
      step->traits |=
          combinator.starts_with("all") ? Traits{Trait::Concurrent} : Traits{Trait::Concurrent, Trait::Raced};
  if (!combinator.starts_with("all"))
    return element;
  Value promises = values.filter(element, isPromise);
  promises = {promises.first, promises.count};
  const Value results = values.filter(element, std::not_fn(isPromise));
  if (combinator == "allSettled")
    return values.join(values.listOf(outcomeOf(tracer, results, promises, site.at), &tracer.module()),
                       withRejectionsHandled(values, promises));
  return values.join(values.listOf(results, &tracer.module()), promises);
}

Value chainPromise(Tracer& tracer, const CallSite& site) {
  Values& values = tracer.values();
  Value chain = site.receiver;
  if (site.name == "then" && site.argument(0).has(Kind::Closure)) {
    Value settled = values.filter(chain, std::not_fn(isPromise));
    settled.open |= settled.count == 0;
    Value earlier = values.filter(chain, isPromise);
    earlier = {earlier.first, earlier.count};
    chain = values.join(earlier, tracer.callBack(site.argument(0), {settled}, site.at, true));
    if (Step* callback = tracer.flow().activation().steps.back(); callback->at == site.at) {
      callback->traits.add(Trait::Continuation);
      callback->value = earlier;
      if (site.receiver.origins.has(Source::Field))
        callback->traits.add(Trait::MayTakeTurns);
    }
  } else if (site.name == "finally") {
    const Value cleanUp = values.filter(tracer.callBack(site.argument(0), {}, site.at, true), isPromise);
    chain = values.join(chain, {cleanUp.first, cleanUp.count});
  }
  const Value handler =
      site.name == "finally" ? Values::nothing() : site.argument(site.name == "then" ? 1 : 0);
  if (handler.isNothing())
    return chain;
  Value recovered;
  const Value failure = Value::unknown(Source::Failure);
  tracer.flow().guarded(values.failure(chain), site.at, [&] {
    recovered = tracer.givenHere(tracer.callBack(handler, {failure}, site.at, true));
  });
  recovered.origins = recovered.origins.without({Source::Failure});
  return values.join(withRejectionsHandled(values, chain), recovered);
}

Value waitUntil(Tracer& tracer, const CallSite& site, Traits traits) {
  tracer.consume(site.argument(0), Timing::WaitUntil, site.at);
  Step& step = tracer.flow().add(Effect::WaitUntil, site.at);
  step.value = site.argument(0);
  step.traits = traits;
  return Values::nothing();
}

} // namespace durable::models
