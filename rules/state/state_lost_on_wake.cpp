#include "checks/facts/cells.h"
#include "checks/facts/lost_fields.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

Finding lostSettingFinding(const DurableClass& type, const Occurrence& write) {
  return {
      .at = write.step().at,
      .message = concat("the alarm of ", ticked(type.type().framework->name), " depends on ",
                        ticked(write.step().place->key), ", which is back at its default once ",
                        ticked(type.name()), " has restarted"),
      .label = "set in memory only",
      .help = "write it to storage, and read it back at start-up",
      .evidence = Story().reaching(write).at(write.step(), "sets it, and nothing restores it after a wake"),
      .overrules = {{"memory-only-state", write.step().at}},
  };
}

void checkStateLostOnWake(const DurableClass& type, Context& context) {
  for (const LostField& lost : lostFields(type, context.milliseconds("hibernation-seconds"))) {
    if (!lost.read) {
      context.report(lostSettingFinding(type, lost.write));
      continue;
    }
    const bool isSocket =
        lost.read.entry->role == Role::Socket || lost.write.step().value.origins.has(Source::Socket);
    Story story;
    const bool isNotSetUp = lost.form == LostField::Form::NotSetUp;
    story
        .at(lost.write.step(), concat(describe(*lost.write.entry),
                                      isNotSetUp ? " sets it up, but need not run first after a wake"
                                                 : " sets it, in memory only"))
        .reaching(lost.read);
    for (const Step* other : lost.otherReads)
      story.at(*other, "it is also needed here");
    Finding finding{
        .at = lost.read.step().at,
        .message = concat(
            describe(*lost.read.entry), " needs ",
            ticked(isSocket ? lost.write.step().place->describe() : std::string(lost.read.step().place->key)),
            ", which is gone once ", ticked(type.name()), " has hibernated or restarted"),
        .label = "nothing restores it after a wake",
        .help = isNotSetUp ? "set it up in this handler too, or at start-up"
                : isSocket ? "keep it in storage or in `serializeAttachment`, and read it back; "
                             "`ctx.getWebSockets()` lists the sockets"
                           : "write it to storage, and read it back in the handler or at start-up",
        .evidence = story,
    };
    finding.overrule("memory-only-state", Cells::of(type).changersOf(*lost.write.step().place));
    finding.overrule("memory-only-state", stepsAround({&lost.write.step()}));
    context.report(std::move(finding));
  }
}

} // namespace

Rule stateLostOnWake() {
  return {.name = "state-lost-on-wake",
          .summary = "A handler needs a field that hibernation has emptied.",
          .thresholds = {{"hibernation-seconds", prices::hibernationSeconds}},
          .checkClass = checkStateLostOnWake};
}

} // namespace durable::rules
