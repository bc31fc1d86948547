// `--save` and `--from`, and what the other commands make of a snapshot.
import assert from "node:assert/strict";
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Checkout, room } from "../checkout.mjs";
import { readFiles, temporaryProject, writeFiles } from "../support.mjs";
import { chat, chatFiles, incident, incidentFiles, oneRoom, unwrapped, working } from "./support/accounts.mjs";
import { Cloudflare, namespace, script, token } from "./support/cloudflare.mjs";

/** Saves the account's usage outside any project. `offline` runs the program, which must ask nothing. */
async function saved(t, settings) {
  const account = await Cloudflare.open(t, settings);
  const folder = temporaryProject(t);
  await account.tidy(folder, ["usage", "--save", "usage.json"]);
  const offline = async (cwd, ...args) => {
    const before = account.requests.length;
    const result = await account.tidy(cwd, args, { CLOUDFLARE_API_TOKEN: undefined });
    assert.equal(account.requests.length, before);
    return result;
  };
  return { file: join(folder, "usage.json"), offline };
}

test("a snapshot gives the same report offline, and can be judged by other thresholds", async (t) => {
  const project = temporaryProject(t, incidentFiles);
  const namespaces = [...incident(), namespace("topics", "Consumer", (hour) => working(hour === 0 ? 90 : 1, { sampleInterval: 2 }), { storedBytes: 5e9 })];
  const account = await Cloudflare.open(t, { namespaces, lacks: ["rowsRead"] });
  account.passHours(1);
  for (const format of ["text", "markdown", "json"]) {
    const live = await account.tidy(project, ["usage", "--format", format, "--save", "out/usage.json"]);
    account.requests = [];
    assert.deepEqual(await account.tidy(project, ["usage", "--format", format, "--from", "out/usage.json"], { CLOUDFLARE_API_TOKEN: undefined }), live);
    assert.deepEqual([live.status, account.requests], [1, []]);
  }
  const lenient = ["object-hours", "alarms", "idle-ratio", "rise"].map((it) => `--max-${it}=99999999`);
  assert.equal((await account.report(project, ["--from", "out/usage.json", ...lenient])).status, 0);
});

test("a snapshot is versioned, and has the applied tag and what failed, but never the token", async (t) => {
  const project = chat(t);
  const account = await Cloudflare.open(t, { namespaces: [namespace("chat", token, () => working(1))], scripts: [script("chat", { migration_tag: "v7" })] });
  account.fail(/Storage\w*\(/, () => ({ body: { errors: [{ message: `no, ${token}` }] } }));
  assert.equal((await account.tidy(project, ["usage", "--save", "usage.json"])).status, 2);
  const text = readFileSync(join(project, "usage.json"), "utf8");
  assert.ok(!text.includes(token));
  assert.deepEqual([JSON.parse(text).version, JSON.parse(text).scripts[0].migrationTag], [1, "v7"]);
  assert.equal((await account.report(project, ["--from", "usage.json"])).status, 2);
  assert.match((await account.tidy(project, ["--usage", "usage.json"])).stderr, /snapshot is incomplete: the stored bytes could not be read/);
});

test("--save replaces only a snapshot, and only with another", async (t) => {
  const project = chat(t);
  const account = await Cloudflare.open(t, oneRoom());
  const save = (name, env) => account.tidy(project, ["usage", "--save", name], env);
  await save("usage.json");
  writeFiles(project, { "report.json": (await account.tidy(project, ["usage", "--format", "json"])).stdout });
  const before = readFiles(project);
  for (const name of ["wrangler.json", "src/Room.ts", "report.json", "src"]) assert.match((await save(name)).stderr, /left it alone|not a file/);
  assert.equal((await save("usage.json", { CLOUDFLARE_API_TOKEN: "expired-0123456789" })).status, 2);
  assert.deepEqual(readFiles(project), before);
  truncateSync(join(project, "usage.json"), 200);
  assert.equal((await save("usage.json")).status, 0);
  assert.deepEqual(readFiles(project), before);

  const unwritable = await save("wrangler.json/usage.json");
  assert.deepEqual([unwritable.status, /could not be written/.test(unwritable.stderr), /`Room`/.test(unwritable.stdout)], [2, true, true]);
});

test("a snapshot opens as an editor saves it, and a damaged one names the fault", async (t) => {
  const { file, offline } = await saved(t, oneRoom());
  const text = readFileSync(file, "utf8");
  const project = chat(t);
  const read = (contents) => (writeFiles(project, { "u.json": contents }), offline(project, "usage", "--from", "u.json"));
  assert.deepEqual(await read(`\ufeff// Tuesday\n${JSON.stringify(JSON.parse(text), null, "\t")}`.replaceAll("\n", "\r\n")), await read(text));
  const named = text.replace(/"class":"Room"/, `"class":${JSON.stringify('a",] // b')}`);
  assert.match((await read(named.replace(/\n {2}]/g, ", /* ] */$&").replace(/\n}/, ",$&"))).stdout, /Class `a",] \/\/ b`/);
  for (const [contents, message] of [
    ["", /`u.json` is not a snapshot/],
    [text.slice(0, 300), /is not a snapshot.*line \d+, column \d+/],
    ["[".repeat(100_000) + "]".repeat(100_000), /is not a snapshot/],
    [text.replace('"version": 1', '"version": 2'), /version 2, which needs a newer durable-tidy/],
    [text.replace('"hours": 24', '"hours": 1e9'), /`hours` must be a whole number from 1 to 744/],
    [text.replace('"hour":3,', '"hour":24,'), /`namespaces\[0\].hours\[3\].hour` must be a whole number from 0 to 23/],
    [text.replace(/"gbSeconds":/, "$&-"), /`namespaces\[0\].dearestPastHour.gbSeconds` must be a number/],
    [text.replace('"namespaces"', '"names"'), /`namespaces` must be a list/],
  ]) {
    const { status, stderr } = await read(contents);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
  truncateSync(join(project, "u.json"), 129 * 2 ** 20);
  assert.match((await offline(project, "--usage", "u.json")).stderr, /larger than the limit of 128 MB/);
  assert.match((await offline(project, "audit", "--usage", "none.json")).stderr, /`none.json` could not be read/);
});

