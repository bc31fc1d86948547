#include "checks/platform/packages.h"
#include "checks/trace/builtins/builtins.h"
#include "parsers/text.h"

#include <cmath>

namespace durable::models {
namespace {

using Kind = Atom::Kind;

bool isGivenStorage(const CallSite& site) {
  bool found = false;
  for (const Value& argument : site.arguments)
    forEachAtomWithin(argument, [&](const Atom& atom) {
      found |= atom.kind == Kind::Storage || atom.kind == Kind::Sql || atom.kind == Kind::Context ||
               atom.kind == Kind::Query;
    });
  return found;
}

/// A query builder, a bound `exec` or a framework's tag.
bool isGivenWayToSql(const CallSite& site) {
  bool found = false;
  for (const Value& argument : site.arguments)
    forEachAtomWithin(argument, [&](const Atom& atom) {
      found |= (atom.kind == Kind::Query && !atom.step && atom.text.empty()) ||
               (atom.kind == Kind::Sql && atom.member == "exec") ||
               (atom.kind == Kind::Provided && atom.member == "sql");
    });
  return found;
}

/// A package's function that is given a class at the top of a module wraps it or mixes into it.
std::optional<Value> wrappedClass(Tracer& tracer, const CallSite& site) {
  if (!tracer.isAtModuleLevel() || site.isNew())
    return std::nullopt;
  for (const Value& argument : site.arguments)
    if (const ClassValue* type = tracer.classOf(argument, tracer.module())) {
      if (type->definition)
        return tracer.values().of(*type);
      ClassValue& mixed = *tracer.arena().make<ClassValue>(*type);
      mixed.opaque = true;
      return tracer.values().of(mixed);
    }
  return std::nullopt;
}

void noteTimerOwner(Tracer& tracer, const TimerOwner& owner, const CallSite& site) {
  bool mayBeOff = false;
  for (const Value& argument : site.arguments)
    forEachAtomWithin(argument, [&](const Atom& atom) {
      const Value* option = atom.kind == Kind::Object ? atom.object->slot(owner.option) : nullptr;
      mayBeOff |= option && option->truth() != true;
    });
  if (mayBeOff)
    return;
  Step& step = tracer.flow().add(Effect::LibraryTimer, site.at);
  step.target = owner.package;
  step.name = owner.name;
}

/// A delay in seconds, or a date, as a time.
Value timeOf(Values& values, const Value& when) {
  constexpr double millisecondsPerSecond = 1000;
  Value time{nullptr, 0, when.open, when.unstable, when.origins};
  for (const Atom& atom : when.atoms())
    if (atom.kind == Kind::Number || atom.kind == Kind::Time)
      time = values.join(
          time,
          values.numeric(Kind::Time, atom.number * (atom.kind == Kind::Number ? millisecondsPerSecond : 1)));
  time.open |= time.count == 0;
  return time;
}

/// `addMinutes(date, 5)`, `ms("5m")`.
std::optional<Value> timeFromPackage(Values& values, const Atom& callee, const CallSite& site) {
  if (const std::optional<double> unit = dateShiftOf(callee.text, callee.member))
    return asDates(values,
                   values.binary("+", site.argument(0),
                                 values.binary("*", site.argument(1), values.numeric(Kind::Number, *unit))));
  if (callee.text == "dayjs" && callee.member == "default")
    return asDates(values, site.arguments.empty()
                               ? values.of(Atom{.kind = Kind::Time, .number = 0}, {{Source::Clock}})
                               : site.argument(0));
  const std::optional<double> length = durationFrom(callee.text, site.argument(0).string());
  return length ? std::optional(values.numeric(Kind::Number, *length)) : std::nullopt;
}

Value schedule(Tracer& tracer, const ClassValue& type, Provided effect, const CallSite& site) {
  Values& values = tracer.values();
  const size_t first = effect == Provided::Queue ? 0 : 1;
  const Value when = first == 0 ? values.numeric(Kind::Number, 0) : site.argument(0);
  Step& step = tracer.flow().add(Effect::Arm, site.at);
  step.traits.add(Trait::Scheduled);
  step.value = timeOf(values, when);
  if (isEpoch(when))
    step.traits.add(Trait::EpochAsDelay);
  if (type.framework->callbacksOption.empty() && !site.argument(first).open)
    step.traits.add(Trait::CallsMethod);
  step.name = site.argument(first).string();
  step.target = when.constant() && when.first->isExactString() ? when.string() : "";
  step.arguments = site.arguments.subspan(std::min(first + 1, site.arguments.size()));
  for (const Atom& atom : site.argument(first).atoms())
    if (atom.isExactString())
      tracer.noteScheduled(atom.text);

  const bool repeats = effect == Provided::ScheduleEvery;
  if (repeats || when.has(Kind::String))
    step.traits.add(Trait::Recurring);
  const auto& since =
      repeats ? type.framework->deduplicatesIntervalSince : type.framework->deduplicatesCronSince;
  const Value options = site.argument(first + 2);
  const Value* idempotent = options.option("idempotent");
  if (idempotent ? idempotent->truth() != false
                 : options.open || (step.has(Trait::Recurring) && since && *since <= type.version))
    step.traits.add(Trait::Deduplicated);
  return values.join(Value::unknown(), values.ofStep(Kind::Pending, nullptr));
}

/// The framework has it in memory, so it is read as a field is.
Value recallStored(Tracer& tracer, std::string_view key, Location at) {
  Step& read = tracer.flow().add(Effect::Recall, at);
  read.place = &tracer.values().origins().stored(key);
  read.value = storedValue(tracer, key);
  return tracer.values().resultOf(read, read.value);
}

Value partOf(Tracer& tracer, const Framework& part, Version version) {
  const ClassValue* type =
      tracer.arena().make<ClassValue>(ClassValue{.framework = &part, .version = version});
  return tracer.values().of(Atom{.kind = Kind::Provided, .type = type});
}

/// `new Scheduler({ callbacks })`, `Lifecycle.install(this)`.
Value makePart(Tracer& tracer, const Framework& part, const CallSite& site) {
  if (const Value* callbacks = site.argument(0).option(part.callbacksOption))
    tracer.noteCallbacks(*callbacks);
  // What the object queues for its own `onJob` is not modelled.
  if (const Atom* host = site.argument(0).find(Kind::Object);
      host && host->object->type && host->object->type->find("onJob").member)
    tracer.escape(site.argument(0), site.at);
  return partOf(tracer, part, Version::latest());
}

} // namespace

Value callPackage(Tracer& tracer, const Atom& callee, const CallSite& site) {
  Values& values = tracer.values();
  const std::string_view specifier = callee.text;
  const std::string_view name = callee.member;
  if (specifier == "cloudflare:workers" && name == "waitUntil")
    return waitUntil(tracer, site);
  if (const std::optional<Value> wrapped = wrappedClass(tracer, site))
    return *wrapped;
  if (const Framework* part = findFrameworkPart(specifier, name))
    return makePart(tracer, *part, site);
  if (Object* self = tracer.self(); self && self->type->framework && givesCurrentAgent(specifier, name)) {
    Object& context = tracer.newObject(Object::Shape::Record);
    values.setSlot(context, "agent", values.of(*self), true);
    values.addElement(context, Value::unknown(Source::Unresolved));
    return values.of(context);
  }
  if (describesTool(specifier, name) && tracer.isAtModuleLevel())
    return site.argument(0);
  if (servesSession(specifier, name))
    tracer.noteSession(site.argument(1));
  if (const Atom* binding = site.argument(0).find(Kind::Binding); makesStub(specifier, name))
    return values.join(makeStub(tracer, binding ? binding->text : "",
                                {site.at, name, site.receiver, site.arguments, site.node}),
                       values.ofStep(Kind::Pending, nullptr));
  if (makesRandomValue(specifier, name))
    return Value::unknown(Source::Random);
  if (sleeps(specifier, name))
    return sleep(tracer, site);
  if (exportsGlobalTimers(specifier))
    return callGlobal(tracer, {Kind::Global, false, name}, site);
  if (const std::optional<Value> time = timeFromPackage(values, callee, site))
    return *time;
  if (mapsConcurrently(specifier) && site.arguments.size() > 1) {
    const CallSite each{site.at, "map", site.argument(0), site.arguments.subspan(1)};
    const Value promises = iterate(tracer, each);
    return combinePromises(tracer, "all", {site.at, "all", {}, tracer.arena().copy(std::array{promises})});
  }
  if (const std::optional<Value> built = callDrizzle(tracer, callee, site))
    return *built;
  if (listsMigrations(specifier, name))
    return runListedMigrations(tracer, callee, site);
  if (const std::optional<Value> list = makeSizedList(tracer, callee, site))
    return *list;
  if (isLogger(specifier) &&
      std::ranges::none_of(site.arguments, [](const Value& it) { return it.has(Kind::Closure); }))
    return values.of(Kind::Package, specifier);
  // A schema that may limit or change its data is left as code out of view.
  if (isValidator(specifier) && !site.arguments.empty() && validatorCallNamed(name) == ValidatorCall::Checks)
    return values.derivedFrom(site.arguments);
  if (isValidator(specifier) && validatorCallNamed(name) == ValidatorCall::Builds &&
      !values.deepOrigins(site.arguments).has(Source::Unresolved) &&
      std::ranges::none_of(site.arguments, [](const Value& it) { return it.has(Kind::Closure); }))
    return values.of(Kind::Package, specifier);
  if (const TimerOwner* owner = findTimerOwner(specifier, name))
    noteTimerOwner(tracer, *owner, site);
  // Of the query builders, only Drizzle has its schema followed.
  if (name != "drizzle" &&
      (isGivenWayToSql(site) || (isQueryBuilder(specifier) && site.isNew() && isGivenStorage(site))))
    noteUnseenSql(tracer, site.at);
  if (isQueryBuilder(specifier) && (name == "drizzle" || site.isNew()))
    return isGivenStorage(site) || contains(specifier, "durable") ? values.of(Kind::Query)
                                                                  : values.of(Kind::Client, specifier);
  if (!usesNetwork(specifier, name) && !isAmongPackages(specifier, tracer.bindings().remotePackages))
    return tracer.callUnresolved(site);
  const bool makesClient = site.isNew() || (name.starts_with("create") && site.receiver.isUnset());
  return makesClient ? values.of(Kind::Client, specifier)
                     : callClient(tracer, {Kind::Client, false, specifier, name}, site);
}

Value callClient(Tracer& tracer, const Atom& client, const CallSite& site) {
  if (client.member == "stopAutoRefresh")
    tracer.flow().add(Effect::ClearTimer, site.at).name = client.member;
  if (isOneOf(client.member, {"map", "forEach", "filter", "then", "catch"}) &&
      site.argument(0).has(Kind::Closure))
    return callDataMethod(tracer, site).value_or(Value::unknown());
  if (client.member == "transaction")
    return tracer.callBack(site.argument(0), {tracer.values().of(Kind::Client, client.text)}, site.at);
  // Most calls in a chain only build the request. The one that something waits for becomes remote.
  Step& step = tracer.flow().add(Effect::Join, site.at);
  step.traits.add(Trait::Tentative);
  step.timing = Timing::Held;
  step.name = site.name;
  step.target = client.text;
  step.arguments = site.arguments;
  if ((callsModel(client.text) && site.argument(0).option("tools")) ||
      (client.step && client.step->has(Trait::ModelWithTools)))
    step.traits.add(Trait::ModelWithTools);
  if (const Value* tools = callsModel(client.text) ? site.argument(0).option("tools") : nullptr)
    tracer.leaveTools(*tools);
  const Value answer = isQueryBuilder(client.text) ? buildRemoteStatement(tracer, client.step, step, site)
                                                   : Value::unknown(Source::Remote);
  Value chain =
      tracer.values().of(Atom{.kind = Kind::Client, .text = client.text, .step = &step}, answer.origins);
  chain.open = true;
  tracer.values().handOut(site.arguments);
  return tracer.values().resultOf(step, chain);
}

std::optional<Value> frameworkMember(Tracer& tracer, const ClassValue& type, std::string_view name,
                                     Location at) {
  const ProvidedMember* member = type.framework ? type.framework->provides(name, type.version) : nullptr;
  if (!member)
    return std::nullopt;
  const Provided effect = member->effect;
  if (effect == Provided::StoredValue)
    return recallStored(tracer, name, at);
  if (effect == Provided::Part)
    return partOf(tracer, *member->part, type.version);
  if (effect == Provided::Name)
    return Value::unknown(Sources{Source::Config, Source::Identity});
  if (effect == Provided::Storage)
    return tracer.values().of(Kind::Storage);
  return tracer.values().of(Atom{.kind = Kind::Provided, .member = name, .type = &type},
                            {effect == Provided::Sockets ? Sources{Source::Sockets} : Sources()});
}

Value callFramework(Tracer& tracer, const Atom& callee, const CallSite& site) {
  const ClassValue& type = *callee.type;
  Flow& flow = tracer.flow();
  const ProvidedMember* member = type.framework->provides(callee.member, type.version);
  tracer.values().handOut(site.arguments);
  const Value done = tracer.values().join(Value::unknown(), tracer.values().ofStep(Kind::Pending, nullptr));
  const auto callback = [&] {
    const auto found =
        std::ranges::find_if(site.arguments, [](const Value& value) { return value.has(Kind::Closure); });
    return found == site.arguments.end() ? Values::nothing() : *found;
  };
  switch (member ? member->effect : Provided::Part) {
  case Provided::GetState: return recallStored(tracer, "state", site.at);
  case Provided::Host: return tracer.values().join(tracer.values().of(Kind::Binding, "parent"), done);
  case Provided::Stub:
    return tracer.values().join(makeStub(tracer, "", site), tracer.values().ofStep(Kind::Pending, nullptr));
  case Provided::Sockets: return Value::unknown(Source::Sockets);
  case Provided::Broadcast: {
    Step& step = flow.add(Effect::Send, site.at);
    step.name = "send";
    step.value =
        tracer.values().derivedFrom(site.arguments.first(std::min<size_t>(1, site.arguments.size())));
    return Values::nothing();
  }
  case Provided::SetState: addWrite(tracer, "state", site.argument(0), site.at); return Values::nothing();
  case Provided::DurableWrite: addWrite(tracer, callee.member, site.argument(0), site.at); return done;
  case Provided::SqlTag:
    if (site.name == "bind")
      return site.receiver;
    return runSql(tracer, site, SqlCall::Form::Tag);
  case Provided::Schedule:
  case Provided::ScheduleEvery:
  case Provided::Queue: return schedule(tracer, type, member->effect, site);
  case Provided::CancelSchedule: flow.add(Effect::Disarm, site.at).traits.add(Trait::Scheduled); return done;
  case Provided::ReadSchedules: return tracer.values().withOrigins(done, {{Source::PendingAlarm}});
  case Provided::RunsCallback: return tracer.callBack(callback(), {Value::unknown()}, site.at, true);
  case Provided::KeepsAlive: {
    const Value result = tracer.callBack(callback(), {}, site.at, true);
    if (Step* step = tracer.flow().activation().steps.back(); step->at == site.at)
      step->traits.add(Trait::KeptAlive);
    return result;
  }
  case Provided::Remote:
    return tracer.startPromise(addRemote(tracer, site, type.framework->name), Value::unknown(Source::Remote));
  case Provided::Wipe:
    flow.add(Effect::Wipe, site.at).place = &tracer.values().origins().stored("");
    return done;
  case Provided::Fiber:
    // The hook that the framework has by default drops the fiber, and so does one that only logs.
    if (const std::string_view hook = type.framework->fiberHook;
        !type.opaque && !(type.find(hook).member && tracer.acts(hook)))
      return tracer.callBack(callback(),
                             {tracer.values().of(Atom{.kind = Kind::Provided, .member = {}, .type = &type})},
                             site.at, true);
    [[fallthrough]];
  case Provided::Recovered: {
    Step& step = flow.add(Effect::Recovered, site.at);
    step.name = callee.member;
    tracer.callLater(step, callback());
    return tracer.startPromise(step, Value::unknown(Source::Remote));
  }
  default: return tracer.callUnresolved(site);
  }
}

} // namespace durable::models
