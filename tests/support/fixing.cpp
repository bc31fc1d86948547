#include "tests/support/fixing.h"

#include "parsers/text.h"
#include "tools/lib/fix/plan.h"

#include <sstream>

namespace durable::testing {

FileMap fixed(FileMap files, bool allowsUnsafe, Request request) {
  TinyProject project(files);
  request.workingFolder = ".";
  const Analysis& analysis = project.analyse(std::move(request));
  const fix::Plan plan = fix::planFixes(project.files(), analysis, analysis.check(), allowsUnsafe);
  if (!plan.refused.empty())
    throw std::runtime_error(plan.refused[0].first + ": " + plan.refused[0].second);
  for (const fix::FileChange& change : plan.changes)
    files[analysis.display(change.path)] = change.after;
  return files;
}

std::vector<std::string> fixExampleNames() {
  return archivesIn("testdata/fixes");
}

FixExample readFixExample(const std::string& name) {
  const std::string archive = readSourceFile(concat("testdata/fixes/", name, ".txtar"));
  FixExample example{.kind = archive.substr(0, archive.find(':'))};
  example.before.request.selection.select = {name.substr(0, name.find("--"))};
  for (const auto& [path, patch] : filesIn(archive)) {
    std::istringstream lines(patch);
    for (std::string line; std::getline(lines, line);) {
      const std::string text = concat(line.empty() ? "" : line.substr(1), "\n");
      example.before.files[path] += line.starts_with('+') ? "" : text;
      example.after[path] += line.starts_with('-') ? "" : text;
    }
  }
  return example;
}

} // namespace durable::testing
