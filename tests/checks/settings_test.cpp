#include "tests/support/tiny_project.h"

#include <gmock/gmock.h>

namespace durable::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TinyProject withSettings(const std::string& settings) {
  return TinyProject(
      {{"durable-tidy.toml", settings}, {"src/a.ts", R"(import { DurableObject } from "cloudflare:workers";
export class Ticker extends DurableObject {
  start() { setInterval(() => {}, 1000); }
})"}});
}

const std::string fault = "error uncleared-interval src/a.ts:3";

TEST(Settings, SelectAndIgnoreTakeNamesAndGlobs) {
  EXPECT_THAT(withSettings("").faults(), ElementsAre(fault));
  EXPECT_THAT(withSettings("select = ['awaited-job']").faults(), IsEmpty());
  EXPECT_THAT(withSettings("select = []\nextend-select = ['uncleared-*']").faults(), ElementsAre(fault));
  EXPECT_THAT(withSettings("ignore = ['*-interval']").faults(), IsEmpty());
}

TEST(Settings, TheCommandLineHasTheLastWord) {
  Request request;
  request.selection.extendSelect = {"uncleared-interval"};
  EXPECT_THAT(withSettings("ignore = ['all']").faults(request), ElementsAre(fault));
  EXPECT_EQ(withSettings("fail-on = 'never'").run({}).status, 0);
  EXPECT_EQ(withSettings("fail-on = 'never'").run({"--fail-on", "warning"}).status, 1);
}

TEST(Settings, SetASeverity) {
  EXPECT_THAT(withSettings("rules.uncleared-interval.severity = 'note'").findings(),
              Contains("note uncleared-interval src/a.ts:3"));
}

TEST(Settings, ExcludeIsRelativeToTheFileFromAnyFolder) {
  EXPECT_THAT(withSettings("exclude = ['/src/a.ts']").faults({.workingFolder = "src"}), IsEmpty());
  EXPECT_THAT(withSettings("exclude = ['/a.ts']").faults(), ElementsAre(fault));
}

TEST(Settings, AMistakeIsPlacedAndExplained) {
  for (const auto& [settings, message] : FileMap{
           {"\nselct = []", "durable-tidy.toml:2:1: unknown setting `selct`; did you mean `select`?"},
           {"select = 'all'", ":1:10: `select` must be a list of strings"},
           {"ignore = ['awaited-jobs']", ":1:11: unknown rule `awaited-jobs`; did you mean `awaited-job`?"},
           {"[rules.awaited-job]\nseverity = 'warn'", ":2:12: `severity` must be error, warning or note"},
           {"fail-on = 1", ":1:11: `fail-on` must be a string"},
           {"select = [", "durable-tidy.toml:1:"}}) {
    const TinyProject::Outcome outcome = withSettings(settings).run({});
    EXPECT_EQ(outcome.status, 2) << settings;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
  }
}

} // namespace
} // namespace durable::testing
