#include "tools/lib/init/edits.h"

#include <gmock/gmock.h>

namespace durable::init {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Optional;
using ::testing::StartsWith;

/// Also checks that a second run changes nothing.
std::optional<std::string> added(HookEdit edit, std::string_view text,
                                 const std::string& command = "durable-tidy --staged") {
  std::optional<std::string> once = edit(text, command);
  if (once) {
    EXPECT_EQ(edit(*once, command), once);
  }
  return once;
}

TEST(HookEdits, AMentionIsNotACall) {
  EXPECT_FALSE(runsDurableTidy("echo \"skipping durable-tidy for now\""));
  EXPECT_FALSE(runsDurableTidy("\"exclude\": \"durable-tidy-baseline.json\""));
  EXPECT_TRUE(runsDurableTidy("echo checking && durable-tidy --staged"));
}

TEST(HookEdits, PreCommitAddsToTheEndOfTheListInItsIndentation) {
  const auto text =
      added(addToPreCommitConfig, "---\nrepos:\n- repo: meta\n  hooks: []\n\n# CI\nci:\n  skip: []\n");
  EXPECT_THAT(text,
              Optional(StartsWith("---\nrepos:\n- repo: meta\n  hooks: []\n- repo: local\n  hooks:\n")));
  EXPECT_THAT(text, Optional(EndsWith("      always_run: true\n\n# CI\nci:\n  skip: []\n")));
}

TEST(HookEdits, AnEmptyFlowListBecomesABlock) {
  EXPECT_THAT(added(addToPreCommitConfig, "repos: [] # none yet"),
              Optional(StartsWith("repos: # none yet\n  - repo: local\n")));
}

TEST(HookEdits, AMentionIsNotAHook) {
  for (const char* text :
       {"# durable-tidy --staged\nrepos:\n", "exclude: durable-tidy-baseline.json\nrepos:\n"})
    EXPECT_THAT(added(addToPreCommitConfig, text), Optional(HasSubstr("entry: durable-tidy --staged\n")));
}

TEST(HookEdits, YamlThatCannotTakeLinesIsRefused) {
  for (const char* text : {"repos: [{repo: meta}]\n", "{repos: []}\n", "repos:\n  [{repo: meta}]\n",
                           "repos:\n  - a: \"open\n", "repos: *all\n"})
    EXPECT_EQ(added(addToPreCommitConfig, text), std::nullopt) << text;
}

TEST(HookEdits, LefthookKeepsTheByteOrderMarkAndLineEnds) {
  EXPECT_EQ(added(addToLefthookYaml,
                  "\xEF\xBB\xBFpre-commit:\r\n    commands:\r\n        a:\r\n            run: a"),
            "\xEF\xBB\xBFpre-commit:\r\n    commands:\r\n        a:\r\n            run: a\r\n"
            "        durable-tidy:\r\n          run: durable-tidy --staged\r\n");
}

TEST(HookEdits, LefthookLooksOnlyAtItsPreCommitHook) {
  EXPECT_EQ(added(addToLefthookYaml, "pre-push:\n  jobs:\n    - run: durable-tidy\n"),
            "pre-push:\n  jobs:\n    - run: durable-tidy\n"
            "pre-commit:\n  commands:\n    durable-tidy:\n      run: durable-tidy --staged\n");
}

TEST(HookEdits, ACommandStaysTextInYamlTomlAndTheShell) {
  const std::string command = shellWord("a: \"b\" #$c's/durable-tidy");
  EXPECT_EQ(command, R"('a: "b" #$c'\''s/durable-tidy')");
  constexpr const char* quoted = R"("'a: \"b\" #$c'\\''s/durable-tidy'")";
  EXPECT_THAT(added(addToLefthookYaml, "", command), Optional(HasSubstr(quoted)));
  EXPECT_THAT(added(addToLefthookToml, "", command), Optional(HasSubstr(quoted)));
}

TEST(HookEdits, TomlThatCannotTakeATableIsRefused) {
  EXPECT_EQ(added(addToLefthookToml, "pre-commit = { parallel = true }\n"), std::nullopt);
}

TEST(HookEdits, HuskyRunsItLastUnlessThatCouldBeSkippedOrHideAFailure) {
  EXPECT_EQ(added(addToHuskyScript, "npx lint-staged"), "npx lint-staged\ndurable-tidy --staged\n");
  for (const std::string script : {"exec npm test\n", "cd app && npm test\n"})
    EXPECT_EQ(added(addToHuskyScript, script), "durable-tidy --staged || exit $?\n" + script);
}

TEST(HookEdits, TheBaselineSettingGoesBeforeTablesAndTheirComments) {
  EXPECT_EQ(addBaselineSetting("# Ours\n\n# Too noisy\n[rules.a]\n", "b.json"),
            "# Ours\n\nbaseline = \"b.json\"\n# Too noisy\n[rules.a]\n");
}

} // namespace
} // namespace durable::init
