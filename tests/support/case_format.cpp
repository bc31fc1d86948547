#include "parsers/text.h"
#include "rules/rules.h"
#include "tests/support/cases.h"

#include <algorithm>
#include <llvm/ADT/StringRef.h>
#include <span>
#include <sstream>
#include <stdexcept>

namespace durable::testing {
namespace {

using LabelWords = std::span<const std::string_view>;

const std::vector<std::string_view>& labelNames() {
  static const std::vector<std::string_view> names{
      "expect:", "note:", "severity:", "says:", "allow:", "forbid:", "args:", "known-miss:"};
  return names;
}

template <typename... Parts>
void requireOfCase(bool holds, const Parts&... complaint) {
  if (!holds)
    throw std::runtime_error(concat(complaint...));
}

/// Empty unless the line starts a file.
std::string_view pathStartedBy(std::string_view line) {
  const bool isMarker = line.size() > 6 && line.starts_with("-- ") && line.ends_with(" --");
  return isMarker ? line.substr(3, line.size() - 6) : "";
}

std::string knownRule(std::string_view name) {
  const std::vector<std::string_view> known = namesOf(rules::all());
  requireOfCase(std::ranges::count(known, name) > 0, "no rule is named ", ticked(name),
                suggestion(name, known));
  return std::string(name);
}

/// The place must exist, or a known miss would go on failing for the wrong reason.
Expectation readExpectation(LabelWords words, const FileMap& files) {
  requireOfCase(words.size() == 2, "the label takes RULE PATH[:LINE]");
  const size_t colon = words[1].rfind(':');
  Expectation wanted{knownRule(words[0]), std::string(words[1].substr(0, colon))};
  requireOfCase(files.contains(wanted.path), "the case has no file ", ticked(wanted.path));
  if (colon == std::string_view::npos)
    return wanted;
  const llvm::StringRef number = words[1].substr(colon + 1);
  uint32_t line = 0;
  requireOfCase(!number.getAsInteger(10, line) && line >= 1 &&
                    line <= std::ranges::count(files.at(wanted.path), '\n') + 1,
                ticked(wanted.path), " has no line ", ticked(number));
  wanted.line = line;
  return wanted;
}

void readArguments(LabelWords words, Request& into) {
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (!word.starts_with('-')) {
      into.paths.emplace_back(word);
      continue;
    }
    requireOfCase(isOneOf(word, {"--select", "--extend-select", "--ignore", "--config", "--env"}),
                  "a case cannot use ", ticked(word));
    requireOfCase(++i < words.size(), ticked(word), " needs a value");
    if (isOneOf(word, {"--config", "--env"})) {
      (word == "--env" ? into.environment : into.config) = words[i];
      continue;
    }
    Selection& selection = into.selection;
    if (word == "--select" && !selection.select)
      selection.select.emplace();
    std::vector<std::string>& list = word == "--select"   ? *selection.select
                                     : word == "--ignore" ? selection.ignore
                                                          : selection.extendSelect;
    for (const std::string_view rule : split(words[i], ','))
      list.emplace_back(rule);
  }
}

/// `previous` is the name of the label on the line before.
void readLabel(std::string_view name, std::string_view rest, std::string_view previous, Case& into) {
  requireOfCase(std::ranges::count(labelNames(), name) > 0, ticked(name), " is not a label",
                suggestion(name, labelNames()));
  const std::vector<std::string_view> words = split(rest, ' ');
  requireOfCase(!words.empty(), "nothing follows ", ticked(name));
  if (isOneOf(name, {"expect:", "note:"})) {
    into.expected.push_back(readExpectation(words, into.files));
    if (name == "note:")
      into.expected.back().severity = Severity::Note;
  } else if (name == "severity:") {
    requireOfCase(previous == "expect:", "`severity:` must come right after `expect:`");
    requireOfCase(isOneOf(rest, {"warning", "error"}), "the severity must be `warning` or `error`");
    into.expected.back().severity = severityNamed(rest);
  } else if (name == "says:") {
    requireOfCase(isOneOf(previous, {"expect:", "note:", "severity:", "says:"}),
                  "`says:` must follow the finding that it is about");
    into.expected.back().phrases.emplace_back(rest);
  } else if (isOneOf(name, {"allow:", "forbid:"})) {
    for (const std::string_view rule : words)
      (name == "allow:" ? into.allowed : into.forbidden).insert(knownRule(rule));
  } else if (name == "args:") {
    readArguments(words, into.request);
  } else {
    into.isKnownMiss = true;
  }
}

/// So that a label is not lost in the description for want of a blank line.
bool looksLikeLabel(std::string_view word) {
  return word.ends_with(':') && !closestSpelling(word, labelNames()).empty();
}

} // namespace

FileMap filesIn(const std::string& archive) {
  FileMap files;
  std::string* file = nullptr;
  std::istringstream text(archive);
  for (std::string line; std::getline(text, line);) {
    if (const std::string_view path = pathStartedBy(line); !path.empty())
      file = &files[std::string(path)];
    else if (file)
      *file += line + "\n";
  }
  return files;
}

Case parseCase(const std::string& archive) {
  Case result{filesIn(archive)};
  requireOfCase(!result.files.empty(), "the case has no files");
  std::set<std::string> started;
  bool isInDescription = true;
  std::string previous;
  std::istringstream text(archive);
  size_t number = 1;
  for (std::string line; std::getline(text, line); ++number) {
    try {
      if (const std::string_view path = pathStartedBy(line); !path.empty()) {
        requireOfCase(started.emplace(path).second, ticked(path), " is given twice");
      }
      if (!started.empty())
        continue;
      const std::string_view whole = trim(line);
      const std::string_view name = whole.substr(0, whole.find(' '));
      isInDescription = isInDescription && !whole.empty() && !looksLikeLabel(name);
      if (!isInDescription && !whole.empty())
        readLabel(name, trim(whole.substr(name.size())), previous, result);
      previous = name;
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(concat("line ", std::to_string(number), ": ", error.what()));
    }
  }
  return result;
}

} // namespace durable::testing
