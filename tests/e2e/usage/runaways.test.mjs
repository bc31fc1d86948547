import assert from "node:assert/strict";
import { test } from "node:test";
import { temporaryProject } from "../support.mjs";
import { chat, incident, incidentFiles, oneRoom, runawaysIn, unwrapped, working } from "./support/accounts.mjs";
import { Cloudflare, namespace } from "./support/cloudflare.mjs";

const wakeLoops = ["deploy-resets-backoff", "eager-backoff-reset", "unconditional-wake-append"];
const production = namespace("topics", "Topic", () => working(20));

test("the incident fails in its first full hour, with its class, findings and price", async (t) => {
  const project = temporaryProject(t, incidentFiles);
  const account = await Cloudflare.open(t, { namespaces: incident() });
  account.namespaces.push(namespace("topics", "Consumer", () => ({ requests: { jsrpc: 5 } })), namespace("topics", "Idle", (hour) => (hour < 0 ? working(1) : undefined)));
  assert.equal((await account.report(project)).status, 0);

  account.passHours(1);
  const report = await account.report(project);
  assert.equal(report.status, 1);
  assert.deepEqual(runawaysIn(report), ["object-hours Topic", "alarms-without-traffic Topic", "idle-residence Topic"]);
  const [ceiling, alarms] = report.runaways;
  assert.deepEqual([ceiling.hours, ceiling.usage.objectHours, ceiling.dollars.duration], [["2026-12-29T14:00:00Z"], 16_000, 92.16]);
  assert.deepEqual([alarms.usage.requests, alarms.namespaces.length], [{ alarm: 5_760_000 }, 12]);
  const [topic] = report.classes;
  assert.deepEqual([topic.name, topic.path, topic.unexplained], ["Topic", "src/topic.ts", null]);
  assert.deepEqual(topic.namespaces.map((it) => it.preview).sort(), Array.from({ length: 12 }, (_, i) => `pr-${i}`).sort());
  const rules = topic.findings.map((it) => report.findings.find(({ fingerprint }) => fingerprint === it).rule);
  for (const rule of wakeLoops) assert.ok(rules.includes(rule), rule);

  for (const format of ["text", "markdown"]) {
    const { status, stdout } = await account.tidy(project, ["usage", "--format", format]);
    assert.equal(status, 1);
    for (const words of ["Runaway in `Topic`", "16,000 object-hours", "$92.16", "still so in the last hour", `${"·".repeat(23)}█`, ...wakeLoops])
      assert.ok(unwrapped(stdout).includes(words), `${words} in\n${stdout}`);
  }
});

test("production's traffic does not excuse previews, even those deployed under names of their own", async (t) => {
  const account = await Cloudflare.open(t, { namespaces: [production, ...incident((i) => [`topics-pr-${i}`])] });
  account.passHours(1);
  const report = await account.report(temporaryProject(t, incidentFiles), ["--max-object-hours", "99999"]);
  assert.deepEqual(runawaysIn(report), ["alarms-without-traffic Topic", "idle-residence Topic"]);
  assert.ok(!report.runaways[0].namespaces.includes(production.id));
  assert.deepEqual([report.classes.length, report.classes[0].namespaces.filter((it) => it.guessed).length], [1, 12]);
});

test("a loop does not hide by being spread thin", async (t) => {
  const previews = (count) => Array.from({ length: count }, (_, i) => namespace("chat", "Room", () => ({ objects: 0.1, requests: { alarm: 3600 } }), { preview: `p${i}` }));
  const account = await Cloudflare.open(t, { namespaces: previews(2) });
  assert.deepEqual(runawaysIn(await account.report(chat(t))), []);
  account.namespaces = previews(3);
  assert.deepEqual(runawaysIn(await account.report(chat(t))), ["alarms-without-traffic Room"]);
});

