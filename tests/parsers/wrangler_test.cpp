#include "parsers/config/wrangler.h"

#include <gmock/gmock.h>

namespace durable::config {
namespace {

using ::testing::ElementsAre;

std::unique_ptr<WranglerConfig> readConfig(const std::string& text,
                                           const std::string& name = "wrangler.toml") {
  return readWranglerConfig(std::make_shared<SourceFile>(name, text));
}

std::vector<std::string> hostedIn(const Environment& environment) {
  std::vector<std::string> names;
  for (const HostedClass& hosted : environment.classes)
    names.push_back(hosted.name);
  return names;
}

TEST(WranglerConfig, IsKnownByItsName) {
  for (const char* name : {"wrangler.toml", "wrangler.json", "wrangler.production.jsonc", "wrangler-do.json"})
    EXPECT_TRUE(isWranglerConfigName(name)) << name;
  for (const char* name : {"wrangler.toml.bak", "wrangler.ts", "package.json"})
    EXPECT_FALSE(isWranglerConfigName(name)) << name;
}

TEST(WranglerConfig, AnInheritedValueKeepsItsPlaceAndAnOverrideReplacesAll) {
  const auto config = readConfig(R"(name = "app"
compatibility_date = "2026-01-01"
compatibility_flags = ["a", "b"]
durable_objects.bindings = [{ name = "ROOM", class_name = "Room" }]
[env.staging]
compatibility_flags = ["c"]
)");
  const Environment& staging = config->environments.at(1);
  EXPECT_EQ(staging.workerName, "app-staging");
  EXPECT_EQ(config->at(staging.date->span).begin().line, 2U);
  EXPECT_FALSE(staging.flag("a"));
  EXPECT_TRUE(staging.flag("c"));
  EXPECT_TRUE(staging.bindings.empty());
}

TEST(WranglerConfig, MigrationsAreAppliedInOrder) {
  const auto config = readConfig(R"(migrations = [
  { tag = "1", new_classes = ["Old", "Gone"] },
  { tag = "2", renamed_classes = [{ from = "Old", to = "New" }], deleted_classes = ["Gone"] },
])");
  EXPECT_THAT(hostedIn(config->environments.at(0)), ElementsAre("New"));
  EXPECT_EQ(config->environments[0].classes.at(0).backend, Backend::KeyValue);
}

TEST(WranglerConfig, AClassOfAnotherWorkerIsNotHosted) {
  const auto config = readConfig(R"(name = "app"
durable_objects.bindings = [
  { name = "A", class_name = "Theirs", script_name = "other" },
  { name = "B", class_name = "Ours", script_name = "app" },
])");
  EXPECT_THAT(hostedIn(config->environments.at(0)), ElementsAre("Ours"));
}

TEST(WranglerConfig, ExportsNeedNoBinding) {
  const auto config = readConfig(R"({ "exports": {
    "Live": { "type": "durable-object", "storage": "sqlite" },
    "Gone": { "type": "durable-object", "state": "deleted" } } })",
                                 "wrangler.json");
  EXPECT_THAT(hostedIn(config->environments.at(0)), ElementsAre("Live"));
}

TEST(WranglerConfig, ValuesOfTheWrongTypeHostNothing) {
  const auto config =
      readConfig(R"({ "durable_objects": 1, "migrations": [null, "a"], "env": 2 })", "wrangler.json");
  ASSERT_EQ(config->environments.size(), 1U);
  EXPECT_TRUE(config->environments[0].classes.empty());
  EXPECT_TRUE(readConfig("[]", "wrangler.json")->document.error);
}

} // namespace
} // namespace durable::config
