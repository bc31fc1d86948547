#include "checks/platform/packages.h"
#include "checks/trace/builtins/builtins.h"
#include "parsers/text.h"

#include <cmath>

namespace durable::models {
namespace {

using Kind = Atom::Kind;

Value insert(Tracer& tracer, const CallSite& site) {
  Values& values = tracer.values();
  // A new list that is filled from a remembered one is a copy of it, and no longer than that.
  const bool isRemembered = values.deepOrigins(site.receiver).has(Source::Remembered);
  Value added;

  for (const Value& argument : site.arguments.subspan(site.name == "set" ? 1 : 0))
    added = values.join(added, argument);
  for (const Atom& atom : site.receiver.atoms())
    if (atom.kind == Kind::Object) {
      values.addElement(*atom.object,
                        atom.object->longLived
                            ? added
                            : values.withOrigins(tracer.givenHere(added), tracer.flow().controlOrigins()));
      atom.object->length.reset();
      atom.object->items = {};
    }
  if (site.node && isRemembered && site.name != "set" && site.name != "add")
    tracer.markExtended((*site.node)[0][0]);
  const auto& steps = tracer.flow().activation().steps;
  const size_t firstStep = steps.size();
  tracer.noteMutation(site.receiver, "", values.keyedBy(added, site.argument(0)), site.at);
  for (Step* step : std::span(steps).subspan(firstStep)) {
    step->arguments = site.arguments;
    if (site.name == "add")
      step->traits.add(Trait::AddsKey);
  }
  return site.name == "set" || site.name == "add" ? site.receiver : Value::unknown();
}

std::optional<Value> callFunctionMethod(Tracer& tracer, const CallSite& site) {
  if (site.name == "bind") {
    // As in `clearInterval.bind(null, timer)`, whose later call is not seen to be given the timer.
    if (site.receiver.has(Kind::Global))
      tracer.escape(site.argument(1), site.at);
    return withReceiver(tracer, site.receiver, site.argument(0));
  }
  if (site.arguments.empty() || (site.name != "call" && site.name != "apply"))
    return std::nullopt;
  CallSite inner{site.at, {}, {}, site.arguments.subspan(1)};
  if (site.name == "apply")
    inner.arguments = tracer.arena().copy(std::vector(3, tracer.values().elementOf(site.argument(1))));
  if (const Atom* atom = site.receiver.find(Kind::Closure))
    atom->closure->invoked = true;
  return tracer.invoke(withReceiver(tracer, site.receiver, site.argument(0)), inner);
}

/// `date.setMinutes(date.getMinutes() + 5)` moves a date by five minutes, so a getter counts as zero. Any
/// other use of a setter moves it by an amount that depends on when it runs.
std::optional<Value> callDateMethod(Tracer& tracer, const CallSite& site) {
  using Unit = std::pair<std::string_view, double>;
  constexpr std::array units{Unit{"Milliseconds", 1}, Unit{"Seconds", 1e3}, Unit{"Minutes", 60e3},
                             Unit{"Hours", 3600e3}, Unit{"Date", 86400e3}};
  Values& values = tracer.values();
  // Source: Day.js, whose objects stand for their time here.
  if (site.name == "toDate")
    return asDates(values, site.receiver);
  if (const std::optional<double> unit =
          site.name == "add" ? lengthOfUnit(site.argument(1).string()) : std::nullopt)
    return asDates(values,
                   values.binary("+", site.receiver,
                                 values.binary("*", site.argument(0), values.numeric(Kind::Number, *unit))));
  const auto* unit =
      std::ranges::find_if(units, [&](const Unit& it) { return site.name.ends_with(it.first); });
  if (site.name.starts_with("get") && unit != units.end())
    return values.join(values.numeric(Kind::Number, 0), Value::unknown(Source::Clock));
  if (!site.name.starts_with("set") || site.name == "set")
    return std::nullopt;
  const Value amount = site.argument(0);
  const bool isShift = unit != units.end() && amount.origins.has(Source::Clock) && amount.least() > 0.0 &&
                       site.receiver.least(Kind::Time);
  const double offset = isShift ? *site.receiver.least(Kind::Time) + *amount.least() * unit->second : NAN;
  const Value moved = site.name == "setTime"
                          ? amount
                          : values.withOrigins(values.numeric(Kind::Time, offset), site.receiver.origins);
  if (Value* holder = site.node ? tracer.variableNamedBy((*site.node)[0][0]) : nullptr)
    *holder = asDates(values, moved);
  return moved;
}

} // namespace

Value iterate(Tracer& tracer, const CallSite& site) {
  Values& values = tracer.values();
  const Value element = values.elementOf(site.receiver);
  Loop& loop = *tracer.arena().make<Loop>(Loop::Form::Each, site.at, nullptr, site.receiver);
  const Value remaining = values.derivedFrom({&site.receiver, 1});
  Value outcome;
  tracer.flow().repeat(
      loop, false, [&] { return values.asCondition(remaining); },
      [&] {
        const Value first = site.name == "reduce" ? values.join(site.argument(1), Value::unknown()) : element;
        const bool takesPair = isOneOf(site.name, {"reduce", "sort", "toSorted"});
        outcome = tracer.callBack(site.argument(0), {first, takesPair ? element : Value::unknown()}, site.at);
      },
      nullptr);
  const Origins origins = values.origins().join(remaining.origins, outcome.origins.without(dataMarks));
  if (site.name == "forEach") {
    tracer.letGo(outcome, site.at);
    return Values::nothing();
  }
  if (site.name == "map" || site.name == "flatMap")
    return values.withOrigins(values.listOf(outcome, &tracer.module()), {site.receiver.origins.sources});
  // Each link of a chain of promises waits for the one before.
  for (const Atom& atom : site.name == "reduce" ? outcome.atoms() : std::span<const Atom>())
    if (Step* step = promisedStep(atom); step && step->loop == &loop)
      step->waitingLoop = &loop;
  if (site.name == "reduce")
    return values.withOrigins(values.join(outcome, Value::unknown()), origins);
  if (site.name.starts_with("find") && !site.name.ends_with("Index"))
    return values.join(element, Value::unknown(origins));
  Value kept = element;
  if (site.name == "filter" && outcome.term)
    kept = values.computed(
        element, {.kind = Term::Kind::When,
                  .left = element,
                  .guards = tracer.arena().make<Guard>(values.asCondition(outcome), true,
                                                       Guard::Form::Enclosing, site.at, loop.head)});
  if (isOneOf(site.name, {"filter", "sort", "toSorted"})) {
    const Value list = values.listOf(kept, &tracer.module());
    list.first->object->filtersWhole = site.name == "filter" && !remaining.origins.has(Source::Cut);
    return values.withOrigins(list, origins.without({Source::Extended}));
  }
  const Value answer = Value::unknown(origins.without(dataMarks));
  // The list may be empty.
  if (outcome.term && (site.name == "some" || site.name == "every"))
    return values.computed(
        answer,
        {site.name == "some" ? Term::Kind::And : Term::Kind::Or, {}, values.asCondition(remaining), outcome});
  return answer;
}

Value withReceiver(Tracer& tracer, const Value& function, const Value& self) {
  const Atom* atom = function.find(Kind::Closure);
  if (!atom || atom->closure->function->isArrow || !self.has(Kind::Object) ||
      std::ranges::equal(self.atoms(), atom->closure->self.atoms()))
    return function;
  Closure& rebound = *tracer.arena().make<Closure>(*atom->closure);
  rebound.self = self;
  return tracer.values().of(rebound);
}

bool registersCallback(std::string_view method) {
  return isOneOf(method, {"addEventListener", "addListener", "on", "once", "subscribe", "observe",
                          "observeDeep", "get", "post", "put", "patch", "delete", "all", "use", "tool",
                          "registerTool", "resource", "prompt", "setRequestHandler"});
}

std::optional<Value> callDataMethod(Tracer& tracer, const CallSite& site) {
  Values& values = tracer.values();
  const std::string_view name = site.name;
  const Value& receiver = site.receiver;
  if (receiver.isUnset())
    return std::nullopt;
  if (isOneOf(name, {"then", "catch", "finally"}))
    return chainPromise(tracer, site);
  if (name == "waitUntil")
    return waitUntil(tracer, site, {});
  if (name == "bind" && receiver.count == 0 && site.arguments.size() == 1)
    return receiver;
  if (receiver.has(Kind::Closure) || receiver.has(Kind::Global))
    if (const std::optional<Value> result = callFunctionMethod(tracer, site))
      return result;
  const Atom* object = receiver.find(Kind::Object);
  if (object && object->object->shape == Object::Shape::Instance)
    return std::nullopt;

  const bool takesCallback =
      std::ranges::any_of(site.arguments, [](const Value& value) { return value.has(Kind::Closure); });
  if (!site.arguments.empty() && isOneOf(name, {"forEach", "map", "flatMap", "filter", "find", "findLast",
                                                "findIndex", "some", "every", "reduce", "sort", "toSorted"}))
    return iterate(tracer, site);
  if (receiver.has(Kind::Time))
    if (const std::optional<Value> result = callDateMethod(tracer, site))
      return result;
  // A queue from a package, such as p-queue, runs the function that is added to it.
  if (name == "add" && takesCallback && !object)
    return std::nullopt;
  if (isOneOf(name, {"push", "unshift", "add", "set"}) && site.arguments.size() > (name == "set" ? 1 : 0))
    return insert(tracer, site);
  if (takesCallback && !object)
    return std::nullopt;
  if (name == "clear")
    tracer.noteEmptying(receiver, site.at);
  if (isOneOf(name, {"pop", "shift", "delete", "splice"}))
    tracer.noteMutation(receiver, "", Values::nothing(), site.at);
  if (isOneOf(name, {"get", "at", "pop", "shift"}))
    return values.join(values.elementOf(receiver), Value::unknown());
  if (isOneOf(name, {"values", "slice", "splice", "reverse", "flat", "toArray"})) {
    // A list that is cut to length does not grow.
    Value element = values.elementOf(receiver);
    element.origins = values.origins().join(element.origins.without({Source::Extended}),
                                            values.deepOrigins(site.arguments).without(dataMarks));
    return object ? values.withOrigins(values.listOf(element, &tracer.module()), element.origins)
                  : Value::unknown(element.origins);
  }
  if (name == "fill" && object)
    return values.listOf(site.argument(0), &tracer.module());
  if (name == "entries" && object)
    return values.listOf(values.listOf(values.elementOf(receiver), &tracer.module()), &tracer.module());
  if (name == "concat")
    return values.join(receiver, Value::unknown(values.deepOrigins(site.arguments).with(Source::Extended)));
  if (name == "deserializeAttachment")
    return readFromSocket(tracer, site);
  if (name == "getTime")
    return epochOf(values, asDates(values, receiver, false));
  if (isOneOf(name, {"valueOf", "trim"}))
    return asDates(values, receiver, false);
  if (isOneOf(name, {"has", "includes", "startsWith", "endsWith", "delete", "clear", "indexOf"}))
    return Value::unknown(values.origins()
                              .join(values.deepOrigins(receiver), values.deepOrigins(site.arguments))
                              .without(dataMarks));
  if (name == "accept" && site.arguments.empty() && receiver.origins.hasAny({Source::Stream, Source::Remote}))
    tracer.flow().add(receiver.origins.has(Source::Stream) ? Effect::AcceptSocket : Effect::OpenSocket,
                      site.at);
  if (name == "send" || name == "close") {
    Step& step = tracer.flow().add(Effect::Send, site.at);
    step.name = name;
    step.value = values.derivedFrom(site.arguments);
  }
  if (isOneOf(name, {"json", "text", "arrayBuffer", "formData", "blob", "bytes"}) && site.arguments.empty() &&
      receiver.count == 0 && receiver.origins.sources == Sources{Source::Input})
    tracer.flow().add(Effect::ReadBody, site.at);
  if (name == "dup" && site.arguments.empty())
    return values.join(receiver, values.of(Kind::Duplicate, site.at.text()));
  if (name == "dispose")
    tracer.flow().add(Effect::Dispose, site.at).value = receiver;
  return std::nullopt;
}

} // namespace durable::models
