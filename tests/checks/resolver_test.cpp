#include "tests/support/tiny_project.h"

#include <gtest/gtest.h>

namespace durable::testing {
namespace {

/// The file that `specifier` means in app/src/a.ts.
std::string located(std::string_view specifier, const FileMap& files) {
  TinyProject project(files);
  const Analysis& analysis = project.analyse();
  const std::string path = analysis.project().resolver().locate("/project/app/src/a.ts", specifier);
  return path.empty() ? "" : analysis.display(path);
}

TEST(Resolver, TriesExtensionsAndIndexFiles) {
  const FileMap files{
      {"app/src/b.ts", ""}, {"app/src/b.d.ts", ""}, {"app/c/index.jsx", ""}, {"app/src/d.e.mts", ""}};
  EXPECT_EQ(located("./b", files), "app/src/b.ts");
  EXPECT_EQ(located("./b.js", files), "app/src/b.ts");
  EXPECT_EQ(located("../c", files), "app/c/index.jsx");
  EXPECT_EQ(located("./d.e", files), "app/src/d.e.mts");
  EXPECT_EQ(located("./missing", files), "");
}

TEST(Resolver, TheMostSpecificTsconfigPathWins) {
  const FileMap files{{"app/tsconfig.json", R"({ "compilerOptions": { "paths": {
                         "@/*": ["./missing/*", "./src/*"], // The first that exists.
                         "@/lib/*": ["./shared/*"], } } })"},
                      {"app/src/b.ts", ""},
                      {"app/src/lib/c.ts", ""},
                      {"app/shared/c.ts", ""}};
  EXPECT_EQ(located("@/b", files), "app/src/b.ts");
  EXPECT_EQ(located("@/lib/c", files), "app/shared/c.ts");
}

TEST(Resolver, InheritedPathsAreRelativeToTheConfigThatHasThem) {
  EXPECT_EQ(located("~/b", {{"app/tsconfig.json", R"({ "extends": ["../other", "../base"] })"},
                            {"base.json", R"({ "compilerOptions": { "paths": { "~/*": ["./lib/*"] } } })"},
                            {"lib/b.ts", ""}}),
            "lib/b.ts");
}

TEST(Resolver, BaseUrlServesBareNames) {
  EXPECT_EQ(located("util/b", {{"app/tsconfig.json", R"({ "compilerOptions": { "baseUrl": "src" } })"},
                               {"app/src/util/b.ts", ""}}),
            "app/src/util/b.ts");
}

TEST(Resolver, FollowsPackageImportsUnderTheWorkerdCondition) {
  EXPECT_EQ(located("#db", {{"app/package.json",
                             R"({ "imports": { "#db": { "node": "./node.ts", "workerd": "./edge.ts" } } })"},
                            {"app/node.ts", ""},
                            {"app/edge.ts", ""}}),
            "app/edge.ts");
}

TEST(Resolver, MapsAWorkspacePackagesBuiltOutputToItsSource) {
  const FileMap files{{"lib/package.json", R"({ "name": "@x/lib", "exports": {
                         ".": { "types": "./dist/index.d.ts", "import": "./dist/index.js" },
                         "./parts/*": "./dist/esm/parts/*.js" } })"},
                      {"lib/dist/index.js", ""},
                      {"lib/src/index.ts", ""},
                      {"lib/src/parts/b.ts", ""}};
  EXPECT_EQ(located("@x/lib", files), "lib/src/index.ts");
  EXPECT_EQ(located("@x/lib/parts/b", files), "lib/src/parts/b.ts");
}

TEST(Resolver, LeavesInstalledPackagesAlone) {
  EXPECT_EQ(located("lib", {{"node_modules/lib/package.json", R"({ "name": "lib", "main": "index.js" })"},
                            {"node_modules/lib/index.js", ""}}),
            "");
}

TEST(Resolver, HeedsWranglersAlias) {
  EXPECT_EQ(located("lib", {{"app/wrangler.toml", "alias.lib = './shim.ts'"}, {"app/shim.ts", ""}}),
            "app/shim.ts");
}

} // namespace
} // namespace durable::testing
