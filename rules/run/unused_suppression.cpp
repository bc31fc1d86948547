#include "checks/report/settings.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkUnusedSuppression(const SuppressionUse& use, Context& context) {
  const Suppression& suppression = use.suppression;
  if (use.isUsed || suppression.isBroad)
    return;
  const auto isAmong = [&](RuleList rules) {
    return std::ranges::find(rules, suppression.rule, &Rule::name) != rules.end();
  };
  Finding finding{.at = suppression.at, .label = "suppresses nothing"};
  if (!suppression.mistake.empty()) {
    finding.message = suppression.mistake;
    finding.help = "write `durable-tidy-disable-next-line RULE -- reason`";
  } else if (!isAmong(use.allRules)) {
    finding.message = concat("this suppression names ", ticked(suppression.rule), ", which is not a rule",
                             suggestion(suppression.rule, namesOf(use.allRules)));
    finding.help = "correct the name, with `--` before any reason; `durable-tidy rules` lists the rules";
  } else if (suppression.rule != "unused-suppression" && isAmong(use.rulesThatRan) &&
             // One that acknowledges a change matches nothing once that is the base, or where there is none.
             !ruleNamed(use.allRules, suppression.rule).checkDeploy) {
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
          .checkSuppression = checkUnusedSuppression};
}

} // namespace durable::rules
