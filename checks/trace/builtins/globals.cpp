#include "checks/trace/builtins/builtins.h"
#include "parsers/text.h"

#include <cmath>
#include <cstdlib>

namespace durable::models {
namespace {

using Kind = Atom::Kind;

Value startTimer(Tracer& tracer, Effect effect, const Value& delay, const CallSite& site) {
  Step& step = tracer.flow().add(effect, site.at);
  step.timing = Timing::Timer;
  step.value = delay;
  step.arguments = site.arguments;
  tracer.callLater(step, site.argument(0));
  return tracer.values().ofStep(Kind::Timer, &step);
}

Value clearTimer(Tracer& tracer, const CallSite& site) {
  Step& step = tracer.flow().add(Effect::ClearTimer, site.at);
  step.value = site.argument(0);
  if (const ir::Node* handle = site.node ? site.node->optional(1) : nullptr;
      handle && handle->kind == ir::Kind::Member)
    step.name = handle->text;
  return Values::nothing();
}

Value now(Tracer& tracer) {
  return tracer.values().of(Atom{.kind = Kind::Time, .number = 0}, {{Source::Clock}});
}

/// With every argument known, the one that wins. Otherwise any of them.
Value extreme(Values& values, const CallSite& site, bool least) {
  Value any;
  for (const Value& argument : site.arguments)
    any = values.join(any, argument);
  const bool allKnown = std::ranges::all_of(
      site.arguments, [](const Value& value) { return value.count == 1 && value.has(Kind::Number); });
  if (any.count == 0 || !allKnown) {
    // A floor under an unknown amount says nothing of the amount.
    if (!least && std::ranges::any_of(site.arguments, [](const Value& value) { return value.count == 0; }))
      return any.has(Kind::Time)
                 ? values.join(Value::unknown(any.origins), values.numeric(Kind::Time, NAN))
                 : values.computed(Value::unknown(any.origins),
                                   {Term::Kind::Arithmetic, "max", site.argument(0), site.argument(1)});
    // The later of two times is never before either.
    for (const Value& argument : site.arguments)
      if (const std::optional<double> floor =
              least || argument.open ? std::nullopt : argument.least(Kind::Time))
        any = values.filter(
            any, [&](const Atom& atom) { return atom.kind != Kind::Time || !(atom.number < *floor); });
    any.open |= any.count == 0;
    return values.computed(
        any, {Term::Kind::Arithmetic, least ? "min" : "max", site.argument(0), site.argument(1)});
  }
  const Atom winner{.kind = Kind::Number, .number = *(least ? any.least() : any.greatest())};
  any.term = nullptr;
  return values.withAtoms(any, {&winner, 1});
}

/// Keeps numbers and times as they are, and forgets anything else.
Value asNumber(Values& values, const Value& value) {
  Value number = values.filter(value, [](const Atom& atom) {
    return atom.kind == Kind::Number || atom.kind == Kind::Time || atom.kind == Kind::EpochSeconds;
  });
  number.open |= number.count != value.count;
  for (const Atom& atom : value.atoms())
    if (atom.isExactString() && !atom.text.empty() &&
        atom.text.find_first_not_of("0123456789") == std::string::npos)
      number = values.join(
          number, values.numeric(Kind::Number, std::strtod(std::string(atom.text).c_str(), nullptr)));
  return number;
}

/// Its two ends, so that a jitter leaves a delay known.
Value randomFraction(Values& values) {
  Value ends = values.join(values.numeric(Kind::Number, 0), values.numeric(Kind::Number, 1));
  ends.unstable = true;
  return values.withOrigins(ends, {{Source::Random}});
}

Value callMath(Values& values, std::string_view name, const CallSite& site) {
  if (name == "random")
    return randomFraction(values);
  if (name == "min" || name == "max")
    return extreme(values, site, name == "min");
  if (name == "pow")
    return values.binary("**", site.argument(0), site.argument(1));
  return isOneOf(name, {"floor", "ceil", "round", "trunc"}) ? asNumber(values, site.argument(0))
                                                            : values.derivedFrom(site.arguments);
}

Value callObject(Tracer& tracer, std::string_view name, const CallSite& site) {
  Values& values = tracer.values();
  const Value first = site.argument(0);
  if (isOneOf(name, {"freeze", "seal"}))
    return first;
  if (name == "values" || name == "entries") {
    const Value element = values.elementOf(first);
    return values.listOf(name == "values" ? element : values.listOf(element, &tracer.module()),
                         &tracer.module());
  }
  // `Object.assign(this, { state, env })` only sets fields.
  if (const Atom* self = first.constant(), *fields = site.argument(1).constant();
      name == "assign" && site.arguments.size() == 2 && self && self->kind == Kind::Object &&
      self->object->type && fields && fields->kind == Kind::Object && fields->object->elements.isUnset() &&
      std::ranges::all_of(fields->object->slots, [](const Slot& it) {
        return it.value.has(Kind::Context) || it.value.has(Kind::Env) || it.value.has(Kind::Storage);
      })) {
    for (const Slot& slot : fields->object->slots)
      values.setSlot(*self->object, slot.name, slot.value, true);
    return first;
  }
  if (isOneOf(name, {"assign", "defineProperty", "defineProperties", "setPrototypeOf"}) &&
      first.has(Kind::Object) && first.find(Kind::Object)->object->type)
    tracer.escape(first, site.at);
  if (name != "assign")
    return values.derivedFrom(site.arguments);
  Value merged = values.join(first, values.derivedFrom(site.arguments));
  for (const Value& source : site.arguments.subspan(std::min<size_t>(1, site.arguments.size()))) {
    tracer.noteMutation(first, "", source, site.at);
    // A helper that is filled from storage may get any of its fields back.
    if (const Atom* helper = first.find(Kind::Object);
        helper && helper->object->type && source.origins.has(Source::Stored))
      for (const Slot& field : std::vector(helper->object->slots.begin(), helper->object->slots.end()))
        if (std::ranges::all_of(field.value.atoms(), [](const Atom& it) {
              return it.isData() || (it.kind == Kind::Object && !it.object->type);
            }))
          tracer.assignMember({helper, 1}, field.name, tracer.member(source, field.name, site.at), site.at);
    for (const Atom& target : first.atoms())
      if (target.kind == Kind::Object) {
        target.object->escaped = true;
        values.addElement(*target.object, values.derivedFrom({&source, 1}));
      }
    merged = values.join(merged, source);
  }
  return merged;
}

Value construct(Tracer& tracer, std::string_view name, const CallSite& site) {
  Values& values = tracer.values();
  if (name == "Promise")
    return newPromise(tracer, site);
  if (name == "Date")
    return asDates(values, site.arguments.empty() ? now(tracer) : asNumber(values, site.argument(0)));
  values.handOut(site.arguments);
  if (name == "Proxy") {
    // Its trap may put any method in place of the platform's.
    const Value target = site.argument(0);
    const Atom* platform = target.find(target.has(Kind::Context) ? Kind::Context : Kind::Storage);
    if (!platform || !site.argument(1).option("get"))
      return values.join(target, Value::unknown());
    tracer.escape(target, site.at);
    return values.of(Atom{.kind = platform->kind, .flag = platform->flag, .number = 1});
  }
  if (name == "WebSocket")
    tracer.flow().add(Effect::OpenSocket, site.at);
  if (isOneOf(name, {"Map", "Set", "WeakMap", "WeakSet"})) {
    Object& collection = tracer.newObject(Object::Shape::Collection);
    collection.isMap = name.ends_with("Map");
    collection.isWeak = name.starts_with("Weak");
    if (!site.arguments.empty()) {
      const Value entry = values.elementOf(site.argument(0));
      values.addElement(collection, collection.isMap ? values.elementOf(entry) : entry);
    }
    return values.of(collection);
  }
  Value made = values.derivedFrom(site.arguments);
  if (name.ends_with("Stream") || name == "WebSocketPair")
    made.origins.sources.add(Source::Stream);
  if (name == "WebSocketPair")
    made.origins.sources.add(Source::Socket);
  if (name == "Request")
    made.origins.sources.add(Source::Request);
  return made;
}

} // namespace

Value asDates(Values& values, Value times, bool areDates) {
  if (areDates && times.open && isEpoch(times))
    times = values.computed(times, {Term::Kind::Arithmetic, "date", times});
  if (!times.has(Kind::Time))
    return times;
  std::vector<Atom> atoms(times.atoms().begin(), times.atoms().end());
  for (Atom& atom : atoms)
    atom.flag = atom.kind == Kind::Time ? areDates : atom.flag;
  return values.withAtoms(times, atoms);
}

Value epochOf(Values& values, const Value& date) {
  return date.open ? values.computed(date, {Term::Kind::Arithmetic, "epoch", date}) : date;
}

bool isEpoch(const Value& value) {
  const auto isTimestamp = [](const Atom& it) {
    return (it.kind == Kind::Time && !it.flag) || it.kind == Kind::EpochSeconds;
  };
  const Term* term = value.term;
  if (term && term->kind == Term::Kind::Arithmetic)
    if (term->text == "epoch" || (isOneOf(term->text, {"+", "-"}) && term->right.constant() &&
                                  term->right.least() && isEpoch(term->left)))
      return true;
  // The present time plus an amount that is not known is one too.
  const bool isCertain = !value.open || (value.count == 1 && !value.unstable &&
                                         std::isnan(value.first->number) && (!term || term->text == "+"));
  return value.count > 0 && isCertain && std::ranges::all_of(value.atoms(), isTimestamp);
}

Value sleep(Tracer& tracer, const CallSite& site) {
  Step& step = tracer.flow().add(Effect::Sleep, site.at);
  step.value = site.argument(0);
  step.arguments = site.arguments;
  return tracer.startPromise(step, Values::nothing());
}

Value callGlobal(Tracer& tracer, const Atom& callee, const CallSite& site) {
  Values& values = tracer.values();
  const std::string_view name = callee.text;
  const std::string_view method = callee.member;
  if (name == "console")
    return Values::nothing();
  if (const std::optional<Value> list = makeSizedList(tracer, callee, site))
    return *list;
  if (site.isNew())
    return construct(tracer, name, site);
  if (name == "fetch") {
    Step& request = addRemote(tracer, site, "");
    request.traits.add(Trait::Fetches);
    return tracer.startPromise(request, Value::unknown(Source::Remote));
  }
  if (name == "setInterval" || name == "setTimeout")
    return startTimer(tracer, name == "setInterval" ? Effect::Interval : Effect::Timeout, site.argument(1),
                      site);
  if (name == "clearInterval" || name == "clearTimeout")
    return clearTimer(tracer, site);
  if (name == "scheduler" && method == "wait")
    return sleep(tracer, site);
  if (name == "AbortSignal" && method == "timeout") {
    const Value timer = startTimer(tracer, Effect::Timeout, site.argument(0), site);
    timer.first->step->traits.add(Trait::Unclearable);
    return timer;
  }
  if (name == "queueMicrotask") {
    tracer.letGo(tracer.callBack(site.argument(0), {}, site.at, true), site.at);
    return Values::nothing();
  }
  if (name == "Promise")
    return combinePromises(tracer, method, site);
  if (name == "Date" && method == "now")
    return now(tracer);
  if (name == "Date" && method == "parse")
    return epochOf(values, values.derivedFrom(site.arguments));
  if (name == "crypto" && isOneOf(method, {"randomUUID", "getRandomValues"}))
    return Value::unknown(Source::Random);
  if (name == "Math")
    return callMath(values, method, site);
  if (name == "Object")
    return callObject(tracer, method, site);
  if (isOneOf(method.empty() ? name : method, {"Number", "parseInt", "parseFloat"}))
    return asNumber(values, site.argument(0));
  if (name == "Boolean")
    return values.asCondition(site.argument(0));
  if (name == "structuredClone" || (name == "Array" && method == "from" && site.arguments.size() == 1))
    return site.argument(0);
  if (name == "require" && site.node && site.argument(0).has(Kind::String))
    return tracer.required(site.argument(0).string());
  if (isOneOf(name, {"JSON", "String", "Number", "Array", "Date", "Response", "URL", "Error", "Symbol",
                     "BigInt", "encodeURIComponent", "decodeURIComponent", "btoa", "atob", "isNaN",
                     "performance", "Uint8Array", "ArrayBuffer"}) &&
      !site.argument(1).has(Kind::Closure))
    return values.derivedFrom(site.arguments);
  return tracer.callUnresolved(site);
}

} // namespace durable::models
