#include "checks/trace/tracer.h"
#include "parsers/text.h"

// Where a request enters a plain Worker.
namespace durable {
namespace {

/// It has the form of `app.post(path, handler)`, in the style that Hono and itty-router share.
bool mayRegisterRoute(const ir::Node& node) {
  return node.kind == ir::Kind::Call && node[0].kind == ir::Kind::Member && node.operands.size() >= 3 &&
         isOneOf(node[0].text, {"get", "post", "put", "patch", "delete", "all", "use", "openapi"}) &&
         (node[0].text == "openapi" || node[1].kind == ir::Kind::String || node[1].kind == ir::Kind::Name ||
          node[1].kind == ir::Kind::Member);
}

template <typename Definition>
bool isInsideAny(const std::vector<const Definition*>& definitions, const ir::Node& node) {
  return std::ranges::any_of(definitions, [&](const Definition* it) { return it->span.contains(node.span); });
}

/// `{ fetch() {} }`, which may be exported through a wrapper such as Sentry's.
bool isHandlerObject(const ir::Module& script, const ir::Node& node) {
  return node.kind == ir::Kind::Object && std::ranges::count(node.operands, "fetch", &ir::Node::text) > 0 &&
         !isInsideAny(script.functions, node);
}

} // namespace

const ClassValue& Tracer::workerIn(const ir::Module& script) {
  const ir::Class& definition = *arena_.make<ir::Class>();
  return *arena_.make<ClassValue>(
      ClassValue{.definition = &definition,
                 .scope = &frameOf(script),
                 .index = &memberIndexes_.try_emplace(&definition, definition).first->second,
                 .isWorker = true});
}

std::vector<Tracer::Route> Tracer::enterWorker() {
  Frame& frame = *self_->type->scope;
  const ir::Module& script = *frame.module;
  const Value env = values_.of(Atom::Kind::Env);
  const Value context = values_.of(Atom::Kind::Context);
  std::vector<Route> routes;
  const auto add = [&](std::string_view path, Value handler) {
    // Source: chanfana's `OpenAPIRoute`, a class that is made for each request.
    if (const Atom* type = handler.find(Atom::Kind::Class))
      handler = member(instantiate(*type->type, {script.at({}), "constructor"}), "handle", script.at({}));

    Activation* code = enterClosure(handler, std::array{Value::unknown(Source::Input), env, context});
    if (code && std::ranges::count(routes, code, &Route::code) == 0)
      routes.push_back({path, code});
  };
  const auto addFetchOf = [&](Value handlers) {
    if (const Atom* type = handlers.find(Atom::Kind::Class)) {
      if (type->type->otherPlatformBase != "WorkerEntrypoint")
        return;
      handlers =
          instantiate(*type->type, {script.at({}), "constructor", {}, arena_.copy(std::array{context, env})});
      values_.setSlot(*handlers.first->object, "ctx", context, true);
      values_.setSlot(*handlers.first->object, "env", env, true);
    }
    add("", member(handlers, "fetch", script.at({})));
  };
  inScratchFlow(frame, [&] {
    if (script.exports.contains("default"))
      addFetchOf(exported(script, "default"));
    ir::walk(script.body, [&](const ir::Node& node) {
      if (isHandlerObject(script, node))
        addFetchOf(evaluate(node));
      else if (mayRegisterRoute(node) && !isInsideAny(script.classes, node))
        if (const std::string_view path = node[0].text == "openapi" ? "*" : evaluate(node[1]).string();
            path.starts_with('/') || path == "*")
          add(path, evaluate(*node.operands.back()));
    });
    return Value();
  });
  return routes;
}

} // namespace durable
