#include "checks/report/settings.h"

#include "checks/files/paths.h"
#include "checks/platform/packages.h"
#include "parsers/text.h"

#include <iterator>
#include <llvm/Support/GlobPattern.h>

namespace durable {
namespace {

using config::Value;

std::vector<const Rule*> rulesMatching(RuleList rules, const std::string& pattern) {
  if (pattern != "all" && pattern.find_first_of("*?[") == std::string::npos)
    return {&ruleNamed(rules, pattern)};
  auto glob = llvm::GlobPattern::create(pattern == "all" ? llvm::StringRef("*") : llvm::StringRef(pattern));
  if (!glob)
    throw UsageError(llvm::toString(glob.takeError()));
  std::vector<const Rule*> matching;
  std::ranges::copy_if(rules, std::back_inserter(matching),
                       [&](const Rule* rule) { return glob->match(rule->name); });
  if (matching.empty())
    throw UsageError(concat("no rule matches ", ticked(pattern), "; `durable-tidy rules` lists them"));
  return matching;
}

class SettingsReader {
public:
  SettingsReader(const SourceFile& file, RuleList rules) : file_(file), rules_(rules) {}

  Settings read() {
    const config::Document document = config::readToml(file_);
    if (document.error)
      fail(document.error->span, document.error->message);
    const Value& root = document.root;
    expectKeys(root, {"select", "extend-select", "ignore", "fail-on", "exclude", "baseline", "require-reason",
                      "read-packages", "remote-packages", "rules"});
    Settings settings{file_.path()};
    if (root["select"])
      settings.selection.select = rulePatterns(root["select"]);
    settings.selection.extendSelect = rulePatterns(root["extend-select"]);
    if (expect(root["require-reason"], Value::Type::Boolean, "true or false").boolean)
      settings.selection.extendSelect.emplace_back("unexplained-suppression");
    settings.selection.ignore = rulePatterns(root["ignore"]);
    if (const Value& level = root["fail-on"])
      settings.failOn = placing(
          level.span, [&] { return failOnNamed(expect(level, Value::Type::String, "a string").text); });
    for (const Value& pattern : strings(root["exclude"])) {
      settings.excluded.add(paths::parent(file_.path()), pattern.text);
      settings.excludePatterns.push_back(pattern.text);
    }
    settings.packagesToRead = packageNames(root["read-packages"]);
    settings.remotePackages = packageNames(root["remote-packages"]);
    if (const Value& baseline = expect(root["baseline"], Value::Type::String, "a file's path"))
      settings.baseline = paths::join(paths::parent(file_.path()), baseline.text);
    for (const Value& table : expect(root["rules"], Value::Type::Object, "a table").items) {
      const Rule& rule = *placing(table.keySpan, [&] { return &ruleNamed(rules_, table.key); });
      settings.rules[rule.name] = ruleSettings(rule, expect(table, Value::Type::Object, "a table"));
    }
    return settings;
  }

private:
  [[noreturn]] void fail(Span span, std::string_view message) const { failAt(file_, span, message); }

  /// Gives a place to the error that `read` may throw.
  template <typename Read>
  std::invoke_result_t<Read> placing(Span span, Read read) const {
    try {
      return read();
    } catch (const UsageError& error) {
      fail(span, error.what());
    }
  }

  const Value& expect(const Value& value, Value::Type type, std::string_view description) const {
    if (value && !value.is(type))
      fail(value.span, concat(value.key.empty() ? "this" : ticked(value.key), " must be ", description));
    return value;
  }

  void expectKeys(const Value& table, const std::vector<std::string_view>& known) const {
    for (const Value& entry : table.items)
      if (std::ranges::find(known, entry.key) == known.end())
        fail(entry.keySpan, concat("unknown setting ", ticked(entry.key), suggestion(entry.key, known)));
  }

  const std::vector<Value>& strings(const Value& list) const {
    for (const Value& item : expect(list, Value::Type::Array, "a list of strings").items)
      expect(item, Value::Type::String, "a string");
    return list.items;
  }

