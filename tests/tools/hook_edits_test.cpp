#include "tools/lib/init/edits.h"

#include "parsers/text.h"
#include "tools/lib/init/yaml_outline.h"

#include <gmock/gmock.h>

namespace durable::init {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Optional;
using ::testing::StartsWith;

const Command usual{"durable-tidy", "--staged"};
const std::string checkLine = usual.guarded() + "\n";

/// Also checks that a second run changes nothing.
std::optional<std::string> added(HookEdit edit, std::string_view text, const Command& command = usual) {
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
  EXPECT_THAT(text, Optional(EndsWith("      verbose: true\n\n# CI\nci:\n  skip: []\n")));
}

TEST(HookEdits, AnEmptyFlowListBecomesABlock) {
  EXPECT_THAT(added(addToPreCommitConfig, "repos: [] # none yet"),
              Optional(StartsWith("repos: # none yet\n  - repo: local\n")));
}

TEST(HookEdits, AMentionIsNotAHook) {
  for (const char* text :
       {"# durable-tidy --staged\nrepos:\n", "exclude: durable-tidy-baseline.json\nrepos:\n"})
    EXPECT_THAT(added(addToPreCommitConfig, text), Optional(HasSubstr("- id: durable-tidy\n")));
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
            "        durable-tidy:\r\n          run: " +
                yamlString(usual.guarded()) + "\r\n");
}

TEST(HookEdits, LefthookLooksOnlyAtItsPreCommitHook) {
  EXPECT_EQ(added(addToLefthookYaml, "pre-push:\n  jobs:\n    - run: durable-tidy\n"),
            "pre-push:\n  jobs:\n    - run: durable-tidy\n"
            "pre-commit:\n  commands:\n    durable-tidy:\n      run: " +
                yamlString(usual.guarded()) + "\n");
}

TEST(HookEdits, ACommandStaysTextInYamlTomlAndTheShell) {
  const Command command{shellWord("a: \"b\" #$c's/durable-tidy"), "--staged"};
  EXPECT_EQ(command.program, R"('a: "b" #$c'\''s/durable-tidy')");
  constexpr const char* quoted = R"("'a: \"b\" #$c'\\''s/durable-tidy' --staged ||)";
  EXPECT_THAT(added(addToLefthookYaml, "", command), Optional(HasSubstr(quoted)));
  EXPECT_THAT(added(addToLefthookToml, "", command), Optional(HasSubstr(quoted)));
}

TEST(HookEdits, TomlThatCannotTakeATableIsRefused) {
  EXPECT_EQ(added(addToLefthookToml, "pre-commit = { parallel = true }\n"), std::nullopt);
}

TEST(HookEdits, HuskyRunsItLast) {
  for (const std::string script :
       {"npx lint-staged\n", "npm exec lint-staged\n", "pnpm exec lint-staged || exit 1\n# The end\nls\n",
        "export PATH=\"/opt/bin:$PATH\"\nnpm test && echo 'exit 0'\nexec < /dev/tty\n",
        "(cd app; exit 0)\ncd \"$(git rev-parse --show-toplevel)\"\n", "cat <<-'END'\nexit 0\nit's\n\tEND\n"})
    EXPECT_EQ(added(addToHuskyScript, script), script + checkLine);
}

TEST(HookEdits, AtTheEndItKeepsTheVerdictOfTheStatementBefore) {
  const std::string guard = "[ $? -eq 0 ] || exit 1\n" + checkLine;
  EXPECT_EQ(added(addToHuskyScript, "npm test && ls"), "npm test && ls\n" + guard);
  EXPECT_EQ(added(addToHuskyScript, "set +e\nls\n"), "set +e\nls\n" + guard);
  for (const std::string script : {"#!/bin/sh\nexport PATH=/opt/bin:$PATH\nnpm exec lint-staged\n",
                                   "ls || exit $?\n", "fail()\n{\n  exit 2\n}\nls ||\n  fail\n"})
    EXPECT_EQ(added(addToShellHook, script), script + guard);
}

TEST(HookEdits, ItComesBeforeWhatCouldSkipItAndAfterThePath) {
  const std::pair<std::string, std::string> scripts[] = {
      {"", "exec npm test\n"},
      {"#!/bin/sh\n", "cd app && npm test\n"},
      {"export PATH=\"/opt/bin:$PATH\"\nnpm exec lint-staged\n", "# Done\nexit 0\n"},
      {". \"$(dirname -- \"$0\")/_/husky.sh\"\n", "cd app\nnpm test\n"},
      {"PATH=/opt/bin:$PATH\n", "npm test \\\n  --silent\nexit $?\n"},
      {"ls\n", "npm test\nif [ $? -eq 0 ]; then\n  exit\nfi\n"},
      {"ls\n", "case $1 in\n  a) ls ;;\n  (b) exit 0 ;;\nesac\n"},
      {"ls\n", "function skip {\n  exit 0\n}\n"},
      {"echo \"one\nexit 0\"\n", "ls |\n  grep -q a &&\n\n  exit 0\n"},
      {"[ -n \"$CI\" ] && exit 0\nif [ -s ~/.nvm/nvm.sh ]; then\n  . ~/.nvm/nvm.sh\nfi\n", "exec npm test\n"},
  };
  for (const auto& [above, below] : scripts)
    for (HookEdit* const edit : {addToHuskyScript, addToShellHook})
      EXPECT_EQ(added(edit, above + below), concat(above, checkLine, below));
}

TEST(HookEdits, WhatIsNotAWholeShellScriptIsRefused) {
  using namespace std::string_view_literals;
  for (const std::string_view script : {"#!/usr/bin/env node\nrun();\n"sv, "\177ELF\0\0"sv, "echo 'open\n"sv,
                                        "if ls; then\n"sv, "cat <<END\n"sv, "ls &&\n"sv, "ls \\\n"sv})
    for (HookEdit* const edit : {addToHuskyScript, addToShellHook})
      EXPECT_EQ(added(edit, script), std::nullopt) << script;
}

TEST(HookEdits, TheBaselineSettingGoesBeforeTablesAndTheirComments) {
  EXPECT_EQ(addBaselineSetting("# Ours\n\n# Too noisy\n[rules.a]\n", "b.json"),
            "# Ours\n\nbaseline = \"b.json\"\n# Too noisy\n[rules.a]\n");
}

} // namespace
} // namespace durable::init
