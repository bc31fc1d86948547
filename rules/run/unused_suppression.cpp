#include "checks/report/settings.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkUnusedSuppression(const UnusedSuppression& unused, Context& context) {
  const Suppression& suppression = unused.suppression;
  const auto isAmong = [&](RuleList rules) {
    return std::ranges::find(rules, suppression.rule, &Rule::name) != rules.end();
  };
  Finding finding{.at = suppression.at, .label = "suppresses nothing"};
  if (!suppression.mistake.empty()) {
    finding.message = suppression.mistake;
    finding.help = "write `durable-tidy-disable-next-line RULE -- reason`";
  } else if (!isAmong(unused.allRules)) {
    finding.message = concat("this suppression names ", ticked(suppression.rule), ", which is not a rule",
                             suggestion(suppression.rule, namesOf(unused.allRules)));
    finding.help = "correct the name, with `--` before any reason; `durable-tidy rules` lists the rules";
  } else if (suppression.rule != "unused-suppression" && isAmong(unused.rulesThatRan)) {
    finding.message = concat("this suppression of ", ticked(suppression.rule), " matches no finding");
    finding.help = "remove it, or it will hide the next fault here";
  } else {
    return;
  }
  context.report(std::move(finding));
}

} // namespace

Rule unusedSuppression() {
  return {.name = "unused-suppression",
          .summary = "A suppression names no rule, or matches no finding.",
          .checkUnusedSuppression = checkUnusedSuppression};
}

} // namespace durable::rules
