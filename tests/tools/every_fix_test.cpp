#include "checks/fixes/edits.h"
#include "parsers/text.h"
#include "rules/rules.h"
#include "tests/support/cases.h"
#include "tests/support/fixing.h"

#include <gmock/gmock.h>

/// What must hold for every fix that any rule offers, on every case and every page of the manual.
namespace durable::testing {
namespace {

using namespace ::testing;

constexpr std::string_view pagePrefix = "page/";
constexpr std::string_view fixPrefix = "fixes/";

Case exampleNamed(const std::string& name) {
  if (name.starts_with(fixPrefix))
    return {readFixExample(name.substr(fixPrefix.size())).before.files};
  if (!name.starts_with(pagePrefix))
    return readCase(name);
  const Rule& rule = ruleNamed(rules::all(), name.substr(pagePrefix.size()));
  return {exampleIn(rules::pageOf(rule), "Faulty"),
          {.selection = {.extendSelect = {std::string(rule.name)}}}};
}

std::vector<std::string> exampleNames() {
  std::vector<std::string> names = caseNames();
  for (const Rule* rule : rules::all())
    names.push_back(concat(pagePrefix, rule->name));
  for (const std::string& name : fixExampleNames())
    names.push_back(concat(fixPrefix, name));
  return names;
}

bool parses(const std::string& path, const std::string& text) {
  const auto file = std::make_shared<SourceFile>(path, text);
  return ir::isScriptPath(path) ? ir::lower(file)->problems.empty()
                                : !config::readWranglerConfig(file)->document.error;
}

std::map<std::string_view, size_t> countByRule(const Report& report, Severity least) {
  std::map<std::string_view, size_t> counts;
  for (const Finding& finding : report.findings)
    counts[finding.rule] += finding.severity >= least ? 1 : 0;
  return counts;
}

FileMap asOnWindows(FileMap files) {
  for (auto& [path, text] : files) {
    std::string converted = "\xEF\xBB\xBF";
    for (const char c : text)
      converted += c == '\n' ? "\r\n" : std::string(1, c);
    text = converted;
  }
  return files;
}

void expectCure(const Case& example, const Report& before, const Finding& finding, const Fix& fix) {
  SCOPED_TRACE(concat(finding.rule, ": ", fix.title));
  const SourceFile& file = *fix.edits.at(0).at.file;
  const std::string text = fixes::textAfter(file, fix.edits);
  SCOPED_TRACE(text);
  EXPECT_TRUE(parses(file.path(), text));

  FileMap files = example.files;
  files.at(file.path().substr(std::string_view("/project/").size())) = text;
  TinyProject project(files);
  const Report after = project.analyse(example.request).check();
  EXPECT_LT(countByRule(after, Severity::Note)[finding.rule],
            countByRule(before, Severity::Note)[finding.rule]);
  // Detaching a job is the first of several steps, and the rules go on to name the others.
  if (finding.rule == "awaited-job")
    return;
  for (const auto& [rule, count] : countByRule(after, Severity::Warning))
    EXPECT_LE(count, countByRule(before, Severity::Warning)[rule]) << "the fix brings a new " << rule;
}

class EveryFix : public TestWithParam<std::string> {};

TEST_P(EveryFix, ParsesCuresItsFindingAndSettles) {
  const Case example = exampleNamed(GetParam());
  TinyProject project(example.files);
  const Report report = project.analyse(example.request).check();
  for (const Finding& finding : report.findings)
    for (const Fix& fix : finding.fixes) {
      expectCure(example, report, finding, fix);
      // A template's config gets notes for what would be refused, and that has no behaviour to change.
      const bool isMereNote = finding.severity == Severity::Note && finding.rule != "invalid-config";
      EXPECT_FALSE(isMereNote && fix.isSafe) << finding.rule;
    }

  for (const bool allowsUnsafe : {false, true}) {
    const bool isOffered = std::ranges::any_of(
        report.findings, [&](const Finding& it) { return fixes::preferredFix(it, allowsUnsafe) != nullptr; });
    const FileMap once = fixed(example.files, allowsUnsafe, example.request);
    ASSERT_EQ(once != example.files, isOffered);
    if (!isOffered)
      continue;
    EXPECT_EQ(fixed(once, allowsUnsafe, example.request), once);
    EXPECT_EQ(fixed(asOnWindows(example.files), allowsUnsafe, example.request), asOnWindows(once));
  }
}

INSTANTIATE_TEST_SUITE_P(Fixes, EveryFix, ValuesIn(exampleNames()),
                         [](const auto& it) { return testName(it.param); });

class FixText : public TestWithParam<std::string> {};

TEST_P(FixText, IsTheOneShown) {
  const auto [before, after, kind] = readFixExample(GetParam());
  ASSERT_THAT(TinyProject(before.files).findings(before.request), Not(IsEmpty()));
  ASSERT_EQ(after == before.files, kind == "none");
  for (const auto& [path, text] : fixed(before.files, true, before.request))
    EXPECT_EQ(text, after.at(path));
  EXPECT_EQ(fixed(before.files, false, before.request), kind == "safe" ? after : before.files);
}

INSTANTIATE_TEST_SUITE_P(Fixes, FixText, ValuesIn(fixExampleNames()),
                         [](const auto& it) { return testName(it.param); });

TEST(GeneratedWatchdog, IsCleanUnderEveryRule) {
  for (const char* name : {"stored-job", "record-with-a-cursor", "record-is-deleted", "key-for-each-step",
                           "only-a-heartbeat", "synchronous-storage"}) {
    TinyProject project(readFixExample(concat("missing-watchdog--", name)).after);
    Selection rules{.extendSelect = {"all"}};
    // A job that stores only a heartbeat has that fault with or without a watchdog.
    if (name == std::string_view("only-a-heartbeat"))
      rules.ignore = {"single-wait-until"};
    EXPECT_THAT(project.findings({.selection = rules}), IsEmpty()) << name;
  }
}

TEST(RepeatedFlag, IsNotSafeToRemoveFromAListThatCodeMayShare) {
  const FileMap files{{"alchemy.run.ts", R"(import { Worker } from "alchemy/cloudflare";
const shared = ["nodejs_als", "nodejs_compat"];
await Worker("a", { entrypoint: "a.ts", compatibilityFlags: ["nodejs_compat", ...shared] });
await Worker("b", { entrypoint: "b.ts", compatibilityFlags: shared });
)"}};
  EXPECT_NE(fixed(files, true, {}), files);
  EXPECT_EQ(fixed(files, false, {}), files);
}

TEST(KeepAliveFlag, IsNotSafeWhereItReachesAnEnvironmentThatWasNotJudged) {
  FileMap files = readFixExample("old-compatibility-date--timers-end-with-their-work").before.files;
  files.at("wrangler.toml") += "\n[env.staging]\n[env.other]\nmain = \"src/other.js\"\n";
  EXPECT_NE(fixed(files, true, {.environment = "staging"}), files);
  EXPECT_EQ(fixed(files, false, {.environment = "staging"}), files);
}

} // namespace
} // namespace durable::testing
