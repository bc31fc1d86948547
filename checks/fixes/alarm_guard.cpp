#include "checks/fixes/fixes.h"
#include "checks/fixes/site.h"
#include "parsers/text.h"

namespace durable::fixes {
namespace {

using ir::Kind;
using ir::Node;

/// A name or a chain of properties, which can be written a second time without running anything twice.
bool isPlainPath(const Node& node) {
  return node.kind == Kind::Name || node.kind == Kind::This ||
         (node.kind == Kind::Member && isPlainPath(node[0]));
}

bool isConstructor(const Site& site) {
  return std::ranges::any_of(site.module().classes,
                             [&](const ir::Class* it) { return it->constructor == &site.function(); });
}

std::optional<Edit> guard(const Site& site, const Node& call, std::string_view storage,
                          std::string_view state) {
  const Node& statement = site.statement();
  const ir::Function& function = site.function();
  const std::string_view indent = site.indentAt(statement.span.begin);
  constexpr std::string_view inBraces = "{\n\tif ((await $0.getAlarm()) === null) {\n\t\tawait $1;\n\t}\n}";
  if (function.body == &statement && function.isArrow && function.parameters.empty()) {
    const Node& body = statement[0].kind == Kind::Await ? statement[0][0] : statement[0];
    if (&body != &call)
      return std::nullopt;
    return site.replace(function.span,
                        site.compose(site.indentAt(function.span.begin), concat("async () => ", inBraces),
                                     {storage, site.deepened(call.span, 2)}));
  }
  if (expressionOf(statement) != &call || !site.block() || !site.startsLine(statement.span.begin))
    return std::nullopt;
  if (function.isAsync)
    return site.replace(statement.span, site.compose(indent, "if ((await $0.getAlarm()) === null) {\n\t$1\n}",
                                                     {storage, site.deepened(statement.span)}));
  if (!isConstructor(site) || state.empty())
    return std::nullopt;
  return site.replace(statement.span,
                      site.compose(indent, concat("$2.blockConcurrencyWhile(async () => ", inBraces, ");"),
                                   {storage, site.deepened(call.span, 2), state}));
}

} // namespace

Fixes guardAlarm(const DurableClass& type, const Path& arm) {
  const Step& step = *arm.back();
  const std::optional<Site> site = Site::of(step);
  const Node* call = site ? site->enclosing(Kind::Call) : nullptr;
  if (!call || !isCallOf(*call, "setAlarm") || (*call)[0].kind != Kind::Member || !isPlainPath((*call)[0][0]))
    return {};
  // Other callers of a shared helper may mean to move the alarm.
  for (const Step* same : type.steps(Effect::Arm))
    if (same->at == step.at &&
        std::ranges::any_of(type.occurrences(*same, anyStep), [](const Occurrence& it) {
          return it.entry->role != Role::StartUp && !it.entry->alsoCalledInside;
        }))
      return {};
  const Node& storage = (*call)[0][0];
  const std::string state =
      storage.kind == Kind::Member && storage.text == "storage" && storage[0].kind != Kind::This
          ? std::string(site->text(storage[0].span))
          : site->stateOf(type);
  const std::optional<Edit> edit = guard(*site, *call, site->text(storage.span), state);
  if (!edit)
    return {};
  return {{"Set the alarm only if none is pending", true, {*edit}}};
}

} // namespace durable::fixes
