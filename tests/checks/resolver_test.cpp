#include "checks/files/resolver.h"
#include "parsers/text.h"
#include "tests/support/tiny_project.h"

#include <gmock/gmock.h>

namespace durable::testing {
namespace {

/// The file that `specifier` means in app/src/a.ts.
std::string located(std::string_view specifier, const FileMap& files) {
  TinyProject project(files);
  const Analysis& analysis = project.analyse();
  const std::string path = analysis.project().resolver().locate("/project/app/src/a.ts", specifier);
  return path.empty() ? "" : analysis.display(path);
}

std::string whyNotLocated(std::string_view specifier, const FileMap& files) {
  TinyProject project(files);
  return project.analyse().project().resolver().whyUnresolved("/project/app/src/a.ts", specifier);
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

TEST(Resolver, AWorkersAliasAndTsconfigStayInItsFolder) {
  const FileMap files{{"other/wrangler.toml", "alias.lib = './b.ts'\ntsconfig = 'w.json'"},
                      {"other/w.json", R"({ "compilerOptions": { "baseUrl": "." } })"},
                      {"other/b.ts", ""},
                      {"third/wrangler.toml", ""}};
  EXPECT_EQ(located("lib", files), "");
  EXPECT_EQ(located("b", files), "");
}

TEST(Resolver, HeedsAnEnvironmentsTsconfig) {
  EXPECT_EQ(located("b", {{"app/wrangler.toml", "env.live.tsconfig = 'w.json'"},
                          {"app/w.json", R"({ "compilerOptions": { "baseUrl": "." } })"},
                          {"app/b.ts", ""}}),
            "app/b.ts");
}

TEST(Resolver, FindsTheSourceOfOutputThatIsNotBuiltYet) {
  const auto source = [](const std::string& manifest, const std::string& tsconfig) {
    return located("lib", {{"lib/package.json", concat(R"({ "name": "lib", )", manifest, "}")},
                           {"lib/tsconfig.json", tsconfig},
                           {"lib/code/b.mts", ""},
                           {"lib/code/b.ts", ""},
                           {"lib/src/b.ts", ""}});
  };
  EXPECT_EQ(source(R"("main": "lib/b.js")", "{}"), "lib/src/b.ts");
  EXPECT_EQ(
      source(R"("main": "js/b.mjs")", R"({ "compilerOptions": { "rootDir": "code", "outDir": "js" } })"),
      "lib/code/b.mts");
  EXPECT_EQ(source(R"("main": "js/b.js")",
                   R"({ "compilerOptions": { "outDir": "js" }, "include": ["code/**/*"] })"),
            "lib/code/b.ts");
  EXPECT_EQ(source(R"("main": "dist/b.js", "source": "code/b.ts")", "{}"), "lib/code/b.ts");
  EXPECT_EQ(
      source(R"("exports": { "node": "./src/b.ts", "types": "./code/b.ts", "import": "./dist/all.js" })",
             "{}"),
      "lib/code/b.ts");
  EXPECT_EQ(source(R"("exports": { "workerd": "./dist/edge.js", "default": "./src/b.ts" })", "{}"), "");
}

TEST(Resolver, FindsTheSourceOfASveltePackage) {
  EXPECT_EQ(located("lib", {{"lib/package.json", R"({ "name": "lib", "main": "dist/b.js" })"},
                            {"lib/src/lib/b.ts", ""}}),
            "lib/src/lib/b.ts");
}

TEST(Resolver, LeavesAPackageWithAModelAloneEvenInTheRepository) {
  const FileMap files{{"sdk/package.json", R"({ "name": "agents", "main": "index.ts" })"},
                      {"sdk/index.ts", ""}};
  EXPECT_EQ(located("agents", files), "");
  EXPECT_EQ(whyNotLocated("agents", files), "");
}

TEST(Resolver, APackageThatOnlySharesADependencysNameIsNotTakenForIt) {
  const auto found = [](std::string_view wanted, FileMap files = {}) {
    files.insert({{"app/package.json", concat(R"({ "dependencies": { "lib": ")", wanted, "\" } }")},
                  {"lib/package.json", R"({ "name": "lib", "version": "1.2.0" })"},
                  {"lib/index.ts", ""}});
    return located("lib", files);
  };
  EXPECT_EQ(found("^1.0.0"), "lib/index.ts");
  EXPECT_EQ(found("catalog:", {{"pnpm-workspace.yaml", "catalog: { lib: ^1.0.0 }"}}), "lib/index.ts");
  EXPECT_EQ(found("catalog:", {{"pnpm-workspace.yaml", "catalog: { lib: ^4.0.0 }"}}), "");
  EXPECT_EQ(found("^4.0.0"), "");
  EXPECT_EQ(found("npm:other@1.0.0"), "");
  EXPECT_EQ(found("^1.0.0", {{"node_modules/lib/index.js", ""}}), "");
}

TEST(Resolver, FallsBackOnReferencedConfigs) {
  EXPECT_EQ(
      located("@/b",
              {{"app/tsconfig.json", R"({ "references": [{ "path": "./tsconfig.worker.json" }] })"},
               {"app/tsconfig.worker.json", R"({ "compilerOptions": { "paths": { "@/*": ["src/*"] } } })"},
               {"app/src/b.ts", ""}}),
      "app/src/b.ts");
}

TEST(Resolver, EndsOnMapsThatLeadInACircle) {
  const FileMap files{{"app/package.json", R"({ "imports": { "#a": "#a" }, "browser": { "./b": "./b" } })"},
                      {"app/tsconfig.json", R"({ "extends": "./tsconfig.json" })"},
                      {"app/b/package.json", R"({ "main": "../c", "module": "../c", "browser": "../c" })"},
                      {"app/c/package.json", R"({ "main": "../b", "module": "../b", "browser": "../b" })"}};
  for (const char* specifier : {"#a", "../b", "../c"})
    EXPECT_NE(whyNotLocated(specifier, files), "") << specifier;
}

TEST(Resolver, LocatesJson) {
  TinyProject project({{"app/tsconfig.json", R"({ "compilerOptions": { "paths": { "@/*": ["./*"] } } })"},
                       {"app/limits.json", "{}"},
                       {"app/b.ts", ""}});
  Resolver& resolver = project.analyse().project().resolver();
  const std::string importer = "/project/app/src/a.ts";
  for (const char* specifier : {"../limits.json", "../limits", "@/limits.json"}) {
    EXPECT_EQ(resolver.locateJson(importer, specifier), "/project/app/limits.json") << specifier;
    EXPECT_EQ(resolver.locate(importer, specifier), "") << specifier;
  }
  for (const char* specifier : {"../b", "../missing.json", "../limits.json?raw"})
    EXPECT_EQ(resolver.locateJson(importer, specifier), "") << specifier;
}

const FileMap withManyMaps{
    {"app/wrangler.toml", "alias = { shim = './gone.ts', renamed = 'hono' }"},
    {"app/tsconfig.json",
     R"({ "extends": "@tsconfig/strictest", "compilerOptions": { "baseUrl": ".", "paths": {
       "*": ["./types/*"], "@app/*": ["./src/*"], "app:*": ["./src/*"], "react": ["./gone"] } } })"},
    {"app/package.json", R"({ "imports": { "#gone": "./gone.ts", "#web": "hono", "#text": "./a.txt" },
       "browser": { "./src/off.ts": false },
       "dependencies": { "react": "19", "@app/sdk": "1", "@tsconfig/strictest": "2", "packed": "file:./a.tgz",
                         "lost": "workspace:*", "moved": "file:../moved", "broken": "file:../broken" } })"},
    {"app/src/Jobs/b.ts", ""},
    {"app/src/made.d.ts", ""},
    {"app/src/off.ts", ""},
    {"app/src/page.vue", ""},
    {"app/a.txt", ""},
    {"broken/package.json", "{"},
    {"lib/package.json", R"({ "name": "lib", "main": "dist/all.js" })"},
    {"lib/dist/all.js", ""}};

TEST(Resolver, GivesNoReasonForWhatIsNotTheProjectsCode) {
  for (const char* specifier : {"./Jobs/b",       "hono",
                                "hono/cors",      "@scope/name",
                                "react",          "@app/sdk",
                                "packed",         "renamed",
                                "#web",           "fs/promises",
                                "node:fs",        "cloudflare:sockets",
                                "virtual:routes", "__STATIC_CONTENT_MANIFEST",
                                "./a.sql",        "./a.wasm",
                                "@app/a.css",     "./a.json",
                                "./b.ts?raw",     "./page.vue",
                                "./gone.vue",     "#text",
                                "./off",          "../node_modules/x/y.js"})
    EXPECT_EQ(whyNotLocated(specifier, withManyMaps), "") << specifier;
}

TEST(Resolver, SaysWhyTheProjectsCodeIsNotFound) {
  for (const auto& [specifier, why] :
       FileMap{{"./gone", "no such file exists"},
               {"./user.service", "no such file exists"},
               {"./jobs/b", "its letter case differs from `Jobs/b.ts`"},
               {"@app/Jobs/B.js", "its letter case differs from `b.ts`"},
               {"./made.js", "only its type declarations exist"},
               {"@app/gone", "the `paths` entry `@app/*` leads to no file"},
               {"app:gone", "the `paths` entry `app:*` leads to no file"},
               {"src/gone", "no such file exists below `baseUrl`"},
               {"#gone", "its `imports` entry leads to no file"},
               {"shim", "its `alias` leads to no file"},
               {"~/b", "no entry of `paths`, `imports` or `alias` matches it"},
               {"#other", "no entry of `paths`, `imports` or `alias` matches it"},
               {"lib", "its source is not found in the repository's package `lib`"},
               {"lost", "the repository has no package `lost` where `package.json` says"},
               {"moved/b", "the repository has no package `moved` where `package.json` says"}})
    EXPECT_EQ(whyNotLocated(specifier, withManyMaps), why) << specifier;
  EXPECT_THAT(whyNotLocated("broken", withManyMaps),
              ::testing::StartsWith("`package.json` does not parse (line 1: "));
}

TEST(Resolver, BlamesABadTsconfigOnlyForWhatItMayHaveMapped) {
  for (const auto& [file, why] : std::vector<std::pair<FileMap::value_type, std::string>>{
           {{"app/tsconfig.json", "{\n\n  oops }"}, "`tsconfig.json` does not parse (line 3: "},
           {{"app/tsconfig.json", std::string(4, '\0')}, "`tsconfig.json` is left out, as it is not UTF-8"},
           {{"app/tsconfig.json", R"({ "extends": "../base" })"},
            "`tsconfig.json` extends `../base`, which is missing"},
           {{"app/wrangler.toml", "tsconfig = 'w.json'"}, "`w.json` does not exist"}}) {
    const FileMap files{file, {"package.json", R"({ "dependencies": { "hono": "4" } })"}};
    EXPECT_THAT(whyNotLocated("@app/b", files), ::testing::StartsWith(why));
    for (const char* specifier : {"hono", "crypto", "node:fs"})
      EXPECT_EQ(whyNotLocated(specifier, files), "") << specifier;
  }
}

} // namespace
} // namespace durable::testing
