#include "parsers/text.h"
#include "tests/support/tiny_project.h"

#include <gmock/gmock.h>

namespace durable::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string configHosting(std::string_view name, std::string_view main, std::string_view more = "") {
  return concat(R"({"main": ")", main, R"(", "compatibility_date": "2026-10-15", )", more,
                R"("observability": {"enabled": true},
                   "migrations": [{"tag": "v1", "new_sqlite_classes": [")",
                name, R"("]}]})");
}

std::string leakingClass(std::string_view name) {
  return concat("import { DurableObject } from 'cloudflare:workers';\nexport class ", name,
                " extends DurableObject { join() { setInterval(() => console.log(1), 1000); } }\n");
}

TEST(Workers, AConfigThatWranglerIgnoresGetsANoteAndIsNotJudged) {
  TinyProject project({{"wrangler.json", configHosting("Room", "room.ts")},
                       {"wrangler.jsonc", "{ broken"},
                       {"wrangler.toml", "main = 'room.ts'\ncompatibility_date = 'soon'\n"},
                       {"other/wrangler.toml", "compatibility_date = 'soon'\n"},
                       {"room.ts", "export class Room {}"}});
  EXPECT_THAT(project.findings(),
              ElementsAre("error invalid-config other/wrangler.toml:1", "note not-analyzed wrangler.jsonc:1",
                          "note not-analyzed wrangler.toml:1"));
  EXPECT_THAT(project.run({"wrangler.toml", "--fail-on", "note"}).out,
              HasSubstr("Wrangler ignores it, and reads `wrangler.json`"));
  EXPECT_THAT(project.findings({.config = "wrangler.toml"}),
              ElementsAre("error invalid-config wrangler.toml:2"));
}

TEST(Workers, ANamedConfigOrEnvironmentLeavesOnlyItsOwnCode) {
  TinyProject project({
      {"a/wrangler.json", configHosting("Room", "index.ts", R"("env": {"staging": {}},)")},
      {"a/index.ts", "export * from '../shared/room'; export * from './facet';"
                     "import { Hall } from '../b/index';"},
      {"a/facet.ts", leakingClass("Facet")},
      {"a/wrangler.side.json", configHosting("Side", "side.ts")},
      {"a/side.ts", leakingClass("Side")},
      {"b/wrangler.json", configHosting("Hall", "index.ts")},
      {"b/index.ts", leakingClass("Hall") + "// durable-tidy-disable-line no-such-rule\n"},
      {"shared/room.ts", leakingClass("Room")},
      {"shared/spare.ts", leakingClass("Spare")},
  });
  EXPECT_EQ(project.findings().size(), 6);
  for (const Request& request : {Request{.config = "a/wrangler.json"}, Request{.environment = "staging"}})
    EXPECT_THAT(project.findings(request), ElementsAre("error uncleared-interval a/facet.ts:2",
                                                       "error uncleared-interval shared/room.ts:2"));
}

TEST(Workers, ANamedConfigWithNoSourceLeavesItsOwnFolder) {
  TinyProject project({{"wrangler.json", configHosting("Room", "dist/index.js")},
                       {"src/room.ts", leakingClass("Room")},
                       {"b/wrangler.json", configHosting("Room", "index.ts")},
                       {"b/index.ts", leakingClass("Room")}});
  EXPECT_THAT(project.faults({.config = "wrangler.json"}),
              ElementsAre("error uncleared-interval src/room.ts:2"));
}

} // namespace
} // namespace durable::testing
