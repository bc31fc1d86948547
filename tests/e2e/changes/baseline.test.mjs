import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Checkout, cleanWorker, room } from "../checkout.mjs";
import { durableTidy, exportsAll, repository, temporaryDemo, writeFiles } from "../support.mjs";

const twoFaults = { ...cleanWorker, ...exportsAll, "src/room.ts": room(true), "src/hall.ts": room(true, "Hall") };
const write = ["--write-baseline", "base.json"];
const apply = ["--baseline", "base.json"];
const recorded = (checkout) => JSON.parse(checkout.read("base.json")).findings.map((it) => it.path);

test("a baseline of the demo hides all its findings, and is the same from any folder", (t) => {
  const checkout = new Checkout(t);
  cpSync(join(repository, "testdata/demo"), checkout.folder, { recursive: true });
  assert.ok(checkout.faults([]).length > 3);
  assert.equal(checkout.tidy(write).status, 0);
  assert.deepEqual(checkout.faults(apply), []);
  assert.deepEqual(recorded(checkout), recorded(checkout).toSorted());
  checkout.tidy(["--write-baseline", "../again.json", ".."], "src");
  assert.equal(checkout.read("again.json"), checkout.read("base.json"));
});

test("pruning removes the stale entries and adds nothing", (t) => {
  const checkout = Checkout.of(t, twoFaults);
  checkout.tidy(write);
  checkout.write({ "src/hall.ts": room(false, "Hall"), "src/lobby.ts": room(true, "Lobby") });
  assert.match(checkout.tidy(apply).stderr, /1 stale entry.*\n {2}src\/hall\.ts: uncleared-interval in Hall\.join/);
  assert.deepEqual(checkout.faults([...apply, "--prune-baseline"]), ["uncleared-interval src/lobby.ts"]);
  assert.deepEqual(recorded(checkout), ["src/room.ts"]);
});

test("writing for a part of the project keeps the entries of the rest", (t) => {
  const checkout = Checkout.of(t, twoFaults);
  checkout.tidy(write);
  checkout.tidy([...write, "src/room.ts"]);
  assert.deepEqual(recorded(checkout), ["src/hall.ts", "src/room.ts"]);
});

test("a file that is no baseline is not overwritten", (t) => {
  const checkout = Checkout.of(t, twoFaults);
  const result = checkout.tidy(["--write-baseline", "wrangler.json"]);
  assert.equal(result.status, 2);
  assert.match(result.stderr, /this is not a baseline/);
  assert.equal(checkout.read("wrangler.json"), twoFaults["wrangler.json"]);
});

test("--staged uses the staged baseline, and calls no entry stale that it did not judge", (t) => {
  const checkout = Checkout.of(t, { ...twoFaults, "durable-tidy.toml": 'baseline = "base.json"\n' });
  checkout.tidy(write);
  checkout.commitAll();
  checkout.stage({ "src/room.ts": "// Tidied\n" + room(true), "src/lobby.ts": room(true, "Lobby") });
  assert.doesNotMatch(checkout.tidy(["--staged"]).stderr, /stale/);
  checkout.tidy(write);
  assert.deepEqual(checkout.faults(["--staged"]), ["uncleared-interval src/lobby.ts"]);
  checkout.git("add", "base.json");
  assert.deepEqual(checkout.faults(["--staged"]), []);
});

for (const [how, settings, options] of [
  ["the settings", 'baseline = "known"\n', []],
  ["an option", "", ["--baseline", "known"]],
])
  test(`taking an entry out of a baseline that is named by ${how} is a change, whatever its name`, (t) => {
    const checkout = new Checkout(t, twoFaults);
    checkout.tidy(["--write-baseline", "known"]);
    checkout.write({ "durable-tidy.toml": settings });
    checkout.commitAll();
    checkout.stage({ known: checkout.read("known").replace(/.*hall\.ts.*\n/, "") });
    for (const change of [["--staged"], ["--since", "HEAD"]])
      assert.deepEqual(checkout.faults([...change, ...options]), ["uncleared-interval src/hall.ts"]);
  });

