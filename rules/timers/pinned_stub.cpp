#include "checks/report/costs.h"
#include "checks/project/stubs.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkPinnedStub(const Project& project, Context& context) {
  for (const auto& type : project.classes())
    for (const PinnedStub& pinned : pinnedStubs(project, *type)) {
      Story story;
      story.reaching(type->occurrence(*pinned.kept));
      if (pinned.call)
        story.at(*pinned.call, "calls another object").at(pinned.source->at, "which returns an `RpcTarget`");
      Finding finding{
          .at = pinned.kept->at,
          .message = concat("this ", pinned.call ? "`RpcTarget`" : "duplicated stub",
                            " is never disposed of, so neither ", ticked(type->name()),
                            " nor the object at its other end can hibernate"),
          .label = "keeps the RPC session open",
          .help = "scope it with `using`, or call `[Symbol.dispose]()` when the peer leaves or after a time "
                  "without use",
          .evidence = story,
          .cost = costFor(project, *type, Cost::resident()),
          .className = type->name(),
      };
      finding.cost->multipliers.emplace_back("the two ends of the session");
      context.report(std::move(finding));
    }
}

} // namespace

Rule pinnedStub() {
  return {.name = "pinned-stub",
          .summary = "A callback or RpcTarget is kept, which holds both objects.",
          .checkProject = checkPinnedStub};
}

} // namespace durable::rules
