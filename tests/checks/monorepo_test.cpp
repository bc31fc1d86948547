#include "parsers/text.h"
#include "tests/support/tiny_project.h"

#include <gmock/gmock.h>

namespace durable::testing {
namespace {

using namespace ::testing;

std::string objectWith(std::string_view members, std::string_view imports = "") {
  return concat("import { DurableObject } from 'cloudflare:workers';", imports,
                "\nexport class Room extends DurableObject {\n", members, "}");
}

constexpr std::string_view ticking = "start() { setInterval(() => {}, 1000); }";
const std::string leakInA = "error uncleared-interval a/room.ts:3";
const std::string leakInB = "error uncleared-interval b/room.ts:3";

/// The packages `a` and `b` have the same class.
TinyProject twoPackages(FileMap files, std::string_view members = ticking) {
  files.merge(FileMap{{"a/room.ts", objectWith(members)}, {"b/room.ts", objectWith(members)}});
  return TinyProject(files);
}

TEST(PackageSettings, HoldFromTheRootAndOnlyInTheirFolder) {
  for (const char* settings : {"ignore = ['uncleared-interval']", "select = []", "exclude = ['/room.ts']",
                               "rules.uncleared-interval.severity = 'note'"})
    EXPECT_THAT(twoPackages({{"a/durable-tidy.toml", settings}}).faults(), ElementsAre(leakInB)) << settings;
}

TEST(PackageSettings, InheritNothing) {
  for (const char* settings : {"ignore = ['uncleared-interval']", "exclude = ['room.ts']"})
    EXPECT_THAT(twoPackages({{"durable-tidy.toml", settings}, {"a/durable-tidy.toml", ""}}).faults(),
                ElementsAre(leakInA))
        << settings;
}

TEST(PackageSettings, DoNotBringBackAnExcludedFolderUnlessItIsNamed) {
  TinyProject project = twoPackages({{"durable-tidy.toml", "exclude = ['a/']"}, {"a/durable-tidy.toml", ""}});
  EXPECT_THAT(project.faults(), ElementsAre(leakInB));
  EXPECT_THAT(project.faults({.paths = {"a"}}), ElementsAre(leakInA));
}

TEST(PackageSettings, SetThresholds) {
  EXPECT_THAT(
      twoPackages(
          {{"a/durable-tidy.toml", "rules.stray-timeout.timeout-seconds = 9000"}},
          "run(work) { return Promise.race([work, new Promise((_, no) => setTimeout(no, 600_000))]); }")
          .findings(),
      ElementsAre(EndsWith("stray-timeout b/room.ts:3")));
}

TEST(PackageSettings, SetWhatFailsUnlessTheCommandLineDoes) {
  const TinyProject project = twoPackages({{"a/durable-tidy.toml", "fail-on = 'never'"}, {"b/room.ts", ""}});
  EXPECT_EQ(project.run({}).status, 0);
  EXPECT_EQ(project.run({"--fail-on", "error"}).status, 1);
  EXPECT_EQ(
      twoPackages({{"durable-tidy.toml", "fail-on = 'never'"}, {"a/durable-tidy.toml", ""}}).run({}).status,
      1);
}

TEST(PackageSettings, AMistakeStopsOnlyTheRunsThatItBearsOn) {
  const TinyProject project = twoPackages({{"a/durable-tidy.toml", "selct = []"}});
  EXPECT_THAT(project.run({}), FieldsAre(2, "", HasSubstr("a/durable-tidy.toml:1:1: unknown setting")));
  EXPECT_EQ(project.run({"b"}).status, 1);
}

TEST(RequireReason, ReportsEachCommentThatHidesAFindingWithoutOne) {
  const auto faultsWith = [](std::string_view comment, const char* settings = "require-reason = true") {
    return TinyProject({{"durable-tidy.toml", settings},
                        {"a.ts", objectWith(concat(ticking, " /* ", comment, " */"))}})
        .faults();
  };
  for (const char* comment :
       {"durable-tidy-disable-line uncleared-interval", "durable-tidy-disable-file uncleared-interval --",
        "NOLINT", "NOLINT(durable-uncleared-interval):", "NOLINT(*)"})
    EXPECT_THAT(faultsWith(comment), ElementsAre("warning unexplained-suppression a.ts:3")) << comment;
  for (const char* comment : {"durable-tidy-disable-line uncleared-interval -- one clock",
                              "NOLINT: one clock", "NOLINT(durable-uncleared-interval) one clock"})
    EXPECT_THAT(faultsWith(comment), IsEmpty()) << comment;
  EXPECT_THAT(faultsWith("NOLINT", "require-reason = false\nselect = ['all']"), IsEmpty());
}

const std::string roomConfig = R"({ "name": "a", "main": "room.js", "compatibility_date": "2026-10-01",
  "observability": { "enabled": true }, "migrations": [{ "tag": "1", "new_sqlite_classes": ["Room"] }] })";

