#include "parsers/text.h"
#include "tests/support/tiny_project.h"

#include <gtest/gtest.h>

namespace durable::testing {
namespace {

std::string spelled(Version version) {
  if (version == Version::latest())
    return "latest";
  std::string text;
  for (const unsigned number : version.numbers)
    text += concat(text.empty() ? "" : ".", number == ~0U ? "last" : std::to_string(number));
  return text;
}

/// The version of `agents` for app/src/a.ts, if app/package.json asks for `wanted`.
std::string agentsVersion(std::string_view wanted, FileMap files = {}) {
  files["app/package.json"] = concat(R"({ "dependencies": { "agents": ")", wanted, "\" } }");
  TinyProject project(files);
  return spelled(project.analyse().project().resolver().versionOf("agents", "/project/app/src/a.ts"));
}

TEST(PackageVersion, ARangeGivesItsLowestOrElseTheNewestItAllows) {
  for (const auto& [range, version] : FileMap{{"0.7.1", "0.7.1"},
                                              {"^0.7.1-beta.2", "0.7.1"},
                                              {"~ v0.7", "0.7.0"},
                                              {"0.7.x", "0.7.0"},
                                              {">0.7.1", "0.7.2"},
                                              {">0.7", "0.8.0"},
                                              {"<1 >= 0.7.1", "0.7.1"},
                                              {"0.7.1 - 0.9", "0.7.1"},
                                              {"^0.9.0 || ^0.7.1", "0.7.1"},
                                              {"<0.8.0", "0.7.last"},
                                              {"<=0.7.1", "0.7.1"},
                                              {"<0", "0.0.0"},
                                              {">=", "latest"},
                                              {"*", "latest"},
                                              {"", "latest"},
                                              {"latest", "latest"},
                                              {"2024-lts", "latest"}})
    EXPECT_EQ(spelled(Version::lowestIn(range)), version) << range;
}

TEST(PackageVersion, IsReadFromAliasesTagsAndArchives) {
  for (const auto& [wanted, version] :
       FileMap{{"npm:agents@^0.7.1", "0.7.1"},
               {"npm:@fork/agents@0.7.1", "0.7.1"},
               {"npm:@fork/agents", "latest"},
               {"npm:^0.7.1", "0.7.1"},
               {"patch:agents@npm%3A0.7.1#~/.yarn/patches/agents.patch", "0.7.1"},
               {"github:cloudflare/agents#semver:^0.7.1", "0.7.1"},
               {"cloudflare/agents#agents@0.7.1&path:/packages/agents", "0.7.1"},
               {"git+ssh://git@example.com/agents.git#v0.7.1", "0.7.1"},
               {"github:cloudflare/agents#0123456", "latest"},
               {"37forks/agents", "latest"},
               {"https://example.com/agents@1234", "latest"},
               {"https://example.com/agents-0.7.1.tgz", "0.7.1"},
               {"file:../vendor/agents-0.7.1.tgz", "0.7.1"}})
    EXPECT_EQ(agentsVersion(wanted), version) << wanted;
}

TEST(PackageVersion, IsReadFromYamlCatalogs) {
  for (const char* name : {"pnpm-workspace.yaml", ".yarnrc.yml"}) {
    const FileMap files{{name, "packages:\r\n  - 'app'\r\n"
                               "catalog: # Défaut\r\n  '@x/y': &old ^0.3.0\r\n  agents: 0.7.1 # Pinned\r\n"
                               "catalogs:\r\n  old:\r\n    agents: *old\r\n"
                               "  fork: { \"agents\": 'npm:@fork/agents@0.9.0' }\r\n"}};
    EXPECT_EQ(agentsVersion("catalog:", files), "0.7.1");
    EXPECT_EQ(agentsVersion("catalog:default", files), "0.7.1");
    EXPECT_EQ(agentsVersion("catalog:old", files), "0.3.0");
    EXPECT_EQ(agentsVersion("catalog:fork", files), "0.9.0");
    EXPECT_EQ(agentsVersion("catalog:missing", files), "latest");
  }
  EXPECT_EQ(agentsVersion("catalog:", {{"pnpm-workspace.yaml", "catalogs: { default: { agents: 0.7.1 } }"}}),
            "0.7.1");
}

TEST(PackageVersion, IsReadFromBunsCatalogs) {
  const std::string catalogs =
      R"({ "catalog": { "agents": "^0.7.1" }, "catalogs": { "old": { "agents": "0.3.0" } } })";
  for (const std::string& manifest : {catalogs, concat(R"({ "workspaces": )", catalogs, "}")}) {
    EXPECT_EQ(agentsVersion("catalog:", {{"package.json", manifest}}), "0.7.1");
    EXPECT_EQ(agentsVersion("catalog:old", {{"package.json", manifest}}), "0.3.0");
  }
}

TEST(PackageVersion, ACatalogIsReadUpToItsFirstMistake) {
  for (const std::string& mistake :
       {std::string("a: 'open"), std::string("a: [b"), std::string("a: *none\n\t}"), std::string("? : - ,"),
        "a: " + std::string(100'000, '['), std::string(100'000, '{')}) {
    EXPECT_EQ(agentsVersion("catalog:", {{"pnpm-workspace.yaml", mistake}}), "latest");
    EXPECT_EQ(
        agentsVersion("catalog:", {{"pnpm-workspace.yaml", "catalog:\n  agents: 0.7.1\nb: c\n" + mistake}}),
        "0.7.1");
  }
  EXPECT_EQ(agentsVersion("catalog:", {{"pnpm-workspace.yaml", ""}}), "latest");
}

TEST(PackageVersion, APackageOfTheRepositoryGivesItsOwn) {
  const FileMap files{{"sdk/package.json", R"({ "name": "agents", "version": "0.7.1" })"},
                      {"fork/package.json", R"({ "name": "@x/fork", "version": "0.9.0" })"},
                      {"new/package.json", R"({ "version": "0.0.0" })"}};
  for (const char* wanted : {"workspace:*", "workspace:^", "workspace:^0.7.0", "*", "file:../sdk"})
    EXPECT_EQ(agentsVersion(wanted, files), "0.7.1") << wanted;
  for (const char* wanted : {"workspace:@x/fork@*", "workspace:../fork", "link:../fork", "../fork"})
    EXPECT_EQ(agentsVersion(wanted, files), "0.9.0") << wanted;
  EXPECT_EQ(agentsVersion("file:../new", files), "latest");
  EXPECT_EQ(agentsVersion("^0.3.0", files), "0.3.0");
  EXPECT_EQ(agentsVersion("workspace:*"), "latest");
}

TEST(PackageVersion, WhatIsInstalledOrOverriddenComesFirst) {
  for (const auto& [path, text] : std::vector<std::pair<std::string, std::string>>{
           {"node_modules/agents/package.json", R"({ "version": "0.9.0" })"},
           {"package.json", R"({ "overrides": { "agents": "0.9.0" } })"},
           {"package.json", R"({ "resolutions": { "agents": "0.9.0" } })"},
           {"package.json", R"({ "pnpm": { "overrides": { "agents": "0.9.0" } } })"},
           {"pnpm-workspace.yaml", "overrides:\n  agents: 'catalog:'\ncatalog:\n  agents: 0.9.0\n"}})
    EXPECT_EQ(agentsVersion("^0.7.1", {{path, text}}), "0.9.0") << text;
  EXPECT_EQ(agentsVersion("^0.7.1", {{"package.json", R"({ "overrides": { "agents": "$agents" } })"}}),
            "0.7.1");
}

} // namespace
} // namespace durable::testing
