#include "checks/report/baseline.h"

#include "parsers/config/json_string.h"
#include "parsers/text.h"

#include <cmath>

namespace durable {
namespace {

using Entry = Baseline::Entry;

/// Version 1 is the same without costs.
constexpr int formatVersion = 2;

Entry readEntry(const SourceFile& file, const config::Value& item) {
  const auto text = [&](std::string_view key) {
    if (!item[key].is(config::Value::Type::String))
      failAt(file, item.span, concat("this baseline entry needs a string ", ticked(key)));
    return item[key].text;
  };
  Identity identity{text("path"), text("rule"), text("in"), text("code")};
  const std::optional<Severity> severity = severityNamed(text("severity"));
  if (!severity)
    failAt(file, item["severity"].span, "`severity` must be error, warning or note");
  Entry entry{std::move(identity), *severity};
  for (size_t i = 0; i < costFigures.size(); ++i)
    if (const config::Value& figure = item[costFigures[i].key]) {
      if (!figure.is(config::Value::Type::Number) || !std::isfinite(figure.number) || figure.number < 0)
        failAt(file, figure.span, concat(ticked(costFigures[i].key), " must be a number, and not negative"));
      entry.cost[i] = figure.number;
    }
  return entry;
}

std::string member(std::string_view key, std::string_view value) {
  return concat("\"", key, "\": ", config::jsonString(value));
}

} // namespace

Baseline readBaseline(Files& files, const std::string& path) {
  if (!files.exists(path))
    throw UsageError(
        concat("the baseline ", ticked(path), " is missing; write it with --write-baseline, and commit it"));
  const Files::Contents contents = files.peek(path);
  if (!contents.error.empty())
    throw UsageError(concat(path, ": ", contents.error));
  const SourceFile& file = *contents.file;
  const config::Document document = config::readJson(file);
  if (document.error)
    failAt(file, document.error->span, concat("this baseline cannot be read: ", document.error->message));
  const config::Value& version = document.root["version"];
  const config::Value& findings = document.root["findings"];
  if (version.is(config::Value::Type::Number) && version.number != 1 && version.number != formatVersion)
    failAt(file, version.span,
           concat("this baseline has version ", file.text(version.span),
                  ", but this durable-tidy reads versions 1 to ", std::to_string(formatVersion)));
  if (!version.is(config::Value::Type::Number) || !findings.is(config::Value::Type::Array))
    failAt(file, document.root.span,
           "this is not a baseline, which has a `version` and a list of `findings`");
  Baseline baseline{path};
  for (const config::Value& item : findings.items)
    baseline.entries.push_back(readEntry(file, item));
  return baseline;
}

/// One line an entry, so that a diff shows one line for each finding that came or went.
std::string formatBaseline(std::vector<Entry> entries) {
  std::ranges::sort(entries, std::less());
  std::string list;
  for (const auto& [identity, severity, cost] : entries) {
    list += concat(list.empty() ? "" : ",", "\n    { ", member("path", identity.path), ", ",
                   member("rule", identity.rule), ", ", member("in", identity.scope), ", ",
                   member("code", identity.code), ", ", member("severity", nameOf(severity)));
    for (size_t i = 0; i < cost.size(); ++i)
      if (const std::optional<double>& figure = cost[i])
        list += concat(", \"", costFigures[i].key, "\": ", formatFigure(*figure));
    list += " }";
  }
  return concat("{\n  \"version\": ", std::to_string(formatVersion), ",\n  \"findings\": [", list,
                list.empty() ? "" : "\n  ", "]\n}\n");
}

} // namespace durable
