#include "checks/report/story.h"

#include "parsers/text.h"

namespace durable {
namespace {

std::string introduce(const EntryPoint& entry) {
  const std::string name = ticked(entry.name);
  switch (entry.role) {
  case Role::Alarm: return concat("the alarm runs ", name);
  case Role::Scheduled: return concat("the scheduler runs ", name);
  case Role::Request: return concat("a request reaches ", name);
  case Role::Socket: return concat("a socket event reaches ", name);
  case Role::Hook:
  case Role::Overridable: return concat("the framework calls ", name);
  case Role::Handler: return "this callback runs on a later event";
  default: return concat("a caller invokes ", name);
  }
}

std::string describeCall(const Step& call) {
  const std::string_view name = call.name.empty() ? call.callee->name() : call.name;
  if (call.timing == Timing::Gate)
    return "runs this before any event is delivered";
  if (call.timing == Timing::Timer)
    return "runs this on a timer";
  if (call.is(Effect::Promise))
    return "makes a promise";
  const std::string_view verb = call.timing == Timing::Handler ? "passes on "
                                : call.isDetached()            ? "starts "
                                                               : "calls ";
  return concat(verb, name.empty() ? "a callback" : ticked(name));
}

} // namespace

Story& Story::at(Location location, std::string message) {
  // Two steps at one place are one step, and the later says more.
  if (!steps_.empty() && steps_.back().at == location)
    steps_.pop_back();
  steps_.push_back({location, std::move(message)});
  return *this;
}

Story& Story::reaching(const Occurrence& occurrence) {
  // What fills a field may have been traced ahead of every entry point.
  if (!occurrence)
    return *this;
  if (occurrence.entry->role != Role::StartUp)
    return at(occurrence.entry->at, introduce(*occurrence.entry)).through(occurrence.path);
  const Step& first = *occurrence.path.front();
  at(first, concat(first.name == "constructor" ? "the constructor"
                   : first.name.empty()        ? "this"
                                               : ticked(first.name),
                   " runs on every wake"));
  return through(Path(occurrence.path.begin() + 1, occurrence.path.end()));
}

Story& Story::through(const Path& path) {
  // The ends of a long chain tell the story: where it sets out, and the function that it arrives in.
  constexpr size_t mostCalls = 4;
  const size_t calls = path.empty() ? 0 : path.size() - 1;
  const size_t skipped = calls > mostCalls ? calls - mostCalls + 1 : 0;
  for (size_t i = 0; i < calls; i += i == 1 ? skipped + 1 : 1)
    at(*path[i],
       concat(describeCall(*path[i]),
              i == 1 && skipped > 0 ? concat(", and from there ", std::to_string(skipped), " more functions")
                                    : ""));
  return *this;
}

Story& Story::showing(const HandOff& handOff) {
  if (handOff.record)
    at(*handOff.record, !handOff.record->is(Effect::Assign) ? "records the job here"
                                                            : "marks the object busy here, in memory only");
  else if (handOff.acknowledgement)
    at(*handOff.acknowledgement, "tells the caller that the job is accepted");
  return *this;
}

Story& Story::showing(const Job& job) {
  const auto repeated = std::ranges::find(job.path, job.loop ? job.repeated : nullptr);
  auto from = job.path.begin() + 1;
  if (repeated != job.path.end()) {
    through({std::min(from, repeated), repeated + 1}).at(job.loop->at, "the job loops here");
    from = std::max(from, repeated);
  }
  return through({from, job.path.end()})
      .at(*job.path.back(), job.form == Job::Form::Steps
                                ? concat("one of ", std::to_string(job.length), " remote calls in a row")
                                : job.describe());
}

std::string describe(const EntryPoint& entry) {
  if (entry.role == Role::StartUp)
    return "start-up";
  if (entry.isRoute())
    return concat("the route ", ticked(entry.route));
  return entry.role == Role::Handler ? "a callback" : ticked(entry.name);
}

} // namespace durable