FileMap onFramework(const char* settings) {
  return {
      {"durable-tidy.toml", settings},
      {"wrangler.json", roomConfig},
      {"package.json", R"({ "dependencies": { "@acme/kit": "^1.0.0" } })"},
      {"room.js", "import { Base } from '@acme/kit/base'; export class Room extends Base {}"},
      {"node_modules/@acme/kit/package.json", R"({ "exports": { "./base": "./dist/base.js" } })"},
      {"node_modules/@acme/kit/src/base.ts", "export class Base {}"},
      {"node_modules/@acme/kit/dist/base.js",
       "import { DurableObject } from 'cloudflare:workers'; import { tick } from '@acme/clock';\n"
       "export class Base extends DurableObject { start() { tick(); } }"},
      {"node_modules/@acme/clock/package.json", R"({ "main": "dist/index.js" })"},
      {"node_modules/@acme/clock/dist/index.js", "export function tick() { setInterval(() => {}, 1000); }"}};
}

TEST(ReadPackages, FollowsTheNamedPackagesAsTheyWereBuilt) {
  EXPECT_THAT(TinyProject(onFramework("")).faults(), IsEmpty());
  EXPECT_THAT(TinyProject(onFramework("read-packages = ['@acme/kit']")).faults(), IsEmpty());
  EXPECT_THAT(TinyProject(onFramework("read-packages = ['@acme/*']")).faults(),
              ElementsAre("error uncleared-interval node_modules/@acme/clock/dist/index.js:1"));
}

TEST(ReadPackages, SaysWhenOneIsNotInstalled) {
  FileMap files = onFramework("read-packages = ['@acme/*']");
  std::erase_if(files, [](const auto& it) { return it.first.starts_with("node_modules/"); });
  EXPECT_THAT(TinyProject(files).run({}).out, HasSubstr("`read-packages` names it, but it is not installed"));
}

TEST(ReadPackages, OffersNoFixInsideOne) {
  FileMap files = onFramework("read-packages = ['@acme/*']");
  files["node_modules/@acme/clock/dist/index.js"] =
      "export async function tick() {\n  const beat = setInterval(() => {}, 1000);\n  await fetch(url);\n  "
      "clearInterval(beat);\n}";
  EXPECT_THAT(TinyProject(files).run({}).out,
              AllOf(HasSubstr("uncleared-interval"), Not(HasSubstr("--fix"))));
}

TEST(RemotePackages, MakeCallsIntoThemRemote) {
  const auto findingsWith = [](const char* settings) {
    const std::string source = objectWith(R"(constructor(ctx, env) { super(ctx, env);
ctx.blockConcurrencyWhile(async () => { this.prices = await new Api().prices.list(); }); })",
                                          "import { Api } from '@acme/sdk/client';");
    return TinyProject({{"durable-tidy.toml", settings}, {"wrangler.json", roomConfig}, {"room.js", source}})
        .findings();
  };
  EXPECT_THAT(findingsWith("remote-packages = ['@acme/other']"), IsEmpty());
  EXPECT_THAT(findingsWith("remote-packages = ['@acme/sdk']"), ElementsAre(HasSubstr("slow-startup-gate")));
}

TEST(PackageLists, RefuseWhatIsNotAName) {
  for (const char* name : {"", "./kit", "@acme", "kit/sub", "*a*"})
    EXPECT_THAT(twoPackages({{"durable-tidy.toml", concat("read-packages = ['", name, "']")}}).run({}).err,
                HasSubstr(concat(":1:18: `", name, "` is not a package's name")));
}

} // namespace
} // namespace durable::testing
