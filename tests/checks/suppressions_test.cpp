#include "tests/support/tiny_project.h"

#include <gmock/gmock.h>

namespace durable::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// `above` is line 3, and the fault is on the line after it.
TinyProject withComments(const std::string& above, const std::string& beside = "") {
  return TinyProject(
      FileMap{{"a.ts", "import { DurableObject } from 'cloudflare:workers';\n"
                       "export class Ticker extends DurableObject {\n" +
                           above + "\n  start() { setInterval(() => {}, 1000); } " + beside + "\n}"}});
}

const Request bothRules{.selection = {.select = {{"uncleared-interval", "unused-suppression"}}}};

TEST(Suppressions, EachFormSilencesTheFinding) {
  for (const std::string above :
       {"// durable-tidy-disable-next-line uncleared-interval -- it's meant, really",
        "/* durable-tidy-disable-next-line uncleared-interval */",
        "// durable-tidy-disable-next-line uncleared-interval\r\n// eslint-disable-next-line\r",
        "// durable-tidy-disable-file uncleared-interval",
        "// NOLINTNEXTLINE(bugprone-x, durable-uncleared-interval)", "// NOLINTNEXTLINE"})
    EXPECT_THAT(withComments(above).findings(bothRules), IsEmpty()) << above;
  for (const std::string beside : {"// durable-tidy-disable-line uncleared-interval", "// NOLINT(durable-*)"})
    EXPECT_THAT(withComments("", beside).findings(bothRules), IsEmpty()) << beside;
}

TEST(Suppressions, AreCounted) {
  EXPECT_THAT(withComments("// durable-tidy-disable-file uncleared-interval").run({}).out,
              HasSubstr("(1 suppressed)"));
}

TEST(Suppressions, OneInAStringOrForAnotherToolDoesNothing) {
  for (const std::string above :
       {"text = '// durable-tidy-disable-file uncleared-interval';", "// NOLINTNEXTLINE(bugprone-x)"})
    EXPECT_THAT(withComments(above).findings(bothRules), ElementsAre("error uncleared-interval a.ts:4"));
}

TEST(Suppressions, OneOnTheWrongLineIsUnused) {
  EXPECT_THAT(withComments("// durable-tidy-disable-line uncleared-interval").findings(bothRules),
              ElementsAre(EndsWith("unused-suppression a.ts:3"), "error uncleared-interval a.ts:4"));
}

TEST(Suppressions, OneForARuleThatDidNotRunIsNotUnused) {
  EXPECT_THAT(
      withComments("// durable-tidy-disable-next-line uncleared-interval, awaited-job").findings(bothRules),
      IsEmpty());
}

TEST(Suppressions, AMistakeIsExplained) {
  for (const auto& [comment, message] :
       FileMap{{"// durable-tidy-disable-next-line uncleard-interval", "did you mean `uncleared-interval`?"},
               {"// durable-tidy-disable uncleared-interval", "is not a directive"},
               {"// durable-tidy-disable-next-line -- why", "names no rule"}})
    EXPECT_THAT(withComments(comment).run({}).out, HasSubstr(message));
}

TEST(Suppressions, WorkInTomlAndJsonConfigs) {
  const Request dateRule{.selection = {.select = {{"old-compatibility-date"}}}};
  for (const auto& [name, text] :
       FileMap{{"wrangler.toml", "migrations = [{ tag = '1', new_sqlite_classes = ['A'] }]\n"
                                 "compatibility_date = '2025-01-01' # "},
               {"wrangler.jsonc", R"({ "migrations": [{ "tag": "1", "new_sqlite_classes": ["A"] }],
                                       "compatibility_date": "2025-01-01" } // )"}}) {
    EXPECT_EQ(TinyProject(FileMap{{name, text}}).findings(dateRule).size(), 1U);
    EXPECT_THAT(TinyProject(FileMap{{name, text + "durable-tidy-disable-line old-compatibility-date"}})
                    .findings(dateRule),
                IsEmpty());
  }
}

} // namespace
} // namespace durable::testing
