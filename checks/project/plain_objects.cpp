#include "checks/project/plain_objects.h"

#include "parsers/text.h"

namespace durable {
namespace {

/// Whether the constructor's parameter could be the environment: it has no other type, and nothing but
/// bindings is read from it, or from a field that holds it.
bool mayBeEnvironment(const ir::Class& definition, const ir::Node& parameter, const SourceFile& file) {
  if (parameter.kind != ir::Kind::Name)
    return false;
  std::string_view annotation = file.text().substr(parameter.span.end);
  annotation = trim(annotation.substr(0, annotation.find_first_of(",)")));
  if (!annotation.empty() && !contains(annotation, "Env") && !contains(annotation, "Bindings") &&
      !annotation.ends_with("any") && !annotation.ends_with("unknown"))
    return false;

  const auto isParameter = [&](const ir::Node& it) {
    return it.kind == ir::Kind::Name && it.variable == parameter.variable;
  };
  const auto isField = [](const ir::Node& it) {
    const ir::Node* alias = it.kind == ir::Kind::Member && it[0].kind == ir::Kind::Name && it[0].variable
                                ? it[0].variable->definition
                                : nullptr;
    const ir::Node* object = alias && alias->kind == ir::Kind::Declare ? alias->optional(1) : it.optional(0);
    return it.kind == ir::Kind::Member && object && object->kind == ir::Kind::This;
  };
  std::set<std::string_view> fields;
  ir::walk(definition.constructor->body, [&](const ir::Node& it) {
    if (it.kind == ir::Kind::Assign && isField(it[0]) && isParameter(it[1]))
      fields.insert(it[0].text);
  });
  ir::Node whole{ir::Kind::Class, definition.span};
  whole.definition = &definition;
  bool readsOnlyBindings = true;
  ir::walk(&whole, [&](const ir::Node& it) {
    if (it.kind == ir::Kind::Member &&
        (isParameter(it[0]) || (isField(it[0]) && fields.contains(it[0].text))))
      readsOnlyBindings &= !it.text.empty() && it.text[0] >= 'A' && it.text[0] <= 'Z';
  });
  return readsOnlyBindings;
}

} // namespace

bool looksLikePlainObject(const ClassValue& type) {
  const ir::Class& definition = *type.definition;
  const SourceFile& file = *type.scope->module->file;
  const std::string_view text = file.text(definition.span);
  if (!definition.constructor || definition.base)
    return contains(text, "this.ctx.storage") || contains(text, "this.state.storage") ||
           (!definition.base &&
            (contains(text, "this.ctx.waitUntil") || contains(text, "this.state.waitUntil"))) ||
           (!type.opaque && type.base && type.base->definition && looksLikePlainObject(*type.base));
  const auto parameters = definition.constructor->parameters;
  if (parameters.empty() || parameters.size() > 2)
    return false;
  if (type.find("fetch").member || type.find("alarm").member || type.find("webSocketMessage").member)
    return true;
  // A sketch with no handler yet, as against a helper that is given the state and some options.
  const bool usesPlatform =
      std::ranges::any_of(std::array{"DurableObjectState", "setAlarm", "waitUntil", "blockConcurrencyWhile",
                                     "storage.put", "storage.sql", "storage.kv"},
                          [&](const char* name) { return contains(text, name); });
  return usesPlatform && parameters.size() == 2 && mayBeEnvironment(definition, *parameters[1], file);
}

} // namespace durable
