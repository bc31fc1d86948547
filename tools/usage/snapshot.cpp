#include "tools/usage/snapshot.h"

#include "parsers/text.h"

namespace durable::usage {

double Namespace::dearestHour() const {
  double dollars = 0;
  for (const auto& [hour, figures] : hours)
    dollars = std::max(dollars, chargesOf(figures).total());
  return dollars;
}

std::string Snapshot::period() const {
  return concat("the ", hours == 1 ? "hour" : counted(hours, "hour", "hours"), " to ", describeTime(end()));
}

const Script* Snapshot::script(const std::string& name) const {
  if (scripts)
    for (const Script& script : *scripts)
      if (script.name == name)
        return &script;
  return nullptr;
}

} // namespace durable::usage
