#include "checks/project/deploys/deploy.h"
#include "checks/project/population.h"
#include "checks/report/costs.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkCostRegression(const Deploy& deploy, Context& context) {
  constexpr double millisecondsPerDay = prices::secondsPerDay * 1000;
  // So that a period of exactly a tenth counts, whatever the rounding.
  constexpr double tolerance = 1.0001;
  for (const Deploy::Survivor& type : deploy.rewritten()) {
    const StoredState& after = deploy.head().stateOf(type.after);
    const double was = deploy.base().stateOf(type.before).wakesPerDay();
    const double is = after.wakesPerDay();
    if (was == 0 || is == 0 || is * tolerance < was * context.threshold("factor"))
      continue;
    const IdleWakes& fastest = *std::ranges::min_element(after.idleWakes, {}, &IdleWakes::periodMs);
    const Location cause = deploy.causeOf(type, fastest.trail, [](Code literal) {
      return literal.is(ir::Kind::Number) ||
             literal.node->text.find_first_of("0123456789*@") != std::string_view::npos;
    });
    const Cost cost = Cost::waking(millisecondsPerDay / is);
    const bool isCheap = fastest.periodMs >= context.milliseconds("fast-seconds") &&
                         populationOf(context.project(), type.after).size == Population::Size::One;
    context.report({
        .at = cause ? cause : fastest.site,
        .message = concat("an idle ", ticked(type.after.name()), " now wakes ", formatAmount(is),
                          " times a day in place of ", formatAmount(was), ", which takes each object from ",
                          formatDollars(Cost::waking(millisecondsPerDay / was).dollarsPerMonth.value_or(0)),
                          " to at least ", formatDollars(cost.dollarsPerMonth.value_or(0)), " a month"),
        .label = concat("every ", describeDuration(fastest.periodMs)),
        .help = "restore the period, or wake that often only while there is work; if it is meant, suppress "
                "this with the reason",
        .evidence = {{fastest.trail.front(), "sets the next wake, with or without work"}},
        .severity = isCheap ? Severity::Note : Severity::Warning,
        .cost = costFor(context.project(), type.after, cost),
        .overrules = isCheap ? std::vector<Finding::Overruled>()
                             : std::vector<Finding::Overruled>{{"stranded-state", fastest.trail.front()}},
        .yieldsAt = {cause ? cause : fastest.site, fastest.site},
        .className = type.after.name(),
    });
  }
}

} // namespace

Rule costRegression() {
  return {.name = "cost-regression",
          .summary = "A change multiplies what an idle object costs.",
          .thresholds = {{"factor", 10}, {"fast-seconds", 60}},
          .checkDeploy = checkCostRegression};
}

} // namespace durable::rules
