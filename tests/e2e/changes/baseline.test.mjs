import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Checkout, cleanWorker, room } from "../checkout.mjs";
import { durableTidy, repository, temporaryDemo, writeFiles } from "../support.mjs";

const twoFaults = { ...cleanWorker, "src/room.ts": room(true), "src/hall.ts": room(true, "Hall") };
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

test("the audit's advice does not change when the findings are recorded", (t) => {
  const cwd = temporaryDemo(t);
  const audit = () => durableTidy(["audit", "--format", "json"], { cwd }).stdout;
  const before = audit();
  durableTidy(["--write-baseline", "known.json"], { cwd });
  writeFiles(cwd, { "durable-tidy.toml": 'baseline = "known.json"' });
  assert.equal(durableTidy([], { cwd }).status, 0);
  assert.equal(audit(), before);
});
