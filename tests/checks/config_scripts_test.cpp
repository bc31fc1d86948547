#include "parsers/text.h"
#include "tests/support/tiny_project.h"

#include <gmock/gmock.h>

namespace durable::testing {
namespace {

using namespace ::testing;

constexpr std::string_view roomClass = R"(import { DurableObject } from "cloudflare:workers";
export class Room extends DurableObject {
  async fetch() { this.ctx.waitUntil(this.poll()); setInterval(() => {}, 1000); }
  async poll() { while (true) await this.env.FEED.poll(); }
})";

std::vector<std::string> findingsIn(FileMap files) {
  files.emplace("src/index.ts", roomClass);
  return TinyProject(files).findings(
      {.selection = {.select = {{"old-compatibility-date", "keep-alive-disabled", "invalid-config",
                                 "not-analyzed", "unexported-class", "unused-suppression"}}}});
}

/// `before` is line 2, and `settings` line 4.
std::string cloudflareConfig(std::string_view before, std::string_view settings) {
  return concat("import { defineConfig, exports } from 'cf/config';\n", before, R"(
export default defineConfig(({ mode }) => ({ worker: { name: "rooms", entrypoint: "./src/index.ts",
)",
                settings, R"(,
exports: { Room: exports.durableObject({ storage: "sqlite" }) } } }));)");
}

std::vector<std::string> findingsWith(std::string_view before, std::string_view settings) {
  return findingsIn({{"cloudflare.config.ts", cloudflareConfig(before, settings)}});
}

TEST(ConfigScripts, AFindingLandsWhereTheValueIsWritten) {
  EXPECT_THAT(findingsWith("", "compatibilityDate: '2026-01-01'"),
              ElementsAre("warning old-compatibility-date cloudflare.config.ts:4"));
  for (const char* constant :
       {"const date = '2026-01-01';", "const { date } = { date: `2026-01-${'01'}` } as const;",
        "const date = undefined ?? '2026-01-01';",
        "const pick = ({ d }) => d, date = pick({ d: '2026-01-01' });"})
    EXPECT_THAT(findingsWith(constant, "compatibilityDate: date"),
                ElementsAre("warning old-compatibility-date cloudflare.config.ts:2"))
        << constant;
  EXPECT_THAT(findingsIn({{"cloudflare.config.ts",
                           cloudflareConfig("import { base } from './shared.js';", "...base")},
                          {"shared.ts", "export { default as base } from './base';"},
                          {"base.ts", "\nexport default { compatibilityDate: '2026-01-01' };"}}),
              ElementsAre("warning old-compatibility-date base.ts:2"));
}

TEST(ConfigScripts, WhatOnlyRunningWouldTellIsOneNote) {
  const std::pair<const char*, const char*> unknowable[] = {
      {"", "compatibilityDate: process.env.DATE, compatibilityFlags: flags()"},
      {"", "compatibilityDate: process.env.DATE ?? '2026-01-01'"},
      {"", "compatibilityDate: mode === 'production' ? '2026-01-01' : '2026-10-01'"},
      {"let date = '2026-01-01'; date = today();", "compatibilityDate: date"},
      {"const flags = []; flags.push(more);", "compatibilityDate: '2026-01-01', compatibilityFlags: flags"},
      {"", "compatibilityDate: '2026-01-01', compatibilityFlags: ['nodejs_compat', ...more()]"},
      {"", "compatibilityDate: '2026-01-01', ...overrides()"},
      {"const a = b, b = a;", "compatibilityDate: a"},
      {"function again() { return again(); }", "compatibilityDate: again()"}};
  for (const auto& [before, settings] : unknowable)
    EXPECT_THAT(findingsWith(before, settings),
                ElementsAre(StartsWith("note not-analyzed cloudflare.config.ts:")))
        << settings;
}

TEST(ConfigScripts, AConditionalSpreadHidesOnlyItsOwnKeys) {
  EXPECT_THAT(findingsWith("", "compatibilityDate: '2026-01-01', ...(mode && { domains: [] })"),
              ElementsAre("warning old-compatibility-date cloudflare.config.ts:4"));
}

TEST(ConfigScripts, TheCodeIsJudgedWhateverTheConfigHides) {
  TinyProject project(
      {{"cloudflare.config.ts", "export default await load();"}, {"src/index.ts", std::string(roomClass)}});
  EXPECT_THAT(project.findings(), IsSupersetOf({"note not-analyzed cloudflare.config.ts:1",
                                                "error uncleared-interval src/index.ts:3"}));
}

