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
      {"{\n\"version\": 3, \"findings\": []}", "baseline.json:2:12: this baseline has version 3"},
      {R"({"version": 2, "findings": [{"path": "a", "rule": "b", "in": "", "code": "", "severity": "note",
           "wakesPerDay": "many"}]})",
       "baseline.json:2:27: `wakesPerDay` must be a number"},
      {"[]", "baseline.json:1:1: this is not a baseline"},
      {R"({"version": 1, "findings": [{"path": "a"}]})", "baseline.json:1:29: this baseline entry needs"},
  };
  for (const auto& [text, message] : cases) {
    const auto outcome = check({}, text);
    EXPECT_EQ(outcome.status, 2) << text;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST(Baseline, IsWrittenOneEntryToALine) {
  EXPECT_EQ(formatBaseline({{{"room.ts", "endless-alarm", "Room.alarm", "arm"}, Severity::Warning, {2880}}}),
            R"({
  "version": 2,
  "findings": [
    { "path": "room.ts", "rule": "endless-alarm", "in": "Room.alarm", "code": "arm", "severity": "warning", "wakesPerDay": 2880 }
  ]
}
)");
}

/// What `--write-baseline` would record.
std::string baselineOf(const FileMap& files) {
  TinyProject project(files);
  const Report report = project.analyse({.baseline = Baseline{"/project/baseline.json"}}).check();
  EXPECT_FALSE(report.baseline.missing.empty());
  return formatBaseline(report.baseline.missing);
}

TinyProject::Outcome checkChange(const FileMap& before, const FileMap& after) {
  return check(after, baselineOf(before), {"--fail-on", "note", "--format", "concise"});
}

std::string replaced(std::string text, std::string_view part, std::string_view with) {
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + with.size()))
    text.replace(at, part.size(), with);
  return text;
}

FileMap wakingEvery(std::string_view period, bool isInConstant = true) {
  const std::string arm =
      concat("await this.ctx.storage.setAlarm(Date.now() + ", isInConstant ? "period" : period, ");");
  return {
      {"room.ts", concat(isInConstant ? concat("const period = ", period, ";\n") : "",
                         replaced(roomWith(concat(arm, "}\n async alarm() {", arm)), "join", "async join"))}};
}

TEST(Baseline, HidesACostUntilItHasGrownTenfold) {
  for (const bool isInConstant : {true, false}) {
    const auto at = [&](const char* period) {
      return checkChange(wakingEvery("30_000", isInConstant), wakingEvery(period, isInConstant));
    };
    EXPECT_EQ(at("50_000").status, 0);
    EXPECT_EQ(at("3_100").status, 0);
    EXPECT_EQ(at("3_000").status, 1);
    EXPECT_THAT(at("0").out, HasSubstr("its cost was 2,880 wakes a day, and has no known limit now"));
    const auto outcome = at("10");
    EXPECT_THAT(outcome.out, HasSubstr("despite the baseline: its cost has grown from 2,880 to 8,640,000"));
    EXPECT_THAT(outcome.err, Not(HasSubstr("stale")));
  }
}

TEST(Baseline, AnEntryWithNoCostDoesNotExcuseAChangedNumber) {
  const std::string costless =
      replaced(baselineOf(wakingEvery("30_000", false)), ", \"wakesPerDay\": 2880", "");
  EXPECT_THAT(check(wakingEvery("30_000", false), costless).err, HasSubstr("has no cost for 1 entry"));
  EXPECT_EQ(check(wakingEvery("10", false), costless).status, 1);
}

TEST(Baseline, ACheapClassDoesNotHideTheGrowthOfOneThatSharesItsCode) {
  const auto withSecond = [](std::string_view period) {
    return FileMap{{"room.ts", concat(wakingEvery("this.period()", false).at("room.ts"),
                                      "export class A extends Room { period() { return 30_000; } }\n"
                                      "export class B extends Room { period() { return ",
                                      period, "; } }\n")}};
  };
  EXPECT_THAT(checkChange(withSecond("30_000"), withSecond("10")).out, HasSubstr("its cost has grown"));
}

const std::string hostingRoom = R"(main = "room.ts"
compatibility_date = "2026-01-05"
observability.enabled = true
migrations = [{ tag = "v1", new_sqlite_classes = ["Room"] }]
)";

TEST(Baseline, HidesAnOldDateThatMoves) {
  const auto dated = [](const char* date) {
    return FileMap{{"wrangler.toml", replaced(hostingRoom, "2026-01-05", date)}, {"room.ts", roomWith("")}};
  };
  const auto moved = checkChange(dated("2026-01-05"), dated("2026-06-30"));
  EXPECT_EQ(moved.status, 0);
  EXPECT_THAT(moved.err, Not(HasSubstr("stale")));
  EXPECT_THAT(checkChange(dated("2026-01-05"), dated("2026-10-15")).err, HasSubstr("1 stale entry"));
}

TEST(Baseline, SurvivesRenames) {
  const std::string source = "function tick() {}\n" + roomWith("setInterval(tick, 1000);");
  for (const FileMap& after : std::vector<FileMap>{
           {{"room.ts", replaced(source, "join", "enter")}},
           {{"room.ts", replaced(source, "Room", "Hall")}},
           {{"room.ts", replaced(source, "tick", "beat")}},
           {{"room.ts", replaced(replaced(source, "Room", "Hall"), "join", "enter")}},
           {{"hall.ts", replaced(source, "Room", "Hall")}},
           {{"room.ts", "export * from './hall';"}, {"hall.ts", source}},
       }) {
    const auto outcome = checkChange({{"room.ts", source}}, after);
    EXPECT_EQ(outcome.status, 0) << after.begin()->second;
    EXPECT_THAT(outcome.err, Not(HasSubstr("stale")));
  }
}

TEST(Baseline, DoesNotTakeAnotherFaultForARenamedOne) {
  const std::string source = roomWith(interval);
  for (const FileMap& after : std::vector<FileMap>{
           {{"room.ts", roomWith(concat("}\n leave() {", interval))}},
           {{"room.ts", roomWith("")}, {"hall.ts", source}},
           {{"hall.ts", replaced(replaced(source, "Room", "Hall"), "join", "enter")}},
       })
    EXPECT_EQ(checkChange({{"room.ts", source}}, after).status, 1) << after.begin()->second;
}

TEST(Baseline, AnEntryIsNotStaleWhileWhatItRestsOnCannotBeAnalysed) {
  const FileMap whole{{"wrangler.toml", replaced(hostingRoom, "2026-01-05", "2026-10-15")},
                      {"room.ts", "import { start } from './timers';\n" + roomWith("start();")},
                      {"timers.ts", concat("export function start() { ", interval, " }")}};
  for (const auto& [path, text] : FileMap{{"timers.ts", "export function start( { ) ) }"},
                                          {"room.ts", replaced(whole.at("room.ts"), "start();", ") ) =>")}}) {
    FileMap broken = whole;
    broken[path] = text;
    const std::string said = checkChange(whole, broken).err;
    EXPECT_THAT(said, Not(HasSubstr("stale"))) << path;
    EXPECT_THAT(said, HasSubstr(path + " could not be analysed"));
  }
  const std::string said = checkChange({{"wrangler.toml", hostingRoom}, {"room.ts", roomWith("")}},
                                       {{"wrangler.toml", "main = = 1"}, {"room.ts", roomWith("")}})
                               .err;
  EXPECT_THAT(said, HasSubstr("wrangler.toml could not be analysed"));
  EXPECT_EQ(check({{"room.ts", roomWith(interval)}, {".gitignore", "room.ts"}}).err, "");
}

} // namespace
} // namespace durable::testing
