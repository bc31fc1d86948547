#include "tools/usage/runaways.h"

#include "parsers/text.h"

#include <functional>

namespace durable::usage {
namespace {

/// What a namespace's hour has too much of, and what that is set against.
struct Proportion {
  double amount = 0;
  double against = 0;
};

/// A kind of runaway in which one figure is out of proportion to another. Namespaces are judged one by one,
/// so that production's traffic does not excuse a preview, and those that fail are added up, so that a loop
/// does not hide by being spread over many previews.
struct Symptom {
  std::string_view kind;
  std::string_view title;
  std::string_view option;
  double Thresholds::*threshold;
  /// The fields of the analytics that it needs.
  std::vector<std::string> needs;
  double mostRatio;
  std::function<Proportion(const Namespace&, int hour, const Figures&)> measure;
  std::function<bool(const Figures&)> matters;
  std::function<std::string(Proportion, const Figures&)> describe;
};

std::string perHour(double dollars) {
  return formatDollars(dollars) + " an hour";
}

/// The cost of the dearest hour of the week before the period. For a namespace that is newer, it is that of
/// the period's earlier hours. Zero if there is no past to speak of.
double pastOf(const Namespace& space, int hour) {
  constexpr int fewestHours = 3;
  if (const double week = space.dearestPastHour ? chargesOf(*space.dearestPastHour).total() : 0; week > 0)
    return week;
  double dearest = 0;
  int count = 0;
  // A rise may have begun in the middle of the hour before.
  for (auto it = space.hours.begin(); it != space.hours.end() && it->first < hour - 1; ++it, ++count)
    dearest = std::max(dearest, chargesOf(it->second).total());
  return count < fewestHours ? 0 : dearest;
}

std::vector<Symptom> symptomsFor(const Thresholds& limits) {
  // So that a health check does not pass for traffic.
  constexpr double alarmsPerRequest = 100;
  // An ordinary socket is one request, whose time is known only once it closes.
  constexpr double secondsPerMessage = 1;
  const auto isDear = [&limits](double dollars) { return perMonth(dollars) >= limits.dollars; };
  return {
      {"alarms-without-traffic",
       "alarms without traffic",
       "--max-alarms",
       &Thresholds::alarms,
       {"requests", "type"},
       alarmsPerRequest,
       [](const Namespace&, int, const Figures& it) {
         return Proportion{it.requestsOf("alarm"), it.events() - it.requestsOf("alarm")};
       },
       [&limits](const Figures& it) { return it.requestsOf("alarm") > limits.alarms; },
       [](Proportion it, const Figures& figures) {
         return concat("ran ", formatAmount(it.amount), " alarms, with ",
                       it.against == 0 ? "no other request"
                                       : concat("only ", formatAmount(it.against),
                                                it.against == 1 ? " other request" : " other requests"),
                       ". That costs ", perHour(chargesOf(figures).total()));
       }},
      {"idle-residence",
       "objects that idle in memory",
       "--max-idle-ratio",
       &Thresholds::idleRatio,
       {"requests", "wallTime"},
       limits.idleRatio,
       [](const Namespace&, int, const Figures& it) {
         return Proportion{it.residentSeconds, it.workSeconds + it.socketMessages * secondsPerMessage};
       },
       [isDear](const Figures& it) { return isDear(chargesOf(it).duration); },
       [](Proportion it, const Figures& figures) {
         return concat("was in memory for ", formatAmount(figures.objectHours()),
                       " object-hours, and at work for ", formatAmount(it.against / secondsPerHour),
                       ". That costs ", perHour(chargesOf(figures).duration), " in duration");
       }},
      {"rows-read",
       "rows read out of proportion",
       "--max-rows-per-request",
       &Thresholds::rowsPerRequest,
       {"requests", "rowsRead"},
       limits.rowsPerRequest,
       [](const Namespace&, int, const Figures& it) {
         return Proportion{it.rowsRead + it.readUnits, it.events()};
       },
       [isDear](const Figures& it) { return isDear(chargesOf(it).reads); },
       [](Proportion it, const Figures& figures) {
         return concat("read ", formatAmount(it.amount), " rows, ",
                       it.against < 1 ? "with no request"
                                      : formatAmount(it.amount / it.against) + " for each request",
                       ". That costs ", perHour(chargesOf(figures).reads), " in reads");
       }},
      {"sudden-rise",
       "sudden rises",
       "--max-rise",
       &Thresholds::rise,
       {},
       limits.rise,
       [](const Namespace& space, int hour, const Figures& it) {
         const double past = pastOf(space, hour);
         return Proportion{past > 0 ? chargesOf(it).total() : 0, past};
       },
       [isDear](const Figures& it) { return isDear(chargesOf(it).total()); },
       [](Proportion it, const Figures&) {
         return concat("cost ", formatDollars(it.amount), ", which is ", formatAmount(it.amount / it.against),
                       " times the ", formatDollars(it.against), " of its dearest hour before");
       }},
  };
}

std::string hourOf(const Snapshot& snapshot, int hour) {
  return concat("In the hour from ", describeTime(snapshot.startOf(hour)), ", ");
}

std::string spreadOver(size_t namespaces) {
  return namespaces > 1 ? concat(" in ", std::to_string(namespaces), " namespaces") : "";
}

std::optional<Runaway> runawayOf(const Snapshot& snapshot, const ClassUsage& used, const Symptom& symptom,
                                 const Thresholds& limits) {
  Runaway runaway{symptom.kind, symptom.option, limits.*symptom.threshold, {&used}};
  Proportion worst;
  for (int hour = snapshot.firstExactHour; hour < snapshot.hours; ++hour) {
    Proportion sum;
    Figures figures;
    std::vector<const Namespace*> failing;
    for (const Instance& instance : used.instances)
      if (const auto found = instance.space->hours.find(hour); found != instance.space->hours.end())
        if (const Proportion own = symptom.measure(*instance.space, hour, found->second);
            own.amount > own.against * symptom.mostRatio) {
          sum = {sum.amount + own.amount, sum.against + own.against};
          figures += found->second;
          failing.push_back(instance.space);
        }
    if (failing.empty() || !symptom.matters(figures))
      continue;
    runaway.hours.push_back(hour);
    if (sum.amount >= worst.amount) {
      worst = sum;
      runaway.worstHour = hour;
      runaway.figures = figures;
      runaway.namespaces = failing;
    }
  }
  if (runaway.hours.empty())
    return std::nullopt;
  runaway.evidence =
      concat(hourOf(snapshot, runaway.worstHour), nameOf(used), spreadOver(runaway.namespaces.size()), " ",
             symptom.describe(worst, runaway.figures), ".");
  return runaway;
}

/// Names the classes that have a tenth of the worst hour or more, and the largest in any case.
void blameClasses(Runaway& runaway, const std::vector<ClassUsage>& classes) {
  std::multimap<double, const ClassUsage*, std::greater<>> shares;
  for (const ClassUsage& used : classes)
    shares.emplace(used.in(runaway.worstHour).objectHours(), &used);
  for (const auto& [objectHours, used] : shares) {
    if (!runaway.classes.empty() && objectHours < runaway.figures.objectHours() / 10)
      break;
    const size_t before = runaway.namespaces.size();
    for (const Instance& instance : used->instances)
      if (instance.space->hours.contains(runaway.worstHour))
        runaway.namespaces.push_back(instance.space);
    runaway.classes.push_back(used);
    runaway.evidence += concat(" Of those, ", nameOf(*used), " had ", formatAmount(objectHours),
                               spreadOver(runaway.namespaces.size() - before), ".");
  }
}

std::optional<Runaway> overCeiling(const Snapshot& snapshot, const std::vector<ClassUsage>& classes,
                                   double ceiling) {
  std::map<int, Figures> hours;
  for (const Namespace& space : snapshot.namespaces)
    for (const auto& [hour, figures] : space.hours)
      hours[hour] += figures;
  Runaway runaway{"object-hours", "--max-object-hours", ceiling};
  for (const auto& [hour, figures] : hours)
    if (figures.objectHours() > ceiling) {
      runaway.hours.push_back(hour);
      if (figures.residentSeconds >= runaway.figures.residentSeconds) {
        runaway.worstHour = hour;
        runaway.figures = figures;
      }
    }
  if (runaway.hours.empty())
    return std::nullopt;
  runaway.evidence = concat(hourOf(snapshot, runaway.worstHour), "the account used ",
                            formatAmount(runaway.figures.objectHours()), " object-hours, which cost ",
                            perHour(chargesOf(runaway.figures).duration), " in duration.");
  blameClasses(runaway, classes);
  return runaway;
}

} // namespace

std::string nameOf(const ClassUsage& used) {
  return used.name.empty() ? "namespace " + ticked(used.instances.front().space->id) : ticked(used.name);
}

Judgement judge(const Snapshot& snapshot, const std::vector<ClassUsage>& classes,
                const Thresholds& thresholds) {
  Judgement judgement;
  if (std::optional<Runaway> runaway = overCeiling(snapshot, classes, thresholds.objectHours))
    judgement.runaways.push_back(std::move(*runaway));
  std::vector<Symptom> symptoms = symptomsFor(thresholds);
  std::erase_if(symptoms, [&](const Symptom& symptom) {
    const auto lacking = std::ranges::find_if(
        symptom.needs, [&](const std::string& it) { return snapshot.missingFields.contains(it); });
    if (lacking != symptom.needs.end())
      judgement.unjudged.push_back(
          concat(symptom.title, " could not be looked for without the field ", ticked(*lacking)));
    return lacking != symptom.needs.end();
  });
  for (const ClassUsage& used : classes)
    for (const Symptom& symptom : symptoms)
      if (std::optional<Runaway> runaway = runawayOf(snapshot, used, symptom, thresholds))
        judgement.runaways.push_back(std::move(*runaway));

  const size_t withoutPast = std::ranges::count_if(snapshot.namespaces, [&](const Namespace& it) {
    return !it.dearestPastHour && !it.hours.empty() && perMonth(it.dearestHour()) >= thresholds.dollars;
  });
  if (withoutPast > 0)
    judgement.unjudged.push_back(concat(counted(withoutPast, "dear namespace was", "dear namespaces were"),
                                        " not compared with the week before"));
  if (snapshot.firstExactHour > 0)
    judgement.unjudged.push_back(
        concat("the hours before ", describeTime(snapshot.startOf(snapshot.firstExactHour)),
               " were judged by object-hours alone, as the account is too large to read "
               "their requests by the hour"));
  return judgement;
}

} // namespace durable::usage
