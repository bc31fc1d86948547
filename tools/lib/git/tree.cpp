#include "tools/lib/git/tree.h"

#include "checks/files/paths.h"
#include "parsers/text.h"
#include "tools/lib/git/process.h"

#include <filesystem>
#include <system_error>
#include <utility>

namespace durable::git {

std::vector<std::string> recordsIn(std::string_view output, char terminator) {
  std::vector<std::string> records;
  for (size_t end = output.find(terminator); end != std::string_view::npos; end = output.find(terminator)) {
    records.emplace_back(output.substr(0, end));
    output.remove_prefix(end + 1);
  }
  return records;
}

std::pair<std::vector<std::string_view>, std::string_view> fieldsAndPath(std::string_view record) {
  const size_t tab = record.find('\t');
  return {split(record.substr(0, tab), ' '), record.substr(tab + 1)};
}

std::vector<TreeEntry> entriesIn(std::string_view listing) {
  std::vector<TreeEntry> entries;
  for (const std::string& record : recordsIn(listing)) {
    const auto [fields, path] = fieldsAndPath(record); // MODE TYPE ID
    entries.push_back({std::string(fields.at(0)), std::string(fields.at(2)), std::string(path)});
  }
  return entries;
}

std::string submoduleOption(const std::string& folder) {
  return "--git-dir=" + paths::join(folder, ".git");
}

std::optional<std::vector<TreeEntry>> submoduleEntries(const std::string& folder, const std::string& commit) {
  if (std::error_code ignored; !std::filesystem::exists(paths::join(folder, ".git"), ignored))
    return std::nullopt;
  const Process::Outcome outcome =
      Process(folder, {submoduleOption(folder), "ls-tree", "-r", "-z", "--full-tree", commit}).finish();
  return outcome.succeeded ? std::optional(entriesIn(outcome.output)) : std::nullopt;
}

} // namespace durable::git
