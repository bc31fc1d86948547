import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, lstatSync, renameSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, durableTidy, exportsAll, llvmProgram, readFiles, temporaryDemo, temporaryProject } from "../support.mjs";

const faulty = `import { DurableObject } from "cloudflare:workers";

// Größe: 📏
export class Room extends DurableObject {
  busy = false;

  async sync() {
    if (this.busy) return;
    this.busy = true;
    const heartbeat = setInterval(() => console.log("busy"), 1000);
    await fetch("https://example.com");
    clearInterval(heartbeat);
    this.busy = false;
  }
}`;

/** The two fixes overlap, so this takes two rounds. */
const corrected = faulty.replace(
  /^ {4}const heartbeat[^]*false;$/m,
  `    try {
      const heartbeat = setInterval(() => console.log("busy"), 1000);
      try {
        await fetch("https://example.com");
      } finally {
        clearInterval(heartbeat);
      }
    } finally {
      this.busy = false;
    }`,
);

const asOnWindows = (text) => "\uFEFF" + text.replaceAll("\n", "\r\n");
const awkwardFiles = { ...exportsAll, "src/salle à 100%.js": asOnWindows(faulty), "src/room.js": faulty };
const rulesIn = (run) => JSON.parse(run.stdout).findings.map((finding) => finding.rule);

/** The demo and the awkward files, as `--unsafe-fixes` leaves them. */
function whollyFixed(t) {
  const cwd = temporaryDemo(t, awkwardFiles);
  durableTidy(["--unsafe-fixes"], { cwd });
  assert.notDeepEqual(readFiles(cwd), readFiles(temporaryDemo(t, awkwardFiles)));
  return readFiles(cwd);
}

test("--fix keeps the mode, the byte order mark and the line ends, and a second run changes nothing", (t) => {
  const cwd = temporaryProject(t, { "room.js": asOnWindows(faulty) });
  chmodSync(join(cwd, "room.js"), 0o750);
  const first = durableTidy(["--fix"], { cwd });
  assert.match(first.stderr, /applied 2 fixes in 1 file/);
  assert.equal(first.status, 0);
  assert.deepEqual(readFiles(cwd), { "room.js": asOnWindows(corrected) });
  const { mode, ino } = statSync(join(cwd, "room.js"));
  assert.equal(mode & 0o777, 0o750);

  assert.match(durableTidy(["--fix"], { cwd }).stderr, /applied no fixes/);
  assert.equal(statSync(join(cwd, "room.js")).ino, ino);
});

test("--fix leaves the unsafe fixes, says so, and reports what remains", (t) => {
  const cwd = temporaryDemo(t, { ...exportsAll, "src/room.js": faulty });
  const before = readFiles(cwd);
  const run = durableTidy(["--fix", "--format", "json"], { cwd });
  assert.deepEqual(readFiles(cwd), { ...before, "src/room.js": corrected });
  assert.match(run.stderr, /--unsafe-fixes has 3 more/);
  assert.ok(rulesIn(run).includes("awaited-job"));
  assert.ok(!rulesIn(run).includes("stuck-busy-flag"));
  assert.equal(run.status, 1);
});

test("--unsafe-fixes also cures what its own fixes bring about", (t) => {
  const cwd = temporaryDemo(t);
  const rules = rulesIn(durableTidy(["--unsafe-fixes", "--format", "json"], { cwd }));
  assert.match(readFiles(cwd)["src/ingest.ts"], /waitUntil[^]*async alarm\(\)/);
  for (const rule of ["awaited-job", "missing-watchdog", "old-compatibility-date"]) assert.ok(!rules.includes(rule), rule);
});

test("only what the report holds is fixed", (t) => {
  const suppressed = faulty.replace("true;", "true; // durable-tidy-disable-line stuck-busy-flag");
  const cwd = temporaryProject(t, { "named.js": faulty, "other.js": faulty, "suppressed.js": suppressed });
  durableTidy(["--fix", "--ignore", "uncleared-interval", "named.js", "suppressed.js"], { cwd });
  const files = readFiles(cwd);
  assert.equal(files["named.js"].match(/finally/g).length, 1);
  assert.equal(files["other.js"], faulty);
  assert.equal(files["suppressed.js"], suppressed);
});

