// What the report says of each class and Worker.
import assert from "node:assert/strict";
import { test } from "node:test";
import MarkdownIt from "markdown-it";
import { temporaryProject, writeFiles } from "../support.mjs";
import { chat, chatFiles, incidentFiles, oneRoom, unwrapped, working } from "./support/accounts.mjs";
import { Cloudflare, namespace, script } from "./support/cloudflare.mjs";

test("every figure is priced", async (t) => {
  const usage = { objects: 100, gigabytes: 0.256, messages: 2e6, rowsRead: 1e9, rowsWritten: 3e6, requests: { http: 1e6, jsrpc: 2e6, alarm: 1e6, hibernation: 18e6, tail: 1e6 } };
  const old = namespace("chat", "Old", () => working(1, { readUnits: 1e6, writeUnits: 2e6, deletes: 3e6 }), { isKeyValue: true, storedBytes: 36e9 });
  const account = await Cloudflare.open(t, { namespaces: [namespace("chat", "Room", () => usage, { storedBytes: 720e9 }), old] });
  const project = chat(t, ["Room", "Old"]);
  const report = await account.report(project, ["--hours", "2"]);
  const [room, keyValue] = report.classes;
  assert.deepEqual(room.dollars, { duration: 2.304, requests: 1.8, reads: 2, writes: 6, storage: 0.4, total: 12.504 });
  assert.deepEqual([room.dollarsPerMonth, room.storedBytes, room.objectHoursByHour], [4501.44, 720e9, [100, 100]]);
  assert.deepEqual(room.usage.requests, { http: 2e6, jsrpc: 4e6, alarm: 2e6, hibernation: 36e6, tail: 2e6 });
  assert.deepEqual([keyValue.dollars.reads, keyValue.dollars.writes, keyValue.storedBytes], [0.4, 10, null]);
  assert.equal(report.dollars.toFixed(4), (room.dollars.total + keyValue.dollars.total + 0.02).toFixed(4));
  const text = unwrapped((await account.tidy(project, ["usage", "--hours", "2"])).stdout);
  for (const words of ["$12.50, or $4,501 a month", "200 object-hours", "4,000,000 RPC", "2,000,000 `tail`", "2,000,000,000 rows read", "720 GB stored", "store 36 GB together"])
    assert.ok(text.includes(words), `${words} in\n${text}`);
});

test("namespaces are joined to Workers, environments and classes, dearest first", async (t) => {
  const { durable_objects } = JSON.parse(chatFiles(["Leaky", "Room"])["wrangler.json"]);
  const project = chat(t, ["Leaky", "Room"], { env: { staging: { durable_objects }, eu: { name: "salon", durable_objects } } });
  const borrower = { name: "admin", durable_objects: { bindings: [{ name: "ROOM", class_name: "Room", script_name: "chat" }] } };
  writeFiles(project, { "admin/wrangler.json": JSON.stringify(borrower) });
  const of = (worker, name, objects, more) => namespace(worker, name, () => working(objects), more);
  const account = await Cloudflare.open(t, {
    namespaces: [
      of("chat", "Room", 1), of("chat", "Leaky", 40), of("chat-staging", "Leaky", 30), of("salon", "Leaky", 20), of("chat", "Leaky", 10, { preview: "my_fix" }),
      of("admin", "Room", 0.5), of("chatter", "Leaky", 2), of("gone", "Gone", 3, { isUnlisted: true }), namespace("old-preview", "Room"),
    ],
  });
  const { classes, findings } = await account.report(project);
  assert.deepEqual(classes.map((it) => [it.name, it.code, it.findings.length, it.unexplained !== null]), [
    ["Leaky", "analysed", 1, false],
    [null, "none", 0, true],
    ["Leaky", "none", 0, true],
    ["Room", "analysed", 0, false],
    ["Room", "none", 0, true],
    ["Room", "none", 0, true],
  ]);
  assert.deepEqual(classes[0].namespaces.map((it) => [it.worker, it.environment, it.preview]), [
    ["chat", "top-level", null], ["chat-staging", "staging", null], ["salon", "eu", null], ["chat", "top-level", "my_fix"],
  ]);
  assert.deepEqual(findings.map((it) => it.rule), ["uncleared-interval"]);
  const text = unwrapped((await account.tidy(project, ["usage"])).stdout);
  assert.match(text, /`Room` of Worker `old-preview`: no usage\. Unexplained: the repository has no code for it/);
});

test("a finding explains only usage that it could cause, and does so from the baseline too", async (t) => {
  const leaky = chat(t, ["Leaky"]);
  const account = await Cloudflare.open(t, { namespaces: [namespace("chat", "Leaky", () => working(50))] });
  await account.tidy(leaky, ["--write-baseline", "known.json"]);
  writeFiles(leaky, { "durable-tidy.toml": 'baseline = "known.json"\n' });
  assert.equal((await account.report(leaky)).classes[0].findings.length, 1);
  account.namespaces = [namespace("chat", "Leaky", () => working(1, { rowsWritten: 5e6 })), namespace("topics", "Topic", () => working(50))];
  assert.match((await account.report(leaky)).classes[0].unexplained, /no finding/);
  assert.match((await account.report(temporaryProject(t, incidentFiles))).classes[1].unexplained, /no finding/);
});

