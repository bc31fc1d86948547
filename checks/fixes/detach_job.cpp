#include "checks/fixes/fixes.h"
#include "checks/fixes/site.h"
#include "parsers/text.h"

namespace durable::fixes {

Fixes detachJob(const DurableClass& type, const Occurrence& occurrence) {
  using ir::Kind;
  const Step& wait = occurrence.step();
  const std::optional<Site> site = Site::of(wait);
  if (!site || !site->function().isAsync || site->isInLoop() || site->enclosing(Kind::Try))
    return {};
  // Other callers of the same code may need the job done, or its result.
  if (occurrence.path.size() > 1 || occurrence.entry->alsoCalledInside)
    return {};
  // What follows the job, such as marking it done, would come too early.
  if (!findFirst(stepsAfter(occurrence.path),
                 {durableWrites | waits | Effects{Effect::Assign, Effect::Disarm}})
           .empty())
    return {};
  const ir::Node& statement = site->statement();
  const std::string state = site->stateOf(type);
  const bool returns = statement.kind == Kind::Return && site->block();
  if (state.empty() || (statement.kind != Kind::Discard && !returns))
    return {};
  const ir::Node& call = statement[0].kind == Kind::Await ? statement[0][0] : statement[0];
  const std::string_view rest = trim(site->text({call.span.end, statement.span.end}));
  const std::string_view lead = trim(site->text({statement.span.begin, call.span.begin}));
  if (call.kind != Kind::Call || !isOneOf(lead, {"await", "return", "return await"}) ||
      !isOneOf(rest, {"", ";"}))
    return {};

  std::string text = concat(state, ".waitUntil(", site->text(call.span), ")", rest);
  if (returns && (site->block() != site->function().body || !site->after().empty()))
    text += site->compose(site->indentAt(statement.span.begin),
                          site->startsLine(statement.span.begin) ? "\nreturn;"
                                                                 : (rest.empty() ? "; return" : " return;"));
  // The job then needs a watchdog, and its failure no longer reaches the caller.
  return {{"Hand the job to `waitUntil`", false, {site->replace(statement.span, text)}}};
}

} // namespace durable::fixes
