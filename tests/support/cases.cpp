#include "tests/support/cases.h"

#include "parsers/text.h"

#include <filesystem>
#include <sstream>

namespace durable::testing {
namespace {

void readLabel(std::string_view line, Case& into) {
  const std::vector<std::string_view> words = split(line, ' ');
  if (words.size() < 2)
    return;
  const std::span<const std::string_view> rest = std::span(words).subspan(1);
  if (words[0] == "expect:" || words[0] == "note:")
    into.expected.push_back({std::string(words[1]), std::string(words.at(2)), words[0] == "note:"});
  else if (words[0] == "allow:" || words[0] == "forbid:")
    for (const std::string_view rule : rest)
      (words[0] == "allow:" ? into.allowed : into.forbidden).emplace(rule);
  else if (words[0] == "args:" && words[1] == "--select")
    into.request.selection.select = {std::string(words.at(2))};
  else if (words[0] == "args:")
    into.request.paths.assign(rest.begin(), rest.end());
}

} // namespace

std::vector<std::string> Case::mistakes() const {
  std::vector<std::string> unclaimed = TinyProject(files).findings(request);
  std::vector<std::string> wrong;
  for (const Expectation& wanted : expected) {
    const auto match = std::ranges::find_if(unclaimed, [&](const std::string& finding) {
      const std::vector<std::string_view> words = split(finding, ' ');
      return (words[0] == "note") == wanted.isNote && words[1] == wanted.rule &&
             (words[2] == wanted.place || words[2].starts_with(wanted.place + ":"));
    });
    if (match == unclaimed.end())
      wrong.push_back(concat("missed ", wanted.rule, " ", wanted.place));
    else
      unclaimed.erase(match);
  }
  for (const std::string& finding : unclaimed) {
    const std::string rule(split(finding, ' ')[1]);
    if (forbidden.contains(rule) || (!finding.starts_with("note ") && !allowed.contains(rule)))
      wrong.push_back("unexpected " + finding);
  }
  return wrong;
}

std::vector<std::string> caseNames() {
  const std::filesystem::path folder = DURABLE_SOURCE_DIR "/testdata/cases";
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
    if (entry.path().extension() == ".txtar")
      names.push_back(entry.path().lexically_relative(folder).replace_extension().string());
  std::ranges::sort(names);
  return names;
}

FileMap filesIn(const std::string& archive) {
  FileMap files;
  std::string* file = nullptr;
  std::istringstream text(archive);
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("-- ") && line.ends_with(" --"))
      file = &files[line.substr(3, line.size() - 6)];
    else if (file)
      *file += line + "\n";
  }
  return files;
}

Case readCase(const std::string& name) {
  const std::string archive = readSourceFile(concat("testdata/cases/", name, ".txtar"));
  Case result{filesIn(archive)};
  for (const std::string_view line : split(std::string_view(archive).substr(0, archive.find("\n-- ")), '\n'))
    readLabel(line, result);
  return result;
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
