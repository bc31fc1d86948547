#include "checks/report/baseline.h"
#include "parsers/text.h"
#include "tests/support/tiny_project.h"

#include <gmock/gmock.h>

namespace durable::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string roomWith(std::string_view body) {
  return concat("import { DurableObject } from \"cloudflare:workers\";\n"
                "export class Room extends DurableObject {\n  join() {\n",
                body, "\n  }\n}\n");
}

constexpr std::string_view interval = "setInterval(() => console.log('tick'), 1000);";

/// As version 1 wrote it. Later releases must go on reading it.
constexpr std::string_view firstVersion = R"({
  "version": 1,
  "findings": [
    { "path": "room.ts", "rule": "uncleared-interval", "in": "Room.join", "code": "setInterval", "severity": "error" }
  ]
}
)";

TinyProject::Outcome check(FileMap files, std::string_view baseline = firstVersion,
                           std::vector<std::string> arguments = {}) {
  files["baseline.json"] = baseline;
  files["durable-tidy.toml"] = "baseline = \"baseline.json\"\n";
  return TinyProject(files).run(std::move(arguments));
}

TEST(Baseline, HidesWhatItRecordsAndSaysSo) {
  const auto outcome = check({{"room.ts", roomWith(interval)}});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("baseline.json hides 1 finding"));
  EXPECT_EQ(check({{"room.ts", roomWith(interval)}}, firstVersion, {"--no-baseline"}).status, 1);
}

TEST(Baseline, SurvivesMovedLinesReformattingAndARename) {
  const std::string reformatted =
      roomWith("\n\n\tsetInterval( /* often */\r\n\t\t() => {\r\n console.log(\"tock\") },\r\n 1000,\r\n)");
  for (const char* path : {"room.ts", "moved/hall.ts"}) {
    const auto outcome = check({{path, reformatted}});
    EXPECT_EQ(outcome.status, 0) << path;
    EXPECT_THAT(outcome.err, Not(HasSubstr("stale"))) << path;
  }
}

TEST(Baseline, ASecondCopyIsNew) {
  EXPECT_THAT(check({{"room.ts", roomWith(concat(interval, "\n", interval))}}).out,
              HasSubstr("Found 1 error."));
  const auto outcome = check({{"room.ts", roomWith(interval)}, {"copy.ts", roomWith(interval)}});
  EXPECT_THAT(outcome.out, HasSubstr("copy.ts:4"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("room.ts")));
}

TEST(Baseline, AFindingThatHasBecomeGraverIsNew) {
  std::string milder(firstVersion);
  milder.replace(milder.find("error"), 5, "note");
  EXPECT_EQ(check({{"room.ts", roomWith(interval)}}, milder).status, 1);
}

TEST(Baseline, ReportsAStaleEntryOnlyIfItWasJudged) {
  const FileMap fixed{{"room.ts", roomWith("")}, {"other/a.ts", ""}};
  const auto outcome = check(fixed);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("room.ts: uncleared-interval in Room.join"));
  EXPECT_EQ(check(fixed, firstVersion, {"--ignore", "uncleared-interval"}).err, "");
  EXPECT_EQ(check(fixed, firstVersion, {"other"}).err, "");
}

TEST(Baseline, ReadsAFileAsEditorsSaveIt) {
  std::string saved = "\xEF\xBB\xBF// Agreed in March\n";
  for (const char c : firstVersion)
    saved += c == '\n' ? "\r\n" : std::string(1, c);
  saved.insert(saved.rfind(']'), ",");
  EXPECT_EQ(check({{"room.ts", roomWith(interval)}}, saved).status, 0);
}

TEST(Baseline, NamesTheCauseAndPlaceOfWhatIsWrong) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases{
      {"{\n<<<<<<< HEAD\n}", "this baseline cannot be read"},
      {"{\n\"version\": 2, \"findings\": []}", "baseline.json:2:12: this baseline has version 2"},
      {"[]", "baseline.json:1:1: this is not a baseline"},
      {R"({"version": 1, "findings": [{"path": "a"}]})", "baseline.json:1:29: this baseline entry needs"},
  };
  for (const auto& [text, message] : cases) {
    const auto outcome = check({}, text);
    EXPECT_EQ(outcome.status, 2) << text;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST(Baseline, IsWrittenInTheFirstVersionsLayout) {
  EXPECT_EQ(
      formatBaseline({{{"room.ts", "uncleared-interval", "Room.join", "setInterval"}, Severity::Error}}),
      firstVersion);
}

} // namespace
} // namespace durable::testing
