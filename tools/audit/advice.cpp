#include "tools/audit/advice.h"

#include "checks/report/concern.h"
#include "parsers/text.h"

namespace durable::audit {
namespace {

using enum Advice::Action;
using namespace compatibility;

bool stopsDeploy(const Finding& finding) {
  return finding.severity == Severity::Error &&
         isOneOf(finding.rule, {"invalid-config", "invalid-migration", "unexported-class"});
}

class Adviser {
public:
  Adviser(const EnvironmentAudit& audit, std::string_view targetDate)
      : audit_(audit), targetDate_(targetDate), holds_(findingsThat(holdsObject)),
        hasJobs_(std::ranges::any_of(audit.classes, [](const ClassAudit* it) { return !it->jobs.empty(); })),
        otherFlags_(std::ranges::count_if(audit.flagsTurningOn, [](const FlagChange& flag) {
          return flag.applies && flag.name != keepAliveFlag;
        })) {}

  Advice advise() const {
    if (std::vector<const Finding*> refusals = findingsThat(stopsDeploy); !refusals.empty())
      return {FixFirst, "the deploy is refused", "The deploy is refused until these are corrected.",
              std::move(refusals)};
    if (audit_.keepAlive == KeepAlive::Unknown || !hasKnownDate(*audit_.environment))
      return {ReviewByHand, "the config does not tell",
              "The date or the flags in force cannot be read from the config."};
    if (audit_.keepAlive != KeepAlive::On && hasJobs_)
      return protectJobs();
    if (audit_.keepAlive == KeepAlive::On && !holds_.empty())
      return {FixFirst, "objects are held today",
              "Keep-alive is already on, so each of these holds an object in memory today.", holds_};
    if (audit_.keepAlive == KeepAlive::On)
      return moveDate("keep-alive is on", "Keep-alive is already on.");
    if (audit_.keepAlive == KeepAlive::OptedOut)
      return moveDate("the opt-out can stay",
                      "No job was found that needs keep-alive, so the opt-out flag can stay.");
    if (targetDate_ < keepAliveDate)
      return moveDate("keep-alive stays off", concat("Keep-alive stays off until ", keepAliveDate,
                                                     ", and no job was found that needs it."));
    if (!holds_.empty())
      return {OptOut, "objects would be held",
              concat("No job was found that needs keep-alive, and with it the findings below would hold "
                     "objects for longer. Add ",
                     ticked(keepAliveOptOutFlag), " as you move the date, until they are fixed."),
              holds_};
    if (!audit_.unreadClasses.empty())
      return {ReviewByHand, "a class was not read",
              "The date turns keep-alive on for a class whose code was not read. Look there for "
              "timers and promises that stay pending."};
    if (audit_.classes.empty() && audit_.frameworkClasses.empty())
      return moveDate("no Durable Object",
                      "It hosts no Durable Object, so keep-alive does not matter to it.");
    return moveDate("nothing would be held",
                    "Nothing was found in your code that keep-alive would hold by mistake.");
  }

private:
  std::vector<const Finding*> findingsThat(bool (*wanted)(const Finding&)) const {
    std::vector<const Finding*> found = audit_.findings;
    std::erase_if(found, [&](const Finding* it) { return !wanted(*it); });
    return found;
  }

  Advice moveDate(std::string_view gist, std::string reason) const {
    if (audit_.environment->date->text >= targetDate_)
      return {None, gist, concat(reason, " The date is not before ", targetDate_, ".")};
    return {MoveDate, gist, std::move(reason)};
  }

  Advice protectJobs() const {
    const std::string_view gist = "jobs can be cut short";
    const std::string_view risk = "Without keep-alive, an object can be evicted in the middle of a job";
    if (!holds_.empty())
      return {FixFirst, "jobs at risk; objects would be held",
              concat(risk, ". But with it, these would hold objects for longer. Fix them, then turn it on."),
              holds_};
    if (audit_.keepAlive == KeepAlive::OptedOut)
      return {AddFlag, gist, concat(risk, ". Put ", ticked(keepAliveFlag), " in place of the opt-out flag.")};
    if (otherFlags_ == 0 && targetDate_ >= keepAliveDate)
      return {MoveDate, gist, concat(risk, ". The date turns it on, and no other flag that applies.")};
    return {AddFlag, gist,
            concat(risk, ". ", ticked(keepAliveFlag), " turns it on now, and changes nothing else.")};
  }

  const EnvironmentAudit& audit_;
  std::string_view targetDate_;
  std::vector<const Finding*> holds_;
  bool hasJobs_;
  size_t otherFlags_;
};

} // namespace

bool hasKnownDate(const config::Environment& environment) {
  return !*environment.date || isCalendarDate(environment.date->text);
}

std::string dateOf(const config::Environment& environment) {
  return !hasKnownDate(environment) ? "unknown" : *environment.date ? environment.date->text : "none";
}

Advice adviceFor(const EnvironmentAudit& audit, std::string_view targetDate) {
  return Adviser(audit, targetDate).advise();
}

std::string_view keyOf(Advice::Action action) {
  constexpr std::array keys{"none", "move-date", "add-flag", "opt-out", "fix-first", "review"};
  return keys[static_cast<size_t>(action)];
}

std::string_view wordingOf(Advice::Action action) {
  constexpr std::array wordings{"nothing to change", "move the date",   "add the flag",
                                "opt out",           "fix these first", "review by hand"};
  return wordings[static_cast<size_t>(action)];
}

std::string_view nameOf(KeepAlive keepAlive) {
  constexpr std::array names{"on", "opted-out", "off", "unknown"};
  return names[static_cast<size_t>(keepAlive)];
}

} // namespace durable::audit
