#include "checks/facts/paths.h"
#include "checks/facts/recovery.h"
#include "checks/facts/timers.h"
#include "checks/storage/model.h"
#include "parsers/text.h"
#include "tools/lib/output/formats.h"

#include <llvm/ADT/StringExtras.h>

namespace durable::output {
namespace {

template <typename Enum>
std::string_view nameIn(std::string_view names, Enum value) {
  return split(names, ',').at(static_cast<size_t>(value));
}

constexpr std::string_view roles = "start-up,alarm,scheduled,request,rpc,socket,hook,protected,handler";
constexpr std::string_view timings = "inline,awaited,returned,gate,held,floating,waitUntil,timer,handed on";
constexpr std::string_view effects =
    "join,branch,loop,return,throw,await,reject,call,read,write,delete,wipe,arm,"
    "delete alarm,relayed arm,remote,sleep,promise,read body,waitUntil,"
    "recovered work,interval,timeout,clear timer,library timer,set,read "
    "field,accept socket,accept hibernatable socket,send,extend attachment,open socket,"
    "make stub,dispose,super,out of view";
constexpr std::string_view sources =
    "stored,memory,config,version,identity,clock,random,input,remote,sockets,"
    "pending alarm,retry count,failure,unknown";
static_assert(std::ranges::count(effects, ',') + 1 == static_cast<int>(Effect::Count));
static_assert(std::ranges::count(sources, ',') == static_cast<int>(Source::Unresolved));

std::string describe(Origins origins) {
  std::vector<std::string> parts;
  for (const Place* place : origins.places())
    parts.push_back(concat(place->isStored() ? "stored " : "memory ", place->describe()));
  for (auto i = static_cast<size_t>(Source::Config); i <= static_cast<size_t>(Source::Unresolved); ++i)
    if (origins.has(static_cast<Source>(i)))
      parts.emplace_back(nameIn(sources, i));
  return parts.empty() ? "unknown" : listed(parts);
}

class Dump {
public:
  Dump(const Analysis& analysis, const DurableClass& type) : analysis_(analysis), type_(type) {}

  void line(size_t depth, std::string_view text, Location at) {
    out += printable(
               concat(std::string(2 * depth, ' '), text, at ? concat("  @ ", placeOf(analysis_, at)) : "")) +
           "\n";
  }

  void steps(const Activation& code, size_t depth) {
    constexpr Effects quiet = flowEffects | Effects{Effect::Call, Effect::Recall};
    for (const Step* step : code.steps) {
      if ((step->reach() - quiet).empty())
        continue;
      // The indentation of a deep chain of calls is most of the output.
      code.effort->spend(Effort::perSearch + depth);
      const bool isRepeat = step->callee && !shown_.insert(step->callee).second;
      line(depth, concat(describe(*step), isRepeat ? " (as above)" : ""), step->at);
      if (step->callee && !isRepeat && step->timing != Timing::Handler)
        steps(*step->callee, depth + 1);
    }
  }

  std::string out;

private:
  std::string describe(const Step& step) const {
    std::string text(nameIn(effects, step.effect));
    for (const std::string& part :
         {std::string(step.target), step.place ? step.place->describe() : std::string(step.name)})
      text += part.empty() ? "" : " " + part;
    const bool isArm = step.is(Effect::Arm) || step.is(Effect::RelayedArm);
    if (const auto delay = step.value.least(isArm ? Atom::Kind::Time : Atom::Kind::Number);
        delay && !step.place)
      text += concat(" in ", describeDuration(*delay));
    if (isArm && step.value.open)
      text += concat(" (time from ", output::describe(step.value.origins), ")");
    if (step.has(Trait::Appends))
      text += " (appends)";
    if (step.timing != Timing::Inline)
      text += concat(" [", nameIn(timings, step.timing), "]");
    if (step.loop)
      text += " [in a loop]";
    if (followsFailure(type_, step))
      text += " [after a failure]";
    else if (!Paths::in(type_, Scenario::Idle).reaches(step))
      text += " [not when idle]";
    return step.guards ? concat(text, " if ", output::describe(step.guards->all)) : text;
  }

