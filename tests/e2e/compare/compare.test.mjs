import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { differencesBetween } from "../../../tools/dev/compare-findings/differences.mjs";
import { binary, repository, temporaryProject } from "../support.mjs";

/** A folder that holds `repos/demo` and `repos/no objects`. */
function workspace(t) {
  const folder = temporaryProject(t, { "repos/no objects/package.json": "{}", "repos/notes.txt": "" });
  cpSync(join(repository, "testdata/demo"), join(folder, "repos/demo"), { recursive: true });
  return folder;
}

/** A script that stands for another build. In it, `$BUILD` is the real one. */
function otherBuild(folder, name, script) {
  writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return name;
}

const compare = (cwd, ...args) =>
  spawnSync(join(repository, "tools/dev/compare-findings/run"), args, { cwd, encoding: "utf8", env: { ...process.env, BUILD: binary } });

test("a build does not differ from itself", (t) => {
  const { status, stdout } = compare(workspace(t), binary, binary, "repos");
  assert.match(stdout, /^awaited-job +1 +1 +0 +0 +0$/m);
  assert.match(stdout, /^Repositories: 2 compared, 0 with differences, 0 left out/m);
  assert.equal(status, 0);
});

test("gained and lost findings are listed and counted by rule", (t) => {
  const folder = workspace(t);
  const before = otherBuild(folder, "old", '"$BUILD" "$@" --ignore awaited-job');
  const after = otherBuild(folder, "new", '"$BUILD" "$@" --ignore uncleared-interval');
  const { status, stdout } = compare(folder, before, after, "repos");
  assert.match(stdout, /^gained +repos\/demo\/src\/ingest\.ts:6:5: warning: .* \[awaited-job\]$/m);
  assert.match(stdout, /^lost +repos\/demo\/src\/feed\.ts:11:5: error: .* \[uncleared-interval\]$/m);
  assert.match(stdout, /^awaited-job +0 +1 +1 +0 +0$/m);
  assert.match(stdout, /^total +(\d+) +\1 +1 +1 +0$/m);
  assert.equal(status, 1);
});

test("another severity is a change, and options reach both builds", (t) => {
  const folder = workspace(t);
  const milder = otherBuild(folder, "new", `"$BUILD" "$@" | sed 's/"severity": "error"/"severity": "note"/'`);
  const { stdout } = compare(folder, binary, milder, "repos", "--select", "uncleared-interval");
  assert.match(stdout, /^changed .*feed\.ts:11:5: note: .*\n {2}was .*feed\.ts:11:5: error: /);
  assert.match(stdout, /^total +1 +1 +0 +0 +1$/m);
});

test("fewer classes analysed is a difference, even with the same findings", (t) => {
  const folder = workspace(t);
  const blinder = otherBuild(folder, "new", `"$BUILD" "$@" | sed 's/"classes": 3/"classes": 2/'`);
  const { status, stdout } = compare(folder, binary, blinder, "repos");
  assert.match(stdout, /^classes repos\/demo: 2 analysed, was 3$/m);
  assert.equal(status, 1);
});

test("a crash on one repository is named, is not taken for lost findings, and the rest go on", (t) => {
  const folder = workspace(t);
  const crashing = otherBuild(folder, "new", '[ -f wrangler.jsonc ] && kill -KILL $$; "$BUILD" "$@"');
  const { status, stdout, stderr } = compare(folder, binary, crashing, "repos");
  assert.match(stderr, /repos\/demo is left out: new failed \(SIGKILL\)/);
  assert.doesNotMatch(stdout, /^lost/m);
  assert.match(stdout, /1 compared, 0 with differences, 1 left out/);
  assert.equal(status, 2);
});

test("wrong arguments are explained", (t) => {
  const folder = workspace(t);
  for (const [args, message] of [
    [[binary], /usage:/],
    [["missing", binary, "repos"], /no such file.*missing/],
    [[binary, binary, "repos/no objects"], /has no folders in it/],
    [[otherBuild(folder, "silent", "true"), binary, "repos"], /silent printed no JSON report/],
  ]) {
    const { status, stderr } = compare(folder, ...args);
    assert.match(stderr, message);
    assert.equal(status, 2);
  }
});

test("findings pair one to one, whatever becomes of their fingerprints or lines", () => {
  const at = (line, fingerprint, message = "m") => ({ rule: "r", severity: "note", path: "a.ts", line, column: 1, message, fingerprint });
  const kinds = (before, after) => differencesBetween(before, after).map((it) => `${it.kind} ${it.finding.message}`);
  assert.deepEqual(kinds([at(1, "old")], [at(1, "new")]), []);
  assert.deepEqual(kinds([at(1, "same")], [at(9, "same")]), ["changed m"]);
  assert.deepEqual(kinds([at(1, "a", "first"), at(1, "b", "second")], [at(1, "a", "second")]), ["lost first"]);
});
