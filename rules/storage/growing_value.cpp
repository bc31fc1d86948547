#include "checks/storage/held_lists.h"
#include "parsers/text.h"
#include "rules/storage/row_findings.h"

namespace durable::rules {
namespace {

void reportHeldList(const DurableClass& type, const storage::HeldList& list, Context& context) {
  constexpr double mostBytes = 2e6;
  const Step& save = list.save.step();
  const bool isState = save.name != "put" && !save.query;
  const std::string doubt =
      list.doubt.empty() && type.type().opaque ? "code that was not analysed may trim it" : list.doubt;
  const Location at = placeOfAccess(type, list.save.path);
  Finding finding{
      .at = at,
      .message = concat(ticked(list.name()),
                        list.cap > 0 ? concat(" is only cut past ", formatAmount(list.cap), " items")
                                     : " only ever gets longer",
                        " and is stored whole in ", isState ? "the agent's state" : "one value",
                        ", so each write is larger than the last, and writes throw once it passes 2 MB",
                        list.cap > 0 ? concat(", which items of ",
                                              formatAmount(std::ceil(mostBytes / list.cap)), " bytes do")
                                     : "",
                        doubtIn(doubt)),
      .label = "stores all of it",
      .help = concat(isState ? "keep the items in a table, through `this.sql`"
                             : "store each item under a key or in a row of its own",
                     ", or keep only the latest, as with `slice(-100)`"),
      .evidence = Story()
                      .reaching(list.save)
                      .at(*list.additions[0], "adds an item")
                      .at(save, "writes the whole value"),
      .severity = doubt.empty() ? Severity::Warning : Severity::Note,
  };
  finding.overrule("write-amplification", list.save.path);
  context.report(std::move(finding));
}

void checkGrowingValue(const DurableClass& type, Context& context) {
  for (const storage::HeldList& list : storage::heldListsOf(type))
    if (list.save && !list.isManaged)
      reportHeldList(type, list, context);
  for (const Step* write : type.steps(Effect::ExtendAttachment)) {
    const Occurrence way = type.occurrence(*write);
    const auto consultsIt = [](const Guard& it) { return it.condition.origins.has(Source::Sockets); };
    if (way && !write->value.origins.has(Source::Cut) && !findGuard(way.path, consultsIt))
      context.report({
          .at = write->at,
          .message = "a list in this socket's attachment only ever gets longer, so the call throws once the "
                     "attachment passes 16,384 bytes",
          .label = "stores all of it",
          .help = "keep the items in storage, under an id that the attachment holds, or keep only the latest",
          .evidence = Story().reaching(way).at(*write, "writes the attachment back, with one more item"),
          // What a client subscribes to levels off; a log of times or messages need not.
          .severity = storage::heatOf(type, {&write, 1}, {}).isAskedFor ? Severity::Note : Severity::Warning,
      });
  }
}

} // namespace

Rule growingValue() {
  return {.name = "growing-value",
          .summary = "One stored value holds a growing collection, and will pass its size limit.",
          .checkClass = checkGrowingValue};
}

} // namespace durable::rules
