#include "checks/report/finding.h"

#include "checks/trace/step.h"
#include "parsers/text.h"

#include <array>

namespace durable {
namespace {

constexpr std::array<std::string_view, 3> severityNames{"note", "warning", "error"};

} // namespace

std::string_view nameOf(Severity severity) {
  return severityNames[static_cast<size_t>(severity)];
}

std::optional<Severity> severityNamed(std::string_view name) {
  for (size_t i = 0; i < severityNames.size(); ++i)
    if (severityNames[i] == name)
      return static_cast<Severity>(i);
  return std::nullopt;
}

void Finding::overrule(std::string_view other, const std::vector<const Step*>& path) {
  for (const Step* step : path)
    overrules.push_back({other, step->at});
}

bool Finding::namesEnvironments() const {
  return !environments.empty() && environments != std::vector<std::string>{"top-level"};
}

void failAt(const SourceFile& file, Span span, std::string_view message) {
  const Position at = file.position(span.begin);
  throw UsageError(
      concat(file.path(), ":", std::to_string(at.line), ":", std::to_string(at.column), ": ", message));
}

} // namespace durable
