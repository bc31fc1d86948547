#include "checks/report/rule.h"

namespace durable::rules {
namespace {

void checkReason(const SuppressionUse& use, Context& context) {
  const Suppression& suppression = use.suppression;
  const auto isAmong = [&](RuleList rules) {
    return std::ranges::find(rules, suppression.rule, &Rule::name) != rules.end();
  };
  // One that hides nothing is to be removed, not explained. Findings about comments do not count as uses.
  const bool mayHide = use.isUsed || suppression.rule == "unused-suppression" ||
                       (isAmong(use.allRules) && !isAmong(use.rulesThatRan));
  if (mayHide && suppression.reason.empty())
    context.report({
        .at = suppression.at,
        .message = "this suppression gives no reason, so a reviewer cannot tell whether it is right",
        .label = "no reason",
        .help = "fix the finding, or add `--` and why it does no harm here",
    });
}

} // namespace

Rule unexplainedSuppression() {
  return {.name = "unexplained-suppression",
          .summary = "A suppression gives no reason.",
          .optIn = true,
          .checkSuppression = checkReason};
}

} // namespace durable::rules