TEST(ConfigScripts, ConstantsThatKeepDoublingAreGivenUp) {
  std::string doubling = "const a0 = ['nodejs_compat'];";
  for (int i = 0; i < 60; ++i)
    doubling += concat("const a", std::to_string(i + 1), " = { l: a", std::to_string(i), ", r: a",
                       std::to_string(i), " };");
  EXPECT_THAT(findingsWith(doubling, "big: a60, compatibilityDate: '2026-01-01'"),
              ElementsAre(StartsWith("note not-analyzed")));
}

TEST(ConfigScripts, TakeSuppressionsAndAByteOrderMark) {
  EXPECT_THAT(
      findingsWith("",
                   "compatibilityDate: '2026-01-01' // durable-tidy-disable-line old-compatibility-date\r\n"),
      IsEmpty());
  EXPECT_THAT(findingsIn({{"cloudflare.config.ts",
                           "\xEF\xBB\xBF" + cloudflareConfig("", "compatibilityDate: '2026-1-1'")}}),
              ElementsAre("error invalid-config cloudflare.config.ts:4"));
}

TEST(ConfigScripts, AlchemyMatchesAHostWhoseNameIsNotKnownByItsSpelling) {
  EXPECT_THAT(findingsIn({{"alchemy.run.ts", R"(import * as cf from "alchemy/cloudflare";
const ROOM = cf.DurableObjectNamespace("room", { className: "Room", scriptName: `${stage}-rooms` });
await cf.Worker("rooms", { name: `${stage}-rooms`, entrypoint: "src/index.ts", bindings: { ROOM, DB: await db() },
  compatibilityDate: "2026-01-01" });
await cf.Worker("front", { name: `${stage}-front`, entrypoint: "src/front.ts", bindings: { ROOM } });)"},
                          {"src/front.ts", "export default {};"}}),
              ElementsAre("warning old-compatibility-date alchemy.run.ts:4"));
}

TEST(ConfigScripts, AlchemysDefaultDateIsNotKnown) {
  EXPECT_THAT(findingsIn({{"alchemy.run.ts",
                           R"(import { Worker, DurableObjectNamespace as N } from "alchemy/cloudflare";
await Worker("rooms", { entrypoint: "src/index.ts", bindings: { ROOM: N("room", { className: "Room" }) } });)"}}),
              ElementsAre("note not-analyzed alchemy.run.ts:2"));
}

std::vector<std::string> findingsWithPlugin(std::string_view options) {
  return findingsIn({{"wrangler.toml", R"(main = "src/index.ts"
compatibility_date = "2026-01-01"
migrations = [{ tag = "v1", new_sqlite_classes = ["Room"] }]
[env.staging]
compatibility_date = "2026-02-02"
compatibility_flags = ["nodejs_compat"])"},
                     {"vite.config.mjs", concat("import { cloudflare } from '@cloudflare/vite-plugin';\n"
                                                "export default { plugins: [cloudflare(",
                                                options, ")] };")}});
}

TEST(ConfigScripts, ThePluginsConfigAppliesToEveryEnvironment) {
  EXPECT_THAT(
      findingsWithPlugin("{ config: { compatibility_flags: ['durable_object_io_tasks_prevent_eviction'] } }"),
      IsEmpty());
  EXPECT_THAT(findingsWithPlugin("{ config(c) { c.compatibility_date = '2026-03-03'; } }"),
              ElementsAre("warning old-compatibility-date vite.config.mjs:2"));
  EXPECT_THAT(findingsWithPlugin("{ config(c) { if (ci) c.compatibility_date = '2026-10-01'; } }"),
              ElementsAre("note not-analyzed vite.config.mjs:2"));
}

TEST(ConfigScripts, WhatThePluginLeavesAloneIsJudgedInTheWranglerConfig) {
  const char* top = "warning old-compatibility-date wrangler.toml:2";
  const char* staging = "warning old-compatibility-date wrangler.toml:5";
  for (const char* options : {"", "options()", "{ config: { vars: {} } }", "{ config: { name: 'rooms' } }"})
    EXPECT_THAT(findingsWithPlugin(options), ElementsAre(top, staging)) << options;
  for (const char* options : {"{ config: customize }", "{ config(c) { customize(c); } }"})
    EXPECT_THAT(findingsWithPlugin(options), ElementsAre("note not-analyzed vite.config.mjs:2", top, staging))
        << options;
}

} // namespace
} // namespace durable::testing
