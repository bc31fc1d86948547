// What is left on screen after a run, and the options that shorten it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { durableTidy, exportsAll, repository, temporaryProject } from "../support.mjs";

const demo = join(repository, "testdata/demo");
const object = (members) => `import { DurableObject } from "cloudflare:workers";
export class Room extends DurableObject {\n${members}\n}\n`;
const waking = (period) => object(`start() { this.alarm(); }\nasync alarm() { await this.ctx.storage.setAlarm(Date.now() + ${period}); }`);
const oldWorkers = Object.fromEntries(
  [1, 2, 3].flatMap((month) => [
    [`w${month}/wrangler.toml`, `main = "a.js"\ncompatibility_date = "2026-0${month}-01"\nmigrations = [{ tag = "1", new_sqlite_classes = ["Room"] }]`],
    [`w${month}/a.js`, object("")],
  ]),
);

test("the gravest findings come last, and of those the dearest", (t) => {
  const cwd = temporaryProject(t, {
    ...exportsAll,
    "durable-tidy.toml": "rules.endless-alarm.severity = 'warning'",
    "a.js": object("watch() { setInterval(() => {}, 1000); }"),
    "b.js": waking(1000),
    "c.js": waking(20_000),
  });
  assert.deepEqual(durableTidy([], { cwd }).stdout.match(/(?<=--> )\w\.js/g), ["c.js", "b.js", "a.js"]);
});

test("a note that repeats is one line with a count, unless notes are asked for", (t) => {
  const cwd = temporaryProject(t, oldWorkers);
  const notes = (...args) => durableTidy(args, { cwd }).stdout.match(/note\[old-compatibility-date].*/g);
  assert.equal(notes().length, 1);
  assert.match(notes()[0], /\(and 2 more like it\)$/);
  assert.equal(notes("--fail-on", "note").length, 3);
});

test("steps that two findings share are shown once", () => {
  const { stdout } = durableTidy(["src/publisher.ts", "--select", "missing-watchdog,single-wait-until"], { cwd: demo });
  assert.equal(stdout.match(/^warning\[/gm).length, 2);
  assert.equal(stdout.match(/a caller invokes `release`/g).length, 1);
  assert.match(stdout, /shown below, under `[a-z-]+` at src\/publisher\.ts:6:5/);
});

test("--statistics counts each rule's findings, and keeps the exit status", (t) => {
  const cwd = temporaryProject(t, { ...oldWorkers, "w1/a.js": object("watch() { setInterval(() => {}, 1000); }") });
  const args = ["--statistics", "--select", "uncleared-interval,old-*"];
  const { status, stdout } = durableTidy(args, { cwd });
  assert.equal(status, 1);
  assert.match(stdout, /^1 +error +uncleared-interval\n3 +note +old-compatibility-date\nFound /);
  const { statistics } = JSON.parse(durableTidy([...args, "--format", "json"], { cwd }).stdout);
  assert.deepEqual(statistics[1], { rule: "old-compatibility-date", severity: "note", count: 3, fixable: 0 });
  assert.equal(durableTidy([...args, "--format", "sarif"], { cwd }).status, 2);
});

test("--quiet prints what fails the run, and nothing else", (t) => {
  const passing = durableTidy(["--quiet"], { cwd: temporaryProject(t, oldWorkers) });
  assert.deepEqual([passing.status, passing.stdout, passing.stderr], [0, "", ""]);
  const failing = durableTidy(["--quiet", "--format", "concise", "--fail-on", "error"], { cwd: demo });
  assert.equal(failing.status, 1);
  for (const line of failing.stdout.trimEnd().split("\n")) assert.match(line, /: error\[/);
});

test("rules --format json describes every rule", () => {
  const { rules } = JSON.parse(durableTidy(["rules", "--format", "json"]).stdout);
  assert.deepEqual(rules.map(({ name }) => name), durableTidy(["rules"]).stdout.match(/^\S+/gm));
  const rule = rules.find(({ name }) => name === "stray-timeout");
  assert.deepEqual([rule.optIn, Object.keys(rule.thresholds)], [false, ["timeout-seconds"]]);
  assert.equal(rule.explanation, durableTidy(["explain", "stray-timeout"]).stdout);
});

test("--dump-class shows a base class through its subclass", (t) => {
  const cwd = temporaryProject(t, { "a.js": `${object("")}export class Hall extends Room {}` });
  assert.match(durableTidy(["--dump-class", "Room"], { cwd }).stdout, /class Hall[^]*with its base Room/);
});