test("a class outside the named paths is still judged, and is not said to have no finding", async (t) => {
  const project = chat(t, ["Leaky", "Room"]);
  const account = await Cloudflare.open(t, { namespaces: [namespace("chat", "Leaky", () => working(600)), namespace("chat", "Room")] });
  const report = await account.report(project, ["src/Room.ts"]);
  assert.deepEqual([report.status, report.classes[0].code], [1, "outside-paths"]);

  writeFiles(project, { "other/wrangler.json": '{ "name": "other" }' });
  for (const args of [["--config", "other/wrangler.json"], ["other"]])
    assert.match((await account.report(project, args)).classes[0].unexplained, /outside the paths, config or environment/);
});

test("live settings that differ from the config are named, with their place", async (t) => {
  const migrations = [{ tag: "v1", new_sqlite_classes: ["Room"] }, { tag: "v2" }, { tag: "v3" }];
  const project = chat(t, ["Room"], { compatibility_flags: ["nodejs_compat", "a"], migrations, env: { same: {}, ahead: {}, vague: {}, absent: {} } });
  const same = { compatibility_flags: ["a", "nodejs_compat"], migration_tag: "v3" };
  const account = await Cloudflare.open(t, {
    ...oneRoom(),
    scripts: [
      script("chat", { compatibility_date: "2025-01-01", compatibility_flags: ["a", "b"], observability: { enabled: true, logs: { enabled: false } } }),
      script("chat-same", same),
      script("chat-ahead", { ...same, migration_tag: "v9" }),
      { id: "chat-vague" },
    ],
  });
  const { status, workers } = await account.report(project);
  assert.equal(status, 0);
  assert.deepEqual(workers.map(({ name, live }) => [name, live?.differences.map((it) => [it.setting, it.live, it.configured])]), [
    ["chat", [["compatibility_date", "2025-01-01", "2026-10-15"], ["compatibility_flags", "a,b", "a,nodejs_compat"], ["observability", "off", "on"], ["migrations", "v1", "v3"]]],
    ["chat-same", []],
    ["chat-ahead", [["migrations", "v9", "v3"]]],
    ["chat-vague", []],
    ["chat-absent", undefined],
  ]);
  const text = unwrapped((await account.tidy(project, ["usage"])).stdout);
  for (const words of [
    "the live date is `2025-01-01`, and the config has `2026-10-15` (`wrangler.json:4:",
    "only the live Worker has the flag `b`, and only the config has the flag `nodejs_compat`",
    "the next deploy applies 2 steps, up to `v3`",
    "`v9`, which the config does not have",
    "`chat-vague`: Cloudflare does not give its date",
    "`chat-absent` is not in this account",
    "as configured in 1 Worker",
  ])
    assert.ok(text.includes(words), `${words} in\n${text}`);
});

test("names from the API stay text", async (t) => {
  const name = "x` <img src=a> [b](http://c.example) @all | \x1b[2J\n::error::d ##[error]e \u202e `";
  const account = await Cloudflare.open(t, {
    namespaces: [namespace(name, name, () => working(600, { requests: { [name]: 5 } }), { preview: name }), namespace("chat", "Room")],
    scripts: [script("chat", { compatibility_date: name, compatibility_flags: [name], migration_tag: name })],
  });
  const project = chat(t);
  const print = async (format) => (await account.tidy(project, ["usage", "--format", format])).stdout;
  const [text, markdown, json] = [await print("text"), await print("markdown"), await print("json")];
  for (const output of [text, markdown, json]) assert.doesNotMatch(output, /^\s*::|##\[/m);
  for (const output of [text, markdown]) assert.ok(output.includes("<img") && !output.includes("\x1b") && !output.includes("\u202e"));
  const tokens = new MarkdownIt({ html: true, linkify: true }).parse(markdown, {}).flatMap((it) => it.children ?? [it]);
  assert.deepEqual(tokens.filter((it) => /html|link|image/.test(it.type) || (it.type === "text" && it.content.includes("@"))), []);
  assert.equal(JSON.parse(json).classes[0].name, name);
});

test("a long period has a short chart, and a long list a sum", async (t) => {
  const many = Array.from({ length: 60 }, (_, i) => namespace(`app-${i}`, "Thing", (hour) => (hour === -1 ? working(1) : undefined)));
  const account = await Cloudflare.open(t, { namespaces: [namespace("chat", "Room", (hour) => working(hour === -90 ? 8 : 1)), ...many] });
  const text = unwrapped((await account.tidy(chat(t), ["usage", "--hours", "96"])).stdout);
  assert.match(text, /By hour: ▁{3}█▁{44} /);
  assert.match(text, /And 6 more, 6 of them unexplained: \$0\.04/);
});