  std::vector<std::string> rulePatterns(const Value& list) const {
    std::vector<std::string> patterns;
    for (const Value& item : strings(list)) {
      placing(item.span, [&] { return rulesMatching(rules_, item.text); });
      patterns.push_back(item.text);
    }
    return patterns;
  }

  std::vector<std::string> packageNames(const Value& list) const {
    std::vector<std::string> names;
    for (const Value& item : strings(list)) {
      const std::string& name = item.text;
      if (name.empty() || name.starts_with('.') || name.ends_with('/') || packageOf(name) != name ||
          std::ranges::count(name, '*') > 1 || name.starts_with('@') != contains(name, "/"))
        fail(item.span, concat(ticked(name), " is not a package's name, such as `@acme/sdk` or `@acme/*`"));
      names.push_back(name);
    }
    return names;
  }

  RuleSettings ruleSettings(const Rule& rule, const Value& table) const {
    RuleSettings settings{std::nullopt, rule.thresholds};
    std::vector<std::string_view> known{"severity"};
    for (Threshold& threshold : settings.thresholds) {
      known.push_back(threshold.name);
      const Value& value = expect(table[threshold.name], Value::Type::Number, "a number");
      if (value && !(value.number >= 0))
        fail(value.span, concat(ticked(threshold.name), " must not be negative"));
      threshold.value = value ? value.number : threshold.value;
    }
    expectKeys(table, known);
    if (const Value& severity = table["severity"]) {
      settings.severity = severityNamed(severity.text);
      if (!settings.severity)
        fail(severity.span, concat("`severity` must be error, warning or note",
                                   suggestion(severity.text, {"error", "warning", "note"})));
    }
    return settings;
  }

  const SourceFile& file_;
  RuleList rules_;
};

} // namespace

FailOn failOnNamed(std::string_view name) {
  if (name != "never" && !severityNamed(name))
    throw UsageError(concat("`fail-on` must be error, warning, note or never, not ", ticked(name),
                            suggestion(name, {"error", "warning", "note", "never"})));
  return severityNamed(name);
}

RuleSettings Settings::of(const Rule& rule) const {
  const auto found = rules.find(rule.name);
  return found == rules.end() ? RuleSettings{std::nullopt, rule.thresholds} : found->second;
}

Settings readSettings(Files& files, const std::string& path, RuleList rules) {
  const Files::Contents& contents = files.read(path);
  if (!contents.error.empty())
    throw UsageError(concat(path, ": ", contents.error));
  return SettingsReader(*contents.file, rules).read();
}

std::vector<std::string_view> namesOf(RuleList rules) {
  std::vector<std::string_view> names;
  for (const Rule* rule : rules)
    names.push_back(rule->name);
  return names;
}

const Rule& ruleNamed(RuleList rules, std::string_view name) {
  const auto found = std::ranges::find(rules, name, &Rule::name);
  if (found != rules.end())
    return **found;
  const std::string hint = suggestion(name, namesOf(rules));
  throw UsageError(
      concat("unknown rule ", ticked(name), hint.empty() ? "; `durable-tidy rules` lists them" : hint));
}

std::vector<const Rule*> selectRules(RuleList rules, std::initializer_list<const Selection*> selections) {
  std::map<const Rule*, bool> runs;
  for (const Rule* rule : rules)
    runs[rule] = !rule->optIn;
  const auto set = [&](const std::vector<std::string>& patterns, bool on) {
    for (const std::string& pattern : patterns)
      for (const Rule* rule : rulesMatching(rules, pattern))
        runs[rule] = on;
  };
  for (const Selection* selection : selections) {
    if (selection->select) {
      set({"all"}, false);
      set(*selection->select, true);
    }
    set(selection->extendSelect, true);
    set(selection->ignore, false);
  }
  std::vector<const Rule*> selected;
  std::ranges::copy_if(rules, std::back_inserter(selected), [&](const Rule* rule) { return runs[rule]; });
  return selected;
}

} // namespace durable