test("neither pruning nor rewriting lets a cost creep up, and accepting a higher one is said", (t) => {
  const waking = (period) => ({
    "src/room.ts": `import { DurableObject } from "cloudflare:workers";
const period = ${period};
export class Room extends DurableObject {
  start() { return this.ctx.storage.setAlarm(Date.now() + period); }
  async alarm() { await this.ctx.storage.setAlarm(Date.now() + period); }
}\n`,
  });
  const prune = [...apply, "--prune-baseline"];
  const checkout = new Checkout(t, { ...cleanWorker, ...waking(30_000) });
  const wakes = () => JSON.parse(checkout.read("base.json")).findings.map((it) => it.wakesPerDay);
  checkout.tidy(write);
  for (const [period, options] of [[10_000, write], [5000, prune], [2000, prune]]) {
    checkout.write(waking(period));
    assert.equal(checkout.tidy(options).status, period === 2000 ? 1 : 0);
    assert.deepEqual(wakes(), [2880]);
  }
  assert.match(checkout.tidy(write).stderr, /now accepted.*\n.*Room\.alarm: its cost has grown from 2,880 to 43,200 wakes a day/);
  assert.deepEqual(wakes(), [43_200]);
  checkout.write(waking(40_000));
  checkout.tidy(prune);
  assert.deepEqual(wakes(), [2160]);
});

test("pruning keeps the entries of a file with a syntax error, and removes the others", (t) => {
  const checkout = new Checkout(t, twoFaults);
  checkout.tidy(write);
  checkout.write({ "src/room.ts": room(true).replace("setInterval(() =>", "setInterval)) => => {"), "src/hall.ts": room(false, "Hall") });
  assert.match(checkout.tidy([...apply, "--prune-baseline"]).stderr, /kept unjudged, since src\/room\.ts could not be analysed/);
  assert.deepEqual(recorded(checkout), ["src/room.ts"]);
});

test("pruning keeps the entries of a submodule that is not checked out", (t) => {
  const checkout = new Checkout(t, cleanWorker);
  const kit = checkout.addSubmodule(t, "kit", { "hall.ts": room(true, "Hall") });
  checkout.tidy(write);
  checkout.commitAll();
  rmSync(join(kit.folder, "hall.ts"));
  assert.match(checkout.tidy(apply).stderr, /1 stale entry/);
  checkout.git("submodule", "deinit", "--force", "kit");
  checkout.tidy([...apply, "--prune-baseline"]);
  assert.deepEqual(recorded(checkout), ["kit/hall.ts"]);
});

test("the audit's advice does not change when the findings are recorded", (t) => {
  const cwd = temporaryDemo(t);
  const audit = () => durableTidy(["audit", "--format", "json"], { cwd }).stdout;
  const before = audit();
  durableTidy(["--write-baseline", "known.json"], { cwd });
  writeFiles(cwd, { "durable-tidy.toml": 'baseline = "known.json"' });
  assert.equal(durableTidy([], { cwd }).status, 0);
  assert.equal(audit(), before);
});

test("a package's own baseline holds from the root too", (t) => {
  const inPackage = Object.entries({ ...cleanWorker, "src/room.ts": room(true) }).map(([path, text]) => [`chat/${path}`, text]);
  const { folder } = Checkout.of(t, { ...Object.fromEntries(inPackage), "chat/durable-tidy.toml": 'baseline = "known.json"' });
  assert.equal(durableTidy(["--write-baseline", "known.json"], { cwd: join(folder, "chat") }).status, 0);
  const { status, stderr } = durableTidy([], { cwd: folder });
  assert.equal(status, 0);
  assert.match(stderr, /Baselines hide 1 finding/);
  assert.equal(durableTidy(["--no-baseline"], { cwd: folder }).status, 1);
});
