// The files in testdata/released were written by the first release.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { Checkout } from "../checkout.mjs";
import { readFiles, repository } from "../support.mjs";

const folder = join(repository, "testdata/released");
const project = readFiles(join(folder, "project"));
const baseline = "durable-tidy-baseline.json";
const report = (checkout, ...args) => JSON.parse(checkout.tidy(["--format", "json", ...args]).stdout);

test("the first release's settings give the same findings, with the same fingerprints", (t) => {
  const essence = ({ findings }) => findings.map((it) => [it.rule, it.path, it.line, it.severity, it.fingerprint]);
  assert.deepEqual(essence(report(new Checkout(t, project), "--no-baseline")), essence(JSON.parse(readFiles(folder)["report.json"])));
});

test("the first release's baseline opens whole, and is left as it is", (t) => {
  const checkout = new Checkout(t, project);
  assert.deepEqual(report(checkout).findings, []);
  const { stderr } = checkout.tidy([]);
  assert.match(stderr, /hides 3 findings.*\n.*has no cost for 2 entries/);
  assert.doesNotMatch(stderr, /stale/);
  assert.equal(checkout.read(baseline), project[baseline]);
});

test("pruning it keeps every entry and adds the costs, which then hold", (t) => {
  const checkout = new Checkout(t, project);
  assert.match(checkout.tidy(["--prune-baseline"]).stderr, /endless-alarm in Room\.alarm: 2,880 wakes a day/);
  const { version, findings } = JSON.parse(checkout.read(baseline));
  assert.equal(version, 2);
  const earlier = JSON.parse(project[baseline]).findings;
  assert.deepEqual(findings.map((it, i) => ({ ...it, ...earlier[i] })), findings);
  assert.equal(findings.length, earlier.length);
  assert.doesNotMatch(checkout.tidy([]).stderr, /no cost/);
  checkout.write({ "src/room.ts": project["src/room.ts"].replace("30_000", "10") });
  assert.deepEqual(checkout.faults([]), ["endless-alarm src/room.ts"]);
});
