#include "checks/trace/builtins/builtins.h"
#include "parsers/text.h"

namespace durable::models {
namespace {

using Kind = Atom::Kind;

/// A variable and a binding look alike on `env`. These are the methods that show it to be data.
bool isDataMethod(std::string_view name) {
  return isOneOf(name, {"split",      "trim",      "trimEnd",  "trimStart",   "replace",     "replaceAll",
                        "startsWith", "endsWith",  "includes", "toLowerCase", "toUpperCase", "toString",
                        "slice",      "substring", "match",    "map",         "filter",      "forEach",
                        "some",       "every",     "join",     "indexOf",     "concat",      "charAt",
                        "padStart",   "padEnd",    "toFixed",  "equals"});
}

/// Methods of bindings that only build a request, or that return before anything is sent.
bool isSynchronous(std::string_view name) {
  return isOneOf(name, {"prepare", "bind", "withSession", "gateway", "autorag", "input", "transform",
                        "jurisdiction", "writeDataPoint", "getEntrypoint", "getDurableObjectClass",
                        "getTcpPort", "dup"});
}

Value callContext(Tracer& tracer, std::string_view method, const CallSite& site) {
  if (method == "waitUntil")
    return waitUntil(tracer, site);
  if (method == "blockConcurrencyWhile") {
    const Value result = tracer.callBack(site.argument(0), {}, site.at, true);
    tracer.consume(result, Timing::Gate, site.at);
    return result;
  }
  if (method == "acceptWebSocket")
    tracer.flow().add(Effect::AcceptHibernatable, site.at).value = site.argument(0);
  // A reset ends every timer.
  if (method == "abort")
    tracer.flow().add(Effect::ClearTimer, site.at).name = "ctx.abort";
  if (method == "getTags")
    return readFromSocket(tracer, site);
  return method == "getWebSockets" ? Value::unknown(Sources{Source::Sockets, Source::Socket})
                                   : Value::unknown();
}

Value callBinding(Tracer& tracer, const Atom& binding, const CallSite& site) {
  Values& values = tracer.values();
  const std::string_view method = binding.member;
  if (isOneOf(method, {"idFromName", "idFromString", "newUniqueId"}))
    return values.of(Atom{Kind::ObjectId}, values.deepOrigins(site.arguments));
  if (method == "getByName" || (method == "get" && (site.argument(0).has(Kind::ObjectId) ||
                                                    tracer.bindings().objects.contains(binding.text))))
    return makeStub(tracer, binding.text, site);
  if (binding.text == "facets")
    return method == "get" ? makeStub(tracer, binding.text, site) : Values::nothing();
  const Term* statement =
      site.receiver.term && site.receiver.term->kind == Term::Kind::Statement ? site.receiver.term : nullptr;
  if (method == "prepare" || (statement && method == "bind")) {
    Object& parameters = tracer.newObject(Object::Shape::List);
    parameters.items = site.arguments;
    const Origins bound = statement ? values.deepOrigins(site.arguments) : Origins();
    return values.computed(values.withOrigins(values.of(Kind::Binding, binding.text), bound),
                           {.kind = Term::Kind::Statement,
                            .left = statement ? statement->left : site.argument(0),
                            .right = statement ? values.of(parameters) : Value()});
  }
  // With no method it is `ctx.exports.Name(...)`, which only makes a binding.
  if (isSynchronous(method) || method.empty())
    return values.of(Kind::Binding, binding.text);
  if (isDataMethod(method))
    return Value::unknown(values.origins().join(site.receiver.origins, {{Source::Config}}));
  Step& step = addRemote(tracer, site, binding.text);
  if (method == "run" && site.argument(1).option("tools"))
    step.traits.add(Trait::ModelWithTools);
  return tracer.startPromise(step, statement ? runRemoteStatement(tracer, *statement, step)
                                             : Value::unknown(Source::Remote));
}

Value callContainer(Tracer& tracer, std::string_view method, const CallSite& site) {
  if (isSynchronous(method))
    return tracer.values().of(Kind::Container);
  if (isOneOf(method, {"start", "signal"}))
    return Values::nothing();
  Step& step = addRemote(tracer, site, "container");
  if (method == "monitor")
    step.traits.add(Trait::ContainerMonitor);
  return tracer.startPromise(step, Value::unknown(Source::Remote));
}

} // namespace

// Source: @cloudflare/workers-types. These are the ones that code tests for before it calls them.
bool isPlatformMethod(const Value& value) {
  return value.count == 1 && !value.open && (value.has(Kind::Context) || value.has(Kind::Storage)) &&
         isOneOf(value.first->member, {"setAlarm", "getAlarm", "deleteAlarm", "acceptWebSocket",
                                       "getWebSockets", "waitUntil", "blockConcurrencyWhile"});
}

Value platformMember(Tracer& tracer, const Atom& object, std::string_view name, Location at) {
  Values& values = tracer.values();
  if (object.kind == Kind::Env) {
    Value binding = values.of(Atom{Kind::Binding, false, name}, {{Source::Config}});
    if (tracer.bindings().versions.contains(name))
      binding.origins.sources.add(Source::Version);
    binding.open = true;
    return binding;
  }
  if (object.kind == Kind::Context && object.member.empty()) {
    if (name == "storage")
      return values.of(Atom{.kind = Kind::Storage, .number = object.number});
    if (name == "container")
      return values.of(Kind::Container);
    if (name == "exports")
      return values.of(Kind::Env);
    if (name == "facets")
      return values.of(Kind::Binding, name);
    if (name == "id" || name == "props")
      return Value::unknown(Sources{Source::Config, Source::Identity});
  }
  if (object.kind == Kind::Storage && isOneOf(name, {"sql", "kv", "raw"}))
    return name == "sql" ? values.of(Kind::Sql) : values.of(Atom{Kind::Storage, name == "kv"});
  if (object.kind == Kind::Container && name == "running")
    return Value::unknown(Source::Remote);
  if (object.kind == Kind::Provided && object.member.empty())
    return frameworkMember(tracer, *object.type, name, at).value_or(Value::unknown(Source::Unresolved));
  Atom method = object;
  const bool rebinds = name == "bind" && !object.member.empty() && object.kind != Kind::Binding;
  method.member = rebinds ? object.member : name;
  method.text = rebinds && object.kind < Kind::Env ? "bind" : object.text;
  Value value = values.of(method);
  value.open = object.kind >= Kind::Binding;
  return value;
}

Value readFromSocket(Tracer& tracer, const CallSite& site) {
  tracer.flow().add(Effect::Read, site.at).place = &tracer.values().origins().stored("socket attachment");
  return Value::unknown(Source::Sockets);
}

Step& addRemote(Tracer& tracer, const CallSite& site, std::string_view target) {
  noteAppend(tracer, site);
  Step& step = tracer.flow().add(Effect::Remote, site.at);
  step.name = site.name;
  step.target = target;
  step.arguments = site.arguments;
  if (isOneOf(site.name, {"fetch", "containerFetch"}))
    step.traits.add(Trait::Fetches);
  tracer.values().handOut(site.arguments);
  return step;
}

Value makeStub(Tracer& tracer, std::string_view binding, const CallSite& site) {
  Step& step = tracer.flow().add(Effect::MakeStub, site.at);
  step.name = site.name;
  step.target = binding;
  step.arguments = site.arguments;
  return tracer.values().of(Atom{.kind = Kind::Stub, .text = binding, .step = &step});
}

Value callPlatform(Tracer& tracer, const Atom& callee, const CallSite& site) {
  if (callee.kind < Kind::Env && callee.text == "bind") {
    Atom bound = callee;
    bound.text = {};
    return tracer.values().of(bound);
  }
  switch (callee.kind) {
  case Kind::Context: return callContext(tracer, callee.member, site);
  case Kind::Storage: return callStorage(tracer, callee, site);
  case Kind::Sql: return callee.member == "exec" ? runSql(tracer, site) : Value::unknown();
  case Kind::Binding: return callBinding(tracer, callee, site);
  case Kind::Container: return callContainer(tracer, callee.member, site);
  case Kind::Client: return callClient(tracer, callee, site);
  case Kind::Query: return callQueryBuilder(tracer, callee, site);
  case Kind::Stub: {
    if (isDataMethod(callee.member) || isSynchronous(callee.member))
      return Value::unknown();
    Step& step = addRemote(tracer, site, callee.text);
    step.name = callee.member;
    step.traits =
        callee.member == "fetch" ? Traits{Trait::ToObject, Trait::Fetches} : Traits{Trait::ToObject};
    step.value = site.receiver;
    return tracer.startPromise(step, Value::unknown(Source::Remote));
  }
  default: return tracer.callUnresolved(site);
  }
}

} // namespace durable::models