const leaks = ["LeakyA", "LeakyB", "LeakyC"];
const leaking = { namespaces: [namespace("chat", "LeakyA", () => working(1)), namespace("chat", "LeakyC", () => ({ objects: 300 })), namespace("chat", "LeakyC", () => ({ objects: 100 }), { preview: "p" })] };
const classesIn = (text) => [...new Set(text.match(/(?<=src\/)Leaky\w/g))];

test("check puts each class's bill on its findings, and orders them by it", async (t) => {
  const { file, offline } = await saved(t, leaking);
  const project = chat(t, leaks);
  const check = async (format) => (await offline(project, "--usage", file, "--format", format)).stdout;
  const { findings } = JSON.parse(await check("json"));
  assert.deepEqual(findings.map((it) => [it.class, it.cost.bill?.dollars]), [["LeakyC", 55.296], ["LeakyA", 0.1512], ["LeakyB", undefined]]);
  const plain = JSON.parse((await offline(project, "--format", "json")).stdout).findings;
  assert.deepEqual(findings.map((it) => it.fingerprint).sort(), plain.map((it) => it.fingerprint).sort());
  for (const format of ["text", "concise", "github", "sarif"]) {
    const report = await check(format);
    assert.ok(report.includes("its class cost $55.30 in the 24 hours to 2026-12-29 14:00 UTC, or $1,659 a month"), report);
    // In a terminal the dearest is next to the prompt.
    assert.deepEqual(classesIn(report), format === "text" ? ["LeakyB", "LeakyA", "LeakyC"] : ["LeakyC", "LeakyA", "LeakyB"]);
  }
  assert.match((await offline(chat(t), "--usage", file)).stderr, /has none of these classes/);
});

test("a bill is never said to be multiplied", async (t) => {
  const { file, offline } = await saved(t, { namespaces: [namespace("topics", "Topic", () => working(1))] });
  const { findings } = JSON.parse((await offline(temporaryProject(t, incidentFiles), "--usage", file, "--format", "json")).stdout);
  const { cost } = findings.find((it) => it.rule === "deploy-resets-backoff");
  assert.deepEqual([cost.bill.dollars, cost.dollarsPerMonth, cost.multipliers], [0.1512, null, []]);
});

