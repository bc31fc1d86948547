import assert from "node:assert/strict";
import { test } from "node:test";
import { Checkout, cleanWorker, room } from "../checkout.mjs";
import { durableTidy, readFiles, temporaryDemo } from "../support.mjs";

const values = {
  "--format": "json",
  "--select": "all",
  "--extend-select": "all",
  "--ignore": "flat-retry",
  "--fail-on": "never",
  "--since": "HEAD",
  "--baseline": "known.json",
  "--write-baseline": "known.json",
  "--export-fixes": "fixes.yaml",
  "--dump-class": "Room",
  "--stdin-filename": "src/room.ts",
  "--usage": "usage.json",
  "--objects": "5",
};
const given = (...options) => options.flatMap((option) => (option in values ? [option, values[option]] : [option]));

const writers = ["--fix", "--write-baseline", "--prune-baseline"];
const optionsOfCheck = durableTidy(["check", "--help"]).stdout.match(/(?<=^ +)--[a-z-]+/gm);
const refused = {
  // An option that is added later must be listed here, or be refused.
  "--dump-class": optionsOfCheck.filter((it) => !["--dump-class", "--env", "--config", "--threads", "--stdin-filename"].includes(it)),
  "--diff": [...writers, "--format", "--statistics", "--quiet", "--usage", "--objects"],
  "--export-fixes": writers,
  "--write-baseline": ["--format", "--fail-on", "--statistics", "--quiet", "--staged", "--since", "--baseline", "--prune-baseline", "--no-baseline", "--usage", "--objects"],
  "--statistics": ["--usage", "--objects"],
  "--prune-baseline": ["--staged", "--since"],
  "--no-baseline": ["--baseline", "--prune-baseline"],
  "--stdin-filename": [...writers, "--unsafe-fixes", "--staged", "--since", "--export-fixes"],
};

function assertRefused(cwd, args, message) {
  const { status, stdout, stderr } = durableTidy(args, { cwd });
  assert.deepEqual([status, stdout], [2, ""], args.join(" "));
  assert.match(stderr, message);
}

test("options that contradict each other are refused, and nothing is written", (t) => {
  const cwd = temporaryDemo(t);
  const before = readFiles(cwd);
  assert.ok(refused["--dump-class"].includes("--fix"));
  for (const [option, others] of Object.entries(refused))
    for (const other of others) assertRefused(cwd, given(other, option), new RegExp(`${option} .*cannot be used with ${other}\n`));
  assertRefused(cwd, ["init", "--baseline", "--no-baseline"], /cannot be used with --baseline/);
  assertRefused(cwd, ["review", "--dry-run", "--forge", "gitlab", "--graphql-url", "http://127.0.0.1:1"], /cannot be used with --graphql-url/);
  assert.deepEqual(readFiles(cwd), before);
});

test("an empty value does not turn a command into a plain check", (t) => {
  const cwd = temporaryDemo(t);
  for (const option of ["--write-baseline", "--export-fixes", "--dump-class"])
    assertRefused(cwd, [option, "", "--unsafe-fixes"], new RegExp(`${option}: the value is empty`));
});

test("options that each have their effect go together", (t) => {
  const checkout = Checkout.of(t, { ...cleanWorker, "src/room.ts": room(true) });
  for (const options of [
    ["--write-baseline", "--fix", "--select"],
    ["--prune-baseline", "--baseline", "--fix", "--format"],
    ["--diff", "--export-fixes", "--unsafe-fixes", "--fail-on"],
    ["--fix", "--unsafe-fixes", "--staged", "--since", "--no-baseline"],
  ]) {
    const { status, stderr } = checkout.tidy(given(...options));
    assert.equal(status, 0, stderr);
  }
});
