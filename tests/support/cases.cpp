#include "tests/support/cases.h"

#include "parsers/text.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <sstream>

namespace durable::testing {
namespace {

bool isMetBy(const Expectation& wanted, const Reported& finding) {
  const auto isSaid = [&](const std::string& phrase) { return contains(finding.message, phrase); };
  return finding.rule == wanted.rule && finding.path == wanted.path &&
         finding.line == wanted.line.value_or(finding.line) &&
         (wanted.severity ? finding.severity == *wanted.severity : finding.severity != Severity::Note) &&
         std::ranges::all_of(wanted.phrases, isSaid);
}

std::string described(const Expectation& wanted) {
  std::string text = concat(wanted.severity ? concat(nameOf(*wanted.severity), " ") : "", wanted.rule, " ",
                            wanted.path, wanted.line ? ":" + std::to_string(*wanted.line) : "");
  for (const std::string& phrase : wanted.phrases)
    text += concat(" \"", phrase, "\"");
  return text;
}

std::string described(const Reported& finding) {
  return described(
      Expectation{finding.rule, finding.path, finding.line, finding.severity, {finding.message}});
}

std::vector<std::string> mistakesIn(std::vector<Reported> unclaimed, const Case& labelled) {
  // A loose label must not take the only finding that an exact one fits.
  std::vector<Expectation> expected = labelled.expected;
  std::ranges::stable_sort(expected, std::greater(), [](const Expectation& it) {
    return it.phrases.size() + (it.line ? 1 : 0) + (it.severity ? 1 : 0);
  });
  std::vector<std::string> wrong;
  std::set<std::string> missedRules;
  for (const Expectation& wanted : expected) {
    const auto match = std::ranges::find_if(unclaimed, std::bind_front(isMetBy, wanted));
    if (match != unclaimed.end()) {
      unclaimed.erase(match);
      continue;
    }
    wrong.push_back("missed " + described(wanted));
    missedRules.insert(wanted.rule);
  }
  for (const Reported& finding : unclaimed) {
    const bool isTolerated = finding.severity == Severity::Note || labelled.allowed.contains(finding.rule);
    // What came in place of a missed finding shows why it was missed.
    if (!isTolerated || labelled.forbidden.contains(finding.rule) || missedRules.contains(finding.rule))
      wrong.push_back("unexpected " + described(finding));
  }
  return wrong;
}

} // namespace

std::vector<Reported> Case::findings() const {
  TinyProject project(files);
  const Analysis& analysis = project.analyse(request);
  std::vector<Reported> reported;
  for (const Finding& finding : analysis.check().findings)
    reported.push_back({std::string(finding.rule), analysis.display(finding.at.file->path()),
                        finding.at.begin().line, finding.severity,
                        concat(finding.message, "\n", finding.help)});
  return reported;
}

std::vector<std::string> Case::failures(std::vector<Reported> findings) const {
  std::vector<std::string> mistakes = mistakesIn(std::move(findings), *this);
  if (!isKnownMiss)
    return mistakes;
  if (mistakes.empty())
    return {"the findings are now right, so remove `known-miss:`"};
  return {};
}

std::vector<std::string> caseNames() {
  return archivesIn("testdata/cases");
}

std::vector<std::string> archivesIn(std::string_view relativeFolder) {
  const auto folder = std::filesystem::path(DURABLE_SOURCE_DIR) / relativeFolder;
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
    if (entry.path().extension() == ".txtar")
      names.push_back(entry.path().lexically_relative(folder).replace_extension().string());
  std::ranges::sort(names);
  return names;
}

Case readCase(const std::string& name) {
  return parseCase(readSourceFile(concat("testdata/cases/", name, ".txtar")));
}

FileMap exampleIn(std::string_view page, std::string_view heading) {
  FileMap files;
  std::string* file = nullptr;
  bool isInSection = false;
  std::istringstream text{std::string(page)};
  for (std::string line; std::getline(text, line);) {
    if (file && line != "```")
      *file += line + "\n";
    else if (line.starts_with("## "))
      isInSection = line.substr(3) == heading;
    else if (line.starts_with("```"))
      file = isInSection && contains(line, " ") ? &files[line.substr(line.find(' ') + 1)] : nullptr;
  }
  return files;
}

std::string testName(std::string name) {
  std::ranges::replace_if(name, std::not_fn(isNameCharacter), '_');
  return name;
}

} // namespace durable::testing