  const Analysis& analysis_;
  const DurableClass& type_;
  std::set<const Activation*> shown_;
};

void cells(Dump& dump, const DurableClass& type) {
  std::map<std::string, const Place*> changed;
  for (const Effect effect : {Effect::Write, Effect::Delete, Effect::Assign})
    for (const Step* step : type.steps(effect))
      if (step->place)
        changed.emplace(concat(step->place->isStored() ? "stored " : "memory ", step->place->describe()),
                        step->place);
  for (const auto& [name, cell] : changed) {
    std::set<std::string> kinds;
    for (const Change& change : Cells::of(type).changesOf(*cell))
      kinds.emplace(nameIn("set,added to,incremented,cleared", change.kind));
    dump.line(1,
              concat("cell ", name, ": ", listed({kinds.begin(), kinds.end()}), "; at rest ",
                     nameIn("unknown,present,absent", Cells::of(type).atRest(*cell))),
              {});
  }
}

void statements(Dump& dump, const DurableClass& type) {
  constexpr std::string_view verdicts =
      "prepared,refused,no such table,no such column,conflict,undecided,past a limit";
  for (const storage::Judged& statement : storage::Model::of(type).statements()) {
    std::string text = statement.text;
    std::ranges::replace(text, '\n', ' ');
    std::ranges::replace(text, wildcard, '*');
    dump.line(1,
              concat("sql (", statement.hasHoles ? "not in view" : nameIn(verdicts, statement.verdict.kind),
                     statement.isGuess ? ", a guess" : "", "): ", llvm::join(split(text, ' '), " ")),
              statement.at);
    if (!statement.verdict.message.empty())
      dump.line(2, statement.verdict.message, {});
    for (const storage::PlanLine& line : statement.plan)
      dump.line(2, line.detail, {});
  }
}

void conclusions(Dump& dump, const DurableClass& type) {
  constexpr std::string_view progress = "checkpointed,not applicable,nothing saved,no fresh operation";
  constexpr std::string_view watchdogs =
      "watched,recovered at start-up,out of view,never armed,handler ignores it,alarm deleted,not renewed";
  constexpr std::string_view fates =
      "cleared,out of view,dropped,never cleared,only restarted,clear skipped,overwritten";
  for (const Detachment& job : detachedJobs(type, {})) {
    dump.line(1,
              concat("detached job from ", durable::describe(*job.start.entry), ": ", job.subject(), " ",
                     job.job.describe()),
              job.at);
    dump.line(2,
              job.handOff ? concat("handed off; progress: ", nameIn(progress, progressOf(job).verdict),
                                   "; watchdog: ", nameIn(watchdogs, watchdogOf(type, job).verdict))
                          : "not a hand-off",
              {});
  }
  for (const Effect effect : {Effect::Interval, Effect::Timeout})
    for (const Step* timer : type.steps(effect))
      dump.line(1, concat(nameIn(effects, effect), ": ", nameIn(fates, fateOf(type, *timer).verdict)),
                timer->at);
}

std::string dumpOnce(const Analysis& analysis, const DurableClass& type) {
  Dump dump(analysis, type);
  const Framework* framework = type.type().framework;
  dump.line(0,
            concat("class ", type.name(), framework ? concat(", which extends ", framework->name) : "",
                   type.type().opaque ? ", with a base out of view" : ""),
            type.location());
  for (const ClassValue* base = type.type().base; base && base->definition; base = base->base)
    dump.line(1, concat("with its base ", base->definition->name), base->location());
  for (const Hosting* hosting : type.hostings)
    dump.line(1, concat("hosted in ", environmentName(*hosting->environment)),
              hosting->worker->config->at(hosting->declared->span));
  if (!type.exceededLimit().empty())
    dump.line(1, concat("not analysed: past the limit of ", type.exceededLimit()), {});
  for (const EntryPoint& entry : type.entries()) {
    if (entry.role == Role::Handler && (entry.code->effects - flowEffects).empty())
      continue;
    dump.line(1, concat("entry ", entry.name, " (", nameIn(roles, entry.role), ")"), entry.at);
    dump.steps(*entry.code, 2);
  }
  cells(dump, type);
  statements(dump, type);
  conclusions(dump, type);
  for (const Gap& gap : type.gaps())
    dump.line(1, concat("gap: ", gap.cause), gap.at);
  return std::move(dump.out);
}

} // namespace

std::string dump(const Analysis& analysis, const DurableClass& type) {
  return withinEffort([&] { return dumpOnce(analysis, type); });
}

} // namespace durable::output
