#include "checks/report/baseline.h"

#include "checks/files/paths.h"
#include "parsers/config/json_string.h"
#include "parsers/text.h"

namespace durable {
namespace {

using Entry = Baseline::Entry;

constexpr int formatVersion = 1;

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
  return {std::move(identity), *severity};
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
  if (version.is(config::Value::Type::Number) && version.number != formatVersion)
    failAt(file, version.span,
           concat("this baseline has version ", file.text(version.span),
                  ", but this durable-tidy reads version ", std::to_string(formatVersion)));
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
  for (const auto& [identity, severity] : entries)
    list += concat(list.empty() ? "" : ",", "\n    { ", member("path", identity.path), ", ",
                   member("rule", identity.rule), ", ", member("in", identity.scope), ", ",
                   member("code", identity.code), ", ", member("severity", nameOf(severity)), " }");
  return concat("{\n  \"version\": ", std::to_string(formatVersion), ",\n  \"findings\": [", list,
                list.empty() ? "" : "\n  ", "]\n}\n");
}

BaselineMatch::BaselineMatch(const Project& project, const Baseline& baseline,
                             const std::vector<Finding>& findings)
    : folder_(paths::parent(baseline.path)), covered_(findings.size()),
      leftOver_(baseline.entries.begin(), baseline.entries.end()) {
  // A baseline that is kept outside the project should still serve another checkout of it.
  if (const std::string_view root = project.rootOf(folder_); !paths::isWithin(folder_, root))
    folder_ = root;
  for (const Finding& finding : findings)
    current_.push_back({identityOf(project, finding, folder_), finding.severity});

  const auto pairUp = [&](const auto& findEntry) {
    for (size_t i = 0; i < current_.size(); ++i)
      if (const auto entry = covered_[i] ? leftOver_.end() : findEntry(current_[i]);
          entry != leftOver_.end()) {
        covered_[i] = true;
        leftOver_.erase(entry);
      }
  };
  pairUp([&](const Entry& finding) { return leftOver_.find(finding); });
  // What is left may have become milder, or be in a file that was renamed. What has become graver is new.
  pairUp([&](const Entry& finding) {
    return std::ranges::find_if(leftOver_, [&](const Entry& entry) {
      const Identity& was = entry.identity;
      const Identity& is = finding.identity;
      return was.rule == is.rule && was.scope == is.scope && was.code == is.code &&
             entry.severity >= finding.severity &&
             (was.path == is.path || !project.files().exists(pathOf(entry)));
    });
  });
}

std::string BaselineMatch::pathOf(const Entry& entry) const {
  return paths::join(folder_, entry.identity.path);
}

} // namespace durable
