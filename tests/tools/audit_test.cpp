#include "parsers/text.h"
#include "rules/rules.h"
#include "tests/support/cases.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace durable::testing {
namespace {

using namespace ::testing;
using Json = nlohmann::json;

std::string configDated(std::string_view date, std::string_view rest = "") {
  return concat(R"(name = "exports"
main = "src/index.js"
observability.enabled = true
services = [{ binding = "MAILER", service = "mailer" }]
migrations = [{ tag = "v1", new_sqlite_classes = ["Exporter"] }]
compatibility_date = ")",
                date, "\"\n", rest);
}

/// `members` starts on line 2.
std::string classWith(std::string_view members) {
  return concat(
      "import { DurableObject } from 'cloudflare:workers'; export class Exporter extends DurableObject {\n",
      members, "}");
}

std::string exampleOf(std::string_view rule, std::string_view heading) {
  return exampleIn(rules::pageOf(ruleNamed(rules::all(), rule)), heading).at("src/index.js");
}

Json auditOf(const std::string& config, const std::string& source, std::vector<std::string> arguments = {}) {
  arguments.insert(arguments.begin(), {"audit", "--format", "json"});
  const auto outcome = TinyProject({{"wrangler.toml", config}, {"src/index.js", source}}).run(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return Json::parse(outcome.out);
}

/// The first letters of the six answers about the first job.
std::string answersFor(const std::string& source) {
  Json job = auditOf(configDated("2026-01-01"), source)["workers"][0]["classes"][0]["jobs"][0];
  std::string letters;
  for (const char* key :
       {"stored", "checkpointed", "safeToRepeat", "watched", "timersCleared", "waitsBounded"}) {
    letters += job[key]["answer"].get<std::string>()[0];
    EXPECT_TRUE(letters.back() == 'y' || !job[key]["locations"].empty()) << key;
  }
  return letters;
}

std::string adviceFor(const std::string& config, const std::string& source,
                      std::vector<std::string> arguments = {}) {
  return auditOf(config, source, std::move(arguments))["workers"][0]["environments"][0]["advice"]["action"];
}

constexpr std::string_view job = R"(submit(urls) { this.ctx.waitUntil(this.run(urls)); }
async run(urls) { for (const url of urls) await fetch(url, { method: "POST" }); })";
constexpr std::string_view leak = "watch() { setInterval(() => {}, 1000); }";

TEST(Audit, ListsEachKindOfPendingWorkWithItsPlace) {
  Json audit = auditOf(configDated("2026-01-01"), classWith(R"(a() { this.ctx.waitUntil(other()); }
b() { setTimeout(() => {}, 5000); }
async c() { await this.env.MAILER.send(); await this.env.BUCKET.put("key", ""); }
d() { void this.env.PEER.getByName("a").ping(); }
e() { this.ctx.container.monitor().then(() => {}); })"));
  std::vector<std::string> work;
  for (const Json& it : audit["workers"][0]["classes"][0]["pendingWork"])
    work.push_back(
        concat(it["line"].dump(), " ", it["kind"].get<std::string>(), " ", it["background"].dump()));
  EXPECT_THAT(work, ElementsAre("2 wait-until true", "3 timer true", "4 service-call false",
                                "5 object-call true", "6 container-monitor true"));
}

TEST(Audit, AnswersTheQuestionsAboutAJob) {
  EXPECT_EQ(answersFor(exampleOf("missing-timeout", "Corrected")), "yyyyyy");
  EXPECT_EQ(answersFor(exampleOf("missing-timeout", "Faulty")), "yyyyyn");
  EXPECT_EQ(answersFor(exampleOf("missing-watchdog", "Faulty")), "yyynyy");
  EXPECT_EQ(answersFor(classWith(job)), "nnnnyn");
  EXPECT_EQ(answersFor(classWith(R"(submit(ids) { this.ctx.waitUntil(this.run(ids)); }
async run(ids) { setInterval(() => {}, 1000); for (const id of ids) await this.env.MAILER.send(id); })")),
            "nnunnu");
}

TEST(Audit, AWatchdogsRestartIsNotASecondJob) {
  Json audit = auditOf(configDated("2026-01-01"), exampleOf("missing-watchdog", "Corrected"));
  EXPECT_EQ(audit["workers"][0]["classes"][0]["jobs"].size(), 1);
}

TEST(Audit, RunsTheOptInRules) {
  EXPECT_THAT(auditOf(configDated("2026-01-01"), classWith(job))["findings"].dump(),
              HasSubstr("missing-timeout"));
}

TEST(Audit, ListsTheFlagsBetweenEachEnvironmentsDateAndTheTarget) {
  Json audit = auditOf(configDated("2026-02-23", R"([env.late]
compatibility_date = "2026-02-24"
[env.pinned]
compatibility_flags = ["delete_all_preserves_alarm"])"),
                       classWith(""), {"--to", "2026-02-24"});
  Json& environments = audit["workers"][0]["environments"];
  EXPECT_THAT(environments[0]["flagsTurningOn"].dump(), HasSubstr("delete_all_deletes_alarm"));
  EXPECT_EQ(environments[1]["flagsTurningOn"], Json::array());
  EXPECT_THAT(environments[2]["flagsTurningOn"].dump(), Not(HasSubstr("delete_all_deletes_alarm")));
}

TEST(Audit, Advises) {
  const std::string old = configDated("2026-01-01");
  const std::string optedOut =
      configDated("2026-10-01", "compatibility_flags = ['durable_object_io_tasks_do_not_prevent_eviction']");
  EXPECT_EQ(adviceFor(old, classWith("")), "move-date");
  EXPECT_EQ(adviceFor(old, classWith(job)), "add-flag");
  EXPECT_EQ(adviceFor(old, classWith(leak)), "opt-out");
  EXPECT_EQ(adviceFor(old, classWith(leak), {"--to", "2026-06-01"}), "move-date");
  EXPECT_EQ(adviceFor(old, classWith(concat(job, leak))), "fix-first");
  EXPECT_EQ(adviceFor(old, "export const Exporter = make();"), "review");
  EXPECT_EQ(adviceFor(old, "export { Container as Exporter } from '@cloudflare/containers';"), "move-date");
  EXPECT_EQ(adviceFor(optedOut, classWith(job)), "add-flag");
  EXPECT_EQ(adviceFor(optedOut, classWith(leak)), "none");
  EXPECT_EQ(adviceFor(configDated("2026-10-01"), classWith(job)), "none");
  EXPECT_EQ(adviceFor(configDated("2026-10-01"), classWith(leak)), "fix-first");
  EXPECT_EQ(adviceFor(configDated("2026-1-1"), classWith("")), "fix-first");
  EXPECT_EQ(
      adviceFor(configDated("2026-10-01", "durable_objects.bindings = [{ name = 'B', class_name = 'New' }]"),
                classWith("") + "export class New extends DurableObject {}"),
      "fix-first");
  EXPECT_EQ(adviceFor(configDated("<DATE>"), classWith("")), "review");
}

TEST(Audit, PricesDuration) {
  Json one = auditOf(configDated("2026-01-01"), classWith(job));
  EXPECT_EQ(one["workers"][0]["environments"][0]["charge"]["gbSecondsPerDay"], 115.2);
  EXPECT_EQ(one["charges"]["scenarios"][2]["dollarsPerMonthBeyondAllowance"], 0);
  Json many = auditOf(configDated("2026-01-01"), classWith(leak), {"--objects", "16000"});
  EXPECT_EQ(many["charges"]["dollarsPerResidentHour"], 92.16);
  // 720 hours of that, less the $5 that the allowance is worth.
  EXPECT_EQ(many["workers"][0]["environments"][0]["charge"]["dollarsPerMonthBeyondAllowance"], 66350.2);
}

TEST(Audit, TextAndMarkdownTellTheSameAndOnlyMarkdownHasTheGraph) {
  const TinyProject project({{"wrangler.toml", configDated("2026-01-01", "[env.staging]")},
                             {"src/index.js", exampleOf("missing-timeout", "Faulty")}});
  const auto tellsAll = AllOf(HasSubstr("Environments `top-level` and `staging`"), HasSubstr("add the flag"),
                              HasSubstr("delete_all_deletes_alarm"), HasSubstr("Waits bounded?"),
                              HasSubstr("115.2"), HasSubstr("dashboard"));
  EXPECT_THAT(project.run({"audit", "--detail"}).out, AllOf(tellsAll, Not(HasSubstr("flowchart"))));
  EXPECT_THAT(project.run({"audit", "--detail", "--format", "markdown"}).out,
              AllOf(tellsAll, HasSubstr("```mermaid\nflowchart")));
}

TEST(Audit, TheFirstScreenAdvisesEveryWorkerAndNamesTheUrgentOnes) {
  FileMap files;
  for (int i = 0; i < 60; ++i) {
    const std::string folder = concat("w", std::to_string(i));
    files[folder + "/wrangler.toml"] = configDated("2026-01-01");
    files[folder + "/src/index.js"] = classWith(i == 59 ? job : "");
  }
  const std::string out = TinyProject(files).run({"audit"}).out;
  const std::string table = out.substr(0, out.find("\nAdvice\n"));
  EXPECT_LE(std::ranges::count(table, '\n'), 40);
  EXPECT_THAT(table, AllOf(ContainsRegex("w59/wrangler.toml[^\n]*add the flag"),
                           ContainsRegex("59 Workers[^\n]*move the date")));
  EXPECT_THAT(out, HasSubstr("`w17/wrangler.toml`"));
  EXPECT_EQ(out.find("delete_all_deletes_alarm"), out.rfind("delete_all_deletes_alarm"));
}

TEST(Audit, ExplainsTheFlagsThatCanApplyAndPointsAtTheCode) {
  const std::string source =
      classWith("// this.ctx.storage.deleteAll()\nwipe() { this.ctx.storage.deleteAll(); }");
  const auto reportWith = [&](std::string_view rest) {
    return TinyProject({{"wrangler.toml", configDated("2024-01-01", rest)}, {"src/index.js", source}})
        .run({"audit", "--format", "markdown"})
        .out;
  };
  EXPECT_THAT(reportWith(""), AllOf(ContainsRegex("deletes the alarm too[^\n]*\n  - See `src/index.js:3:"),
                                    Not(HasSubstr("python_")), Not(HasSubstr("queues_json_messages")),
                                    Not(HasSubstr("No description"))));
  EXPECT_THAT(reportWith("queues.producers = [{ binding = 'Q', queue = 'q' }]"),
              HasSubstr("queues_json_messages"));
}

TEST(Audit, TheSummarySaysWhatWasPassedOver) {
  const TinyProject project(
      {{"wrangler.toml", configDated("2026-01-01")}, {"src/index.js", "export const Exporter = make();"}});
  EXPECT_THAT(project.run({"audit"}).out, HasSubstr("`not-analyzed`"));
}

TEST(Audit, NamesStayText) {
  const TinyProject project(FileMap{{"wrangler.json", R"({ "name": "a`<b>\u001b[2J\n# c" })"}});
  EXPECT_THAT(project.run({"audit"}).out, Not(HasSubstr("\x1b")));
  EXPECT_THAT(project.run({"audit", "--format", "markdown"}).out,
              AllOf(Not(HasSubstr("\n# c")), ContainsRegex("\\| `a<b>[^`]*`")));
}

TEST(Audit, GoesOnPastABrokenConfigAndWithoutOne) {
  const auto outcome = TinyProject({{"a/wrangler.json", "{"}, {"b/index.js", classWith(job)}}).run({"audit"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("does not parse"), HasSubstr("Classes that no config hosts"),
                                 HasSubstr("Checkpointed? no")));
}

TEST(Audit, RefusesBadOptions) {
  const TinyProject project(FileMap{});
  const std::pair<const char*, const char*> options[] = {
      {"--to", "2026-1-1"}, {"--objects", "0"}, {"--objects", "1.5"}, {"--format", "sarif"}};
  for (const auto& [option, value] : options) {
    const auto outcome = project.run({"audit", option, value});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(option), HasSubstr(value)));
  }
}

TEST(Audit, ListsWhatGrowsWhatIsTrimmedAndWhatIsScanned) {
  const std::string source = classWith(R"js(async add(text) { const { sql, kv } = this.ctx.storage;
    sql.exec("CREATE TABLE IF NOT EXISTS log (text); CREATE TABLE IF NOT EXISTS recent (at)");
    sql.exec("INSERT INTO log VALUES (?)", text);
    sql.exec("INSERT INTO recent VALUES (?)", Date.now());
    sql.exec("DELETE FROM recent WHERE at < ?", Date.now() - 1000);
    kv.put(`seen:${text}`, true);
    return sql.exec(`SELECT ${text} FROM log`).toArray(); })js");
  const Json type = auditOf(configDated("2026-10-01"), source)["workers"][0]["classes"][0];
  std::vector<std::string> data;
  for (const Json& it : type["storage"])
    data.push_back(concat(it["name"].get<std::string>(), " ", it["growth"].get<std::string>(), " ",
                          std::to_string(it["scans"].size())));
  EXPECT_THAT(data, ElementsAre("log grows 0", "recent trimmed 1", "seen:* bounded 0"));
  EXPECT_EQ(type["storage"][0]["addedAt"]["line"], 4);
  EXPECT_EQ(type["statements"].size(), 6);
  EXPECT_EQ(type["statements"][5]["prepared"], false);
}

} // namespace
} // namespace durable::testing
