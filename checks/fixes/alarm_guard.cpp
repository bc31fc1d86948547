#include "checks/fixes/fixes.h"
#include "checks/fixes/site.h"
#include "parsers/text.h"

namespace durable::fixes {
namespace {

using ir::Kind;
using ir::Node;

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

/// Other callers of a shared helper may mean to move the alarm.
bool servesOnlyStartUp(const DurableClass& type, const Step& step) {
  return std::ranges::none_of(type.steps(step.effect), [&](const Step* same) {
    return same->at == step.at &&
           std::ranges::any_of(type.occurrences(*same, anyStep), [](const Occurrence& it) {
             return it.entry->role != Role::StartUp && !it.entry->alsoCalledInside;
           });
  });
}

std::optional<Edit> guardSetAlarm(const DurableClass& type, const Site& site, const Node& call) {
  if (!isCallOf(call, "setAlarm") || call[0].kind != Kind::Member || !isPlainPath(call[0][0]))
    return std::nullopt;
  const Node& storage = call[0][0];
  const bool namesState =
      storage.kind == Kind::Member && storage.text == "storage" && storage[0].kind != Kind::This;
  return guard(site, call, site.text(storage.span),
               namesState ? std::string(site.text(storage[0].span)) : site.stateOf(type));
}

std::optional<Edit> guardHelper(const DurableClass& type, const Site& site, const Node& call,
                                const Step& step) {
  constexpr Effects mustNotBeSkipped =
      durableWrites | waits | Effects{Effect::Assign,  Effect::Disarm,  Effect::Interval,
                                      Effect::Timeout, Effect::Inherit, Effect::Escape};
  const std::string state = site.stateOf(type);
  if (state.empty() || step.timing == Timing::Gate || step.reach().hasAny(mustNotBeSkipped))
    return std::nullopt;
  return guard(site, call, concat(state, ".storage"), state);
}

} // namespace

Fixes guardAlarm(const DurableClass& type, const Path& arm) {
  const auto own = std::find_if(arm.rbegin(), arm.rend(),
                                [&](const Step* step) { return servesOnlyStartUp(type, *step); });
  const std::optional<Site> site = own == arm.rend() ? std::nullopt : Site::of(**own);
  const Node* call = site ? site->enclosing(Kind::Call) : nullptr;
  if (!call || call->span != (*own)->at.span)
    return {};
  const bool isDirect = own == arm.rbegin();
  const std::optional<Edit> edit =
      isDirect ? guardSetAlarm(type, *site, *call) : guardHelper(type, *site, *call, **own);
  if (!edit)
    return {};
  // Start-up may be what postpones an expiry while the object is in use, and the handler would then wipe it.
  return {{"Set the alarm only if none is pending", false, {*edit}}};
}

} // namespace durable::fixes