test("a busy, healthy account passes", async (t) => {
  const daily = (hour) => 1.05 + Math.sin((hour / 24) * 2 * Math.PI);
  const usages = {
    // Twenty times as busy by day as by night, and growing.
    Room: (hour) => ({ ...working(150 * daily(hour) * (1 + hour / 500)), rowsRead: 9e8 * daily(hour), rowsWritten: 2e6 * daily(hour) }),
    Sockets: () => ({ objects: 90, messages: 400_000, requests: { http: 500 }, millisecondsEach: 1 }),
    Hibernating: () => ({ objects: 5, requests: { http: 2000, hibernation: 9e6, alarm: 400_000 }, millisecondsEach: 2 }),
    Cron: () => ({ objects: 1, requests: { alarm: 3600 }, rowsRead: 4e7 }),
    Nightly: (hour) => (hour % 24 === -12 ? working(60) : working(0.01)),
  };
  const account = await Cloudflare.open(t, { namespaces: Object.entries(usages).map(([name, usage]) => namespace("chat", name, usage)) });
  const project = chat(t, Object.keys(usages));
  const report = await account.report(project);
  assert.deepEqual([report.status, report.verdict, report.runaways], [0, "clear", []]);
  assert.ok(report.dollarsPerMonth > 3000);
  assert.match((await account.tidy(project, ["usage"])).stdout, /No runaway in the 24 hours to 2026-12-29 14:00 UTC\.\n$/);
});

const lastHour = (then, before) => (hour) => (hour === -1 ? then : before);
for (const [kind, option, usage, failing, passing, evidence] of [
  ["object-hours", "--max-object-hours", () => working(501), "500.5", "501", /used 501 object-hours, which cost \$2\.89 an hour/],
  ["alarms-without-traffic", "--max-alarms", () => ({ objects: 1, requests: { alarm: 20_000, http: 60 } }), "19999", "20000", /20,000 alarms, with only 60 other requests/],
  ["idle-residence", "--max-idle-ratio", () => ({ objects: 100, requests: { http: 1800 }, millisecondsEach: 1000 }), "199", "200", /100 object-hours, and at work for 0\.5/],
  ["rows-read", "--max-rows-per-request", () => working(1, { rowsRead: 36e7 }), "99999", "100000", /100,000 for each request\. That costs \$0\.36 an hour/],
  ["sudden-rise", "--max-rise", lastHour(working(300), working(10)), "29", "31", /30 times the \$0\.06 of its dearest hour/],
])
  test(`${kind} has its evidence and its threshold`, async (t) => {
    const account = await Cloudflare.open(t, oneRoom(usage));
    const project = chat(t);
    const report = await account.report(project);
    assert.deepEqual([report.status, runawaysIn(report)], [1, [`${kind} Room`]]);
    assert.match(report.runaways[0].evidence, evidence);
    assert.match(report.classes[0].unexplained, /no finding in its code/);
    assert.equal((await account.report(project, [option, failing])).status, 1);
    assert.equal((await account.report(project, [option, passing])).status, 0);
  });

test("a ratio counts only where it costs something", async (t) => {
  const account = await Cloudflare.open(t, oneRoom(() => ({ objects: 2 })));
  assert.equal((await account.report(chat(t))).status, 0);
  assert.deepEqual(runawaysIn(await account.report(chat(t), ["--min-dollars", "8"])), ["idle-residence Room"]);
});

test("the ceiling is the whole account's", async (t) => {
  const account = await Cloudflare.open(t, { namespaces: [300, 250, 5].map((objects, i) => namespace("chat", `C${i}`, () => working(objects))) });
  assert.deepEqual(runawaysIn(await account.report(chat(t))), ["object-hours C0 C1"]);
});

test("a rise is against the week before, or against the period in a namespace that is newer", async (t) => {
  const rises = async (usage, hours) => runawaysIn(await (await Cloudflare.open(t, oneRoom(usage))).report(chat(t), ["--hours", hours]));
  assert.deepEqual(await rises((hour) => working(hour >= -3 ? 300 : 10), "3"), ["sudden-rise Room"]);
  assert.deepEqual(await rises((hour) => working(hour === -1 || hour === -169 ? 300 : 10), "3"), []);
  assert.deepEqual(await rises((hour) => (hour >= -10 ? working(hour === -1 ? 300 : 10) : undefined), "24"), ["sudden-rise Room"]);
  assert.deepEqual(await rises(lastHour(working(300)), "24"), []);
});

test("a runaway that has ended says when, and passes once it has left the period", async (t) => {
  const account = await Cloudflare.open(t, oneRoom((hour) => ({ objects: 1, requests: { alarm: hour === -5 || hour === -4 ? 50_000 : 1 } })));
  const { status, stdout } = await account.tidy(chat(t), ["usage"]);
  assert.equal(status, 1);
  assert.match(unwrapped(stdout), /in 2 hours from 2026-12-29 09:00 UTC, and no longer since 2026-12-29 11:00 UTC/);
  assert.equal((await account.report(chat(t), ["--hours", "3"])).status, 0);
});
