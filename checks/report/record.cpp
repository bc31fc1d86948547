#include "checks/report/record.h"

#include "parsers/text.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <sstream>

namespace durable {

bool FindingRecord::hasCost() const {
  return std::ranges::any_of(cost, [](const std::optional<double>& figure) { return figure.has_value(); });
}

std::string FindingRecord::describeCost() const {
  std::vector<std::string> parts;
  for (size_t i = 0; i < cost.size(); ++i)
    if (const std::optional<double>& figure = cost[i])
      parts.push_back(concat(formatAmount(*figure), " ", costFigures[i].unit));
  return listed(parts);
}

std::string formatFigure(double figure) {
  constexpr int digits = 9;
  std::ostringstream text;
  text.precision(digits);
  text << std::min<double>(figure, std::numeric_limits<float>::max());
  return text.str();
}

FindingRecord recordOf(const Project& project, const Finding& finding) {
  FindingRecord record{identityOf(project, finding, "/"), finding.severity};
  record.identity.path = finding.at.file->path();
  // Rounded as it is stored, so that a record is equal to itself after it is read back.
  for (size_t i = 0; i < costFigures.size(); ++i)
    if (const std::optional<double> figure =
            finding.cost ? *finding.cost.*costFigures[i].member : std::nullopt)
      record.cost[i] = std::strtod(formatFigure(*figure).c_str(), nullptr);
  return record;
}

std::string howItWorsened(const FindingRecord& then, const FindingRecord& now) {
  // Ten, less what rounding may have taken.
  constexpr double tenfold = 9.999;
  for (size_t i = 0; i < costFigures.size(); ++i) {
    const std::optional<double>& was = then.cost[i];
    const std::optional<double>& is = now.cost[i];
    if (was && is && *is > *was * tenfold)
      return concat("its cost has grown from ", formatAmount(*was), " to ", formatAmount(*is), " ",
                    costFigures[i].unit);
    if (was && !is && costFigures[i].isBound)
      return concat("its cost was ", formatAmount(*was), " ", costFigures[i].unit,
                    ", and has no known limit now");
  }
  if (now.severity > then.severity)
    return concat("its severity has risen from ", nameOf(then.severity), " to ", nameOf(now.severity));
  return "";
}

} // namespace durable
