import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, durableTidy, temporaryProject, writeFiles } from "../support.mjs";
import { inputs } from "./inputs.mjs";

const healthy = {
  "good/ticker.ts": `import { DurableObject } from "cloudflare:workers";
export class Ticker extends DurableObject { start() { setInterval(() => {}, 1000); } }`,
};
const checkAll = ["check", "--select", "all", "--format", "json"];

/** The cap is on processor time, so that a busy machine changes nothing. */
function capped(args, options) {
  const result = spawnSync("prlimit", [`--as=${2 * 1024 ** 3}`, "--cpu=10", "--core=0", binary, ...args], {
    encoding: "utf8",
    maxBuffer: Infinity,
    timeout: 300_000,
    ...options,
  });
  assert.ok([0, 1].includes(result.status), `${args[0]}: ${result.signal ?? result.status} ${result.stderr}`);
  return result;
}

function assertReported(stdout, passedOver) {
  const { findings } = JSON.parse(stdout);
  assert.ok(findings.some(({ rule, path }) => rule === "uncleared-interval" && path === "good/ticker.ts"));
  const refusals = findings.filter(({ rule }) => rule === "not-analyzed" || rule === "invalid-config");
  if (passedOver) assert.match(refusals.map(({ rule, message }) => `${rule}: ${message}`).join("\n"), passedOver);
}

for (const [name, { files = {}, prepare, passedOver }] of Object.entries(inputs))
  test(name, (t) => {
    const cwd = temporaryProject(t, healthy);
    mkdirSync(join(cwd, "bad"));
    writeFiles(join(cwd, "bad"), files);
    prepare?.(join(cwd, "bad"));
    assertReported(capped(checkAll, { cwd }).stdout, passedOver);
    capped(["check"], { cwd });
  });

test("unreadable files and folders", (t) => {
  const cwd = temporaryProject(t, { ...healthy, "locked.ts": "", "locked/a.ts": "" });
  // Root can read anything, so the command runs as `nobody`, from a place that this user can reach.
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  copyFileSync(binary, join(cwd, "command"));
  chmodSync(cwd, 0o755);
  for (const path of ["locked.ts", "locked"]) chmodSync(join(cwd, path), 0);
  const { stdout } = spawnSync(join(cwd, "command"), checkAll, { cwd, encoding: "utf8", ...user });
  chmodSync(join(cwd, "locked"), 0o755);
  assertReported(stdout, /Permission denied.*\n.*Permission denied/);
});

test("a closed output pipe ends the run quietly, with its usual status", async (t) => {
  // The shell waits for its input to end, so the pipe is closed before the command starts.
  const child = spawn("sh", ["-c", 'read -r _; exec "$0"', binary], { cwd: temporaryProject(t, healthy) });
  child.stdout.destroy();
  await once(child.stdout, "close");
  child.stdin.end();
  const [errors, outcome] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
  assert.deepEqual([outcome, errors.join("")], [[1, null], ""]);
});

test("a full disk under the report fails the run", (t) => {
  const stdio = ["ignore", openSync("/dev/full", "w"), "pipe"];
  const { status, stderr } = durableTidy([], { cwd: temporaryProject(t, healthy), stdio });
  assert.equal(status, 2);
  assert.match(stderr, /could not be written \(No space left/);
});