test("a finding in the baseline is not fixed, though a fix beside it is", (t) => {
  const cwd = temporaryProject(t, { "room.js": faulty });
  durableTidy(["--select", "uncleared-interval", "--write-baseline", "baseline.json"], { cwd });
  durableTidy(["--fix", "--baseline", "baseline.json"], { cwd });
  assert.deepEqual(readFiles(cwd)["room.js"].match(/finally \{\s*[\w.]+/g), ["finally {\n      this.busy"]);
});

for (const [program, ...args] of [["git", "apply"], ["patch", "-p1", "--binary", "--silent"]])
  test(`--diff changes nothing, and ${program} makes the same files of it`, (t) => {
    const cwd = temporaryDemo(t, awkwardFiles);
    const before = readFiles(cwd);
    const run = durableTidy(["--diff", "--unsafe-fixes"], { cwd });
    assert.deepEqual(readFiles(cwd), before);
    assert.equal(run.status, 1);
    execFileSync(program, args, { cwd, input: run.stdout, stdio: "pipe" });
    assert.deepEqual(readFiles(cwd), whollyFixed(t));
  });

test("--export-fixes changes nothing, and clang-apply-replacements makes the same files of it", (t) => {
  const cwd = temporaryDemo(t, awkwardFiles);
  const before = readFiles(cwd);
  const exported = temporaryProject(t);
  durableTidy(["--unsafe-fixes", "--export-fixes", join(exported, "fixes.yaml")], { cwd });
  assert.deepEqual(readFiles(cwd), before);
  execFileSync(llvmProgram("clang-apply-replacements"), [exported]);
  assert.deepEqual(readFiles(cwd), whollyFixed(t));
});

test("--export-fixes replaces only an earlier export or an empty file", (t) => {
  const others = {
    ...exportsAll,
    "room.js": faulty,
    "wrangler.toml": 'name = "chat"\n',
    "lefthook.yml": "---\npre-commit: {}\n",
    "notes.yaml": "# Nothing yet\n",
    "more.yaml": "---\nMainSourceFile: ''\nReplacements: []\n---\nmine: true\n",
  };
  const cwd = temporaryProject(t, others);
  symlinkSync("lefthook.yml", join(cwd, "link.yaml"));
  const before = readFiles(cwd);
  for (const name of Object.keys(before)) {
    const run = durableTidy(["--export-fixes", name], { cwd });
    assert.match(run.stderr, /is not a file of exported fixes/, name);
    assert.equal(run.status, 2);
  }
  assert.deepEqual(readFiles(cwd), before);

  const exported = temporaryProject(t, { "fixes.yaml": "" });
  for (const [rule, hasFix] of [["stuck-busy-flag", true], ["flat-retry", false], ["uncleared-interval", true]]) {
    assert.equal(durableTidy(["--select", rule, "--export-fixes", join(exported, "fixes.yaml")], { cwd }).status, +hasFix);
    assert.equal(readFiles(exported)["fixes.yaml"].includes("finally"), hasFix);
  }
});

test("an export that cannot be written fails the run", (t) => {
  const run = durableTidy(["--export-fixes", "room.js/fixes.yaml"], { cwd: temporaryProject(t, { "room.js": faulty }) });
  assert.match(run.stderr, /fixes\.yaml` could not be written/);
  assert.equal(run.status, 2);
});

test("a write that fails half way leaves the original whole, and the other files are fixed", (t) => {
  const large = `${faulty}\n${"// padding\n".repeat(2000)}`;
  const cwd = temporaryProject(t, { "large.js": large, "small.js": faulty });
  // A limit on the size of files cuts a write short as a full disk does, and needs no privileges.
  const run = spawnSync("sh", ["-c", 'trap "" XFSZ; ulimit -f 8; exec "$0" --fix', binary], { cwd, encoding: "utf8" });
  assert.match(run.stderr, /large\.js was not fixed: it could not be written \(File too large\)/);
  assert.deepEqual(readFiles(cwd), { "large.js": large, "small.js": corrected });
  assert.equal(run.status, 2);
});

test("a read-only file is left alone, and a link stays a link", (t) => {
  const cwd = temporaryProject(t, { "locked.js": faulty, "linked.js": faulty });
  chmodSync(join(cwd, "locked.js"), 0o444);
  renameSync(join(cwd, "linked.js"), join(cwd, "target.txt"));
  symlinkSync("target.txt", join(cwd, "linked.js"));
  assert.match(durableTidy(["--fix"], { cwd }).stderr, /locked\.js was not fixed: it is read-only/);
  assert.deepEqual(readFiles(cwd), { "locked.js": faulty, "linked.js": corrected, "target.txt": corrected });
  assert.ok(lstatSync(join(cwd, "linked.js")).isSymbolicLink());
});
