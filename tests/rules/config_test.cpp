#include "parsers/text.h"
#include "tests/support/tiny_project.h"

#include <gmock/gmock.h>

namespace durable::testing {
namespace {

using namespace ::testing;

constexpr std::string_view counter = R"(import { DurableObject } from "cloudflare:workers";
export class Counter extends DurableObject { read() { return this.ctx.storage.get("count"); } }
)";

/// A Worker that hosts `Counter`. `rest` starts on line 4.
std::string configWith(std::string_view rest, std::string_view main = "index.js") {
  return concat("main = \"", main, R"("
compatibility_date = "2026-10-01"
durable_objects.bindings = [{ name = "COUNTER", class_name = "Counter" }]
)",
                rest);
}

std::vector<std::string> findingsFor(std::string_view config) {
  return TinyProject({{"wrangler.toml", std::string(config)}}).findings();
}

/// These configs have no migrations, which is beside the point.
Request withoutMigrations() {
  return {.selection = {.ignore = {"invalid-migration"}}};
}

std::vector<std::string> findingsWithCode(std::string_view rest, std::string_view code) {
  return TinyProject({{"wrangler.toml", configWith(rest)}, {"index.js", concat(counter, code)}})
      .findings(withoutMigrations());
}

TEST(InvalidConfig, RefusesWhatIsNoDate) {
  for (const char* date :
       {R"("2026-1-1")", R"("2026-13-01")", R"("2026-10-00")", R"("")", "20261001", "true"})
    EXPECT_THAT(findingsFor(concat("compatibility_date = ", date)),
                ElementsAre("error invalid-config wrangler.toml:1"))
        << date;
  EXPECT_THAT(findingsFor(R"(compatibility_date = "2026-02-31")"), IsEmpty());
}

TEST(InvalidConfig, PlaceholdersAreNotes) {
  for (const char* date : {"${date}", "{{ date }}", "__DATE__", "YYYY-MM-DD", "$TODAY"})
    EXPECT_THAT(findingsFor(concat("compatibility_date = '", date, "'")),
                ElementsAre("note invalid-config wrangler.toml:1"))
        << date;
}

TEST(InvalidConfig, RefusesFlagsThatTheRuntimeRefuses) {
  for (const char* flags :
       {"['nodejs_compat', 'nodejs_compat']", "['nodejs_compat', 'no_nodejs_compat']", "['nodejs-compat']",
        "['NODEJS_COMPAT']", "['node_compat']", "'nodejs_compat'", "[1]"})
    EXPECT_THAT(findingsFor(concat("compatibility_flags = ", flags)),
                ElementsAre("error invalid-config wrangler.toml:1"))
        << flags;
}

TEST(InvalidConfig, AFlagThatMayBeNewerIsANote) {
  for (const char* flag : {"nodejs_compat_v9", "enable_time_travel"})
    EXPECT_THAT(findingsFor(concat("compatibility_flags = ['", flag, "']")),
                ElementsAre("note invalid-config wrangler.toml:1"))
        << flag;
}

TEST(InvalidConfig, AnInheritedFaultIsOneFindingThatNamesItsEnvironments) {
  TinyProject project(FileMap{{"wrangler.toml", R"(compatibility_date = "2999-01-01"
[env.staging]
[env.production]
compatibility_date = "2026-10-01")"}});
  EXPECT_THAT(project.analyse().check().findings,
              ElementsAre(Field(&Finding::environments, ElementsAre("top-level", "staging"))));
}

TEST(MissingEnvBinding, SeesEachWayOfReadingIt) {
  for (const char* use : {"env.COUNTER", "env['COUNTER']", "const { COUNTER } = env", "route(request, env)"})
    EXPECT_THAT(
        findingsWithCode("[env.staging]", concat("import { routeAgentRequest as route } from 'agents';",
                                                 "export default { fetch(request, env) {", use, "} }")),
        ElementsAre("warning missing-env-binding wrangler.toml:4"))
        << use;
}

TEST(MissingEnvBinding, IsSilentWhereTheCodeCopesOrMeansSomethingElse) {
  for (const char* use : {"if (env.COUNTER) env.COUNTER.getByName('a')", "env.COUNTER?.getByName('a')",
                          "Kinds.COUNTER", "/* env.COUNTER */"})
    EXPECT_THAT(
        findingsWithCode("[env.staging]", concat("export default { fetch(request, env) {", use, "} }")),
        IsEmpty())
        << use;
}

TEST(MissingEnvBinding, FollowsTheEnvironmentsOwnMain) {
  TinyProject project(
      {{"wrangler.toml", configWith("[env.docs]\nmain = 'docs.js'\n[env.staging]")},
       {"index.js", concat(counter, "export { default } from './router.js';")},
       {"router.js", "export default { fetch: (request, env) => env.COUNTER.getByName('a') };"},
       {"docs.js", "export default { fetch: () => new Response() };"}});
  EXPECT_THAT(project.findings(withoutMigrations()),
              ElementsAre("warning missing-env-binding wrangler.toml:6"));
}

TEST(LogsDisabled, TheKeyForLogsDecides) {
  EXPECT_THAT(findingsWithCode("[observability]\nenabled = true\nlogs.enabled = false", ""),
              ElementsAre("note logs-disabled wrangler.toml:6"));
  EXPECT_THAT(findingsWithCode("[observability]\nenabled = false\nlogs.enabled = true", ""), IsEmpty());
  EXPECT_THAT(findingsFor("observability.enabled = false"), IsEmpty());
}

TEST(LogsDisabled, IsSilentWhereTheLogsGoElsewhere) {
  for (const char* sink : {"logpush = true", "tail_consumers = [{ service = 'tail' }]"})
    EXPECT_THAT(findingsWithCode(concat("observability.enabled = false\n", sink), ""), IsEmpty()) << sink;
}

TEST(SqlOnKvClass, SeesTheSynchronousInterfaceAndFollowsARename) {
  TinyProject project({{"wrangler.toml", configWith(R"(migrations = [{ tag = "a", new_classes = ["Old"] },
  { tag = "b", renamed_classes = [{ from = "Old", to = "Counter" }] }])")},
                       {"index.js", R"(import { DurableObject } from "cloudflare:workers";
export class Counter extends DurableObject { read() { return this.ctx.storage.kv.get("count"); } })"}});
  EXPECT_THAT(project.findings(), ElementsAre("error sql-on-kv-class wrangler.toml:4"));
}

TEST(UnexportedClass, IsSilentBehindAnExportThatIsOutOfView) {
  TinyProject project({{"wrangler.toml", configWith("")}, {"index.js", "export * from './generated.js';"}});
  EXPECT_THAT(project.faults(), IsEmpty());
}

TEST(NotAnalyzed, SaysThatAMainIsPython) {
  TinyProject project({{"wrangler.toml", configWith("", "src/entry.py")},
                       {"src/entry.py", "class Counter(DurableObject):\n    pass\n"},
                       {"other/index.js", std::string(counter)}});
  EXPECT_THAT(project.analyse(withoutMigrations()).check().findings,
              ElementsAre(AllOf(Field(&Finding::message, HasSubstr("`src/entry.py` is Python")),
                                Field(&Finding::severity, Severity::Note))));
  EXPECT_THAT(project.findings({.paths = {"src/entry.py"}}),
              ElementsAre("warning not-analyzed wrangler.toml:1"));
}

} // namespace
} // namespace durable::testing