test("a finding in shared code has the bill of every class that runs it", async (t) => {
  const { file, offline } = await saved(t, leaking);
  const heirs = Object.fromEntries(leaks.map((it) => [`src/${it}.ts`, `import { Base } from "./base";\nexport class ${it} extends Base {}\n`]));
  const project = temporaryProject(t, { ...chatFiles(leaks), ...heirs, "src/base.ts": room(true, "Base") });
  assert.match((await offline(project, "--usage", file)).stdout, /its 2 classes cost \$55\.45/);
});

test("--objects multiplies the estimates, but not a baseline's or a singleton's", async (t) => {
  const { file, offline } = await saved(t, leaking);
  const project = chat(t, ["LeakyA"]);
  assert.match((await offline(project, "--objects", "16000")).stdout, /\$4\.15 per object per month, so \$66,355 a month for 16,000 objects/);
  const [{ cost }] = JSON.parse((await offline(project, "--objects", "16000", "--format", "json")).stdout).findings;
  assert.deepEqual([cost.dollarsPerMonth, cost.objects, cost.multipliers], [4.1472, 16_000, []]);
  for (const command of ["check", "audit", "review"])
    assert.match((await offline(project, command, "--usage", file, "--objects", "5")).stderr, /--usage .* cannot be used with --objects/);
  assert.match((await offline(project, "--objects", "many")).stderr, /--objects needs a whole number/);

  writeFiles(project, { "src/index.ts": 'export { LeakyA } from "./LeakyA";\nexport default { fetch: (_, env) => env.LEAKYA.getByName("one").join() };\n' });
  assert.doesNotMatch((await offline(project, "--objects", "16000")).stdout, /16,000/);
  await offline(project, "--write-baseline", "known.json");
  assert.equal((await offline(project, "--baseline", "known.json", "--usage", file)).status, 0);
});

test("the hook and the review price what a change adds, from a snapshot that git does not have", async (t) => {
  const { file, offline } = await saved(t, leaking);
  const sound = Object.fromEntries(leaks.map((it) => [`src/${it}.ts`, room(false, it)]));
  const checkout = Checkout.of(t, { ...chatFiles(leaks), ...sound, ".gitignore": "usage.json\n", "usage.json": readFileSync(file, "utf8") });
  checkout.stage(chatFiles(leaks));
  assert.match((await offline(checkout.folder, "--staged", "--usage", "usage.json")).stdout, /its class cost \$55\.30/);
  checkout.commitAll();
  const review = async (...args) => (await offline(checkout.folder, "review", "--dry-run", "--base", "HEAD~", ...args)).stdout;
  const summary = (await review("--usage", "usage.json")).split("### New findings")[1];
  assert.deepEqual(classesIn(summary), ["LeakyC", "LeakyA", "LeakyB"]);
  assert.match(summary.replaceAll("`", ""), /its class cost \$55\.30/);
  assert.match((await review("--objects", "1000")).replaceAll("`", ""), /\$4,147 a month for 1,000 objects/);
});

test("audit shows what is live, and no longer says that it cannot see it", async (t) => {
  const { file, offline } = await saved(t, { ...leaking, scripts: [script("chat", { compatibility_date: "2025-01-01" })] });
  const project = chat(t, leaks, { env: { staging: {} } });
  const audit = async (...args) => unwrapped((await offline(project, "audit", ...args)).stdout);
  assert.match(await audit(), /set in the dashboard[^]*Live usage/);
  const text = await audit("--usage", file);
  assert.doesNotMatch(text, /set in the dashboard|Live usage:|--objects/);
  for (const words of ["the live date is `2025-01-01`", "`chat-staging` is not in this account", "its class cost $55.30", "$1,659 a month"])
    assert.ok(text.includes(words), `${words} in\n${text}`);
  assert.match(text, /LeakyC +chat +9,600 +\$55\.30 +\$1,659/);
  const { workers, findings } = JSON.parse((await offline(project, "audit", "--usage", file, "--format", "json")).stdout);
  assert.deepEqual(workers[0].environments.map((it) => it.live && [it.live.date, it.live.migrationTag]), [["2025-01-01", "v1"], null]);
  assert.equal(findings[0].class, "LeakyC");

  const blind = await saved(t, { ...leaking, permissions: ["analytics"] });
  assert.match(await audit("--usage", blind.file), /set in the dashboard[^]*snapshot is incomplete/);
});
