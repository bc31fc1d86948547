import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Client } from "../../../tools/dev/lsp-client.mjs";
import { Checkout } from "../checkout.mjs";
import { binary, buildFolder, durableTidy, llvmProgram, temporaryProject, writeFiles } from "../support.mjs";
import { inputs } from "./inputs.mjs";

const healthy = {
  "good/ticker.ts": `import { DurableObject } from "cloudflare:workers";
export class Ticker extends DurableObject { start() { setInterval(() => {}, 1000); } }`,
};
const checkAll = ["check", "--select", "all", "--format", "json"];

// The cap is on processor time, so that a busy machine changes nothing.
const caps = [`--as=${2 * 1024 ** 3}`, "--cpu=10", "--core=0"];

/** With no CI variables, so that `review` has no forge to turn to. */
function capped(cwd, args, program = binary) {
  const options = { cwd, env: { PATH: process.env.PATH }, encoding: "utf8", maxBuffer: Infinity, timeout: 300_000 };
  const result = spawnSync("prlimit", [...caps, program, ...args], options);
  assert.ok([0, 1].includes(result.status), `${args.join(" ")}: ${result.signal ?? result.status} ${result.stderr}`);
  return result.stdout;
}

async function assertServed(cwd, files) {
  const client = new Client(binary, cwd);
  execFileSync("prlimit", [...caps, `--pid=${client.server.pid}`]);
  await client.initialize();
  for (const [path, text] of Object.entries(files)) client.open(`bad/${path}`, text.toString());
  const { items } = await client.request("textDocument/diagnostic", { textDocument: { uri: client.uri("good/ticker.ts") } });
  assert.deepEqual(items.map((it) => it.code), ["uncleared-interval"]);
  assert.equal(await client.stop(), 0);
}

function assertReported(stdout, passedOver, isRead) {
  const { findings } = JSON.parse(stdout);
  assert.ok(findings.some(({ rule, path }) => rule === "uncleared-interval" && path === "good/ticker.ts"));
  const refusals = findings.filter(({ rule }) => rule === "not-analyzed" || rule === "invalid-config");
  if (isRead) assert.deepEqual(refusals, []);
  if (passedOver) assert.match(refusals.map(({ rule, message }) => `${rule}: ${message}`).join("\n"), passedOver);
}

describe("each front end survives", () => {
  for (const [name, { files = {}, prepare, passedOver, isRead, stallsGit }] of Object.entries(inputs))
    test(name, async (t) => {
      const checkout = Checkout.of(t, {});
      const cwd = checkout.folder;
      checkout.write(healthy);
      mkdirSync(join(cwd, "bad"));
      writeFiles(join(cwd, "bad"), files);
      if (!stallsGit) prepare?.(join(cwd, "bad"));
      checkout.git("add", "--all", "--force");
      assertReported(capped(cwd, [...checkAll, "--staged"]));
      checkout.git("commit", "--quiet", "--message", "Change");
      assert.match(capped(cwd, ["review", "--dry-run", "--base", "HEAD^"]), /uncleared-interval/);
      if (stallsGit) prepare(join(cwd, "bad"));

      assertReported(capped(cwd, checkAll), passedOver, isRead);
      assert.match(capped(cwd, ["check"]), /uncleared-interval/);
      assert.match(capped(cwd, ["graph"]), /Ticker/);
      assert.match(capped(cwd, ["audit"]), /Ticker/);
      const plugin = [`--load=${join(buildFolder, "lib/libdurable-clang-tidy.so")}`, "--checks=-*,durable-*"];
      assert.match(capped(cwd, [...plugin, "good/ticker.ts", "--", "-x", "c"], llvmProgram("clang-tidy")), /uncleared-interval/);
      await assertServed(cwd, files);
    });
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
