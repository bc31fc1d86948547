#include "tests/support/tiny_project.h"

#include <gmock/gmock.h>

namespace durable::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

const std::string importsBase = "import { DurableObject } from 'cloudflare:workers';\n";
const std::string room = importsBase + "export class Room extends DurableObject {}\n";
const std::string hostsRoom =
    "main = 'index.ts'\ndurable_objects.bindings = [{ name = 'R', class_name = 'Room' }]\n";

/// Each class as "name path", with " hosted" if a config deploys it.
std::vector<std::string> classesIn(const FileMap& files, Request request = {}) {
  TinyProject project(files);
  const Analysis& analysis = project.analyse(std::move(request));
  std::vector<std::string> found;
  for (const DurableClass* type : analysis.classes())
    found.push_back(std::string(type->name()) + " " + analysis.display(type->location().file->path()) +
                    (type->hostings.empty() ? "" : " hosted"));
  return found;
}

TEST(Discovery, FollowsMainThroughReExports) {
  EXPECT_THAT(classesIn({{"wrangler.toml", hostsRoom},
                         {"index.ts", "export * from './all';"},
                         {"all.ts", "export { Inner as Room } from './inner';"},
                         {"inner.ts", "export class Inner {}"}}),
              ElementsAre("Room inner.ts hosted"));
}

TEST(Discovery, MatchesByNameWhenMainIsMissing) {
  EXPECT_THAT(classesIn({{"a/wrangler.toml", hostsRoom}, {"a/room.ts", room}, {"b/room.ts", room}}),
              ElementsAre("Room a/room.ts hosted", "Room b/room.ts"));
}

TEST(Discovery, JudgesABaseThroughItsSubclasses) {
  EXPECT_THAT(classesIn({{"room.ts", room},
                         {"b.ts", "import { Room as Base } from './room'; export class B extends Base {}"},
                         {"c.ts", "import * as b from './b'; export class C extends b.B {}"}}),
              ElementsAre("C c.ts"));
}

TEST(Discovery, SkipsDependenciesBuildOutputTestsAndIgnoredSources) {
  for (const std::string path : {"node_modules/x/a.ts", "dist/a.js", ".wrangler/a.js", "test/a.ts",
                                 "src/__mocks__/a.ts", "a.spec.ts", "generated/a.ts"}) {
    const FileMap files{{path, room}, {".gitignore", "# Made by a script\r\n/generated/\r\n"}};
    EXPECT_THAT(classesIn(files), IsEmpty()) << path;
    EXPECT_THAT(classesIn(files, {.paths = {path}}), ElementsAre("Room " + path));
  }
}

TEST(Discovery, ReadsIgnoreFilesAsGitDoes) {
  EXPECT_THAT(classesIn({{".gitignore", "*.gen.ts\n!keep.gen.ts\na/**/deep.ts\n/top.ts\n"},
                         {"a/.gitignore", "local.ts\n"},
                         {"a/b/c/deep.ts", room},
                         {"a/keep.gen.ts", room},
                         {"a/local.ts", room},
                         {"a/top.ts", room},
                         {"a/x.gen.ts", room},
                         {"local.ts", room},
                         {"top.ts", room}}),
              ElementsAre("Room a/keep.gen.ts", "Room a/top.ts", "Room local.ts"));
}

TEST(Discovery, ReadsAnIgnoredWranglerConfig) {
  EXPECT_THAT(classesIn({{".gitignore", "wrangler.toml"}, {"wrangler.toml", hostsRoom}, {"index.ts", room}}),
              ElementsAre("Room index.ts hosted"));
}

TEST(Discovery, ParsesOnlyWhatAClassReaches) {
  TinyProject project(
      {{"room.ts", importsBase + "import { used } from './used'; import { idle } from './idle';"
                                 "export class Room extends DurableObject { go() { used(); } }"},
       {"used.ts", "export function used() {}"},
       {"idle.ts", "export function idle() {}"}});
  const Analysis& analysis = project.analyse();
  std::vector<std::string> parsed;
  for (const ParsedScript& script : analysis.project().parsedScripts())
    parsed.push_back(analysis.display(script.file->path()));
  EXPECT_THAT(parsed, ElementsAre("room.ts", "used.ts"));
}

TEST(Discovery, ABrokenConfigLeavesOtherWorkersChecked) {
  EXPECT_THAT(classesIn({{"a/wrangler.json", "{"}, {"b/wrangler.toml", hostsRoom}, {"b/index.ts", room}}),
              ElementsAre("Room b/index.ts hosted"));
}

} // namespace
} // namespace durable::testing
