import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import * as projects from "../../../tools/dev/bench/projects.mjs";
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
      assert.match(capped(cwd, ["audit", "--detail"]), /Ticker/);
      const plugin = [`--load=${join(buildFolder, "lib/libdurable-clang-tidy.so")}`, "--checks=-*,durable-*"];
      assert.match(capped(cwd, [...plugin, "good/ticker.ts", "--", "-x", "c"], llvmProgram("clang-tidy")), /uncleared-interval/);
      await assertServed(cwd, files);
    });
});

const under = (folder, files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const findingsIn = (cwd, ...args) => JSON.parse(capped(cwd, [...checkAll, ...args])).findings;
const ofRule = (findings, name) => findings.filter(({ rule }) => rule === name);

describe("a large project is checked in full", () => {
  function check(t, files) {
    const findings = findingsIn(temporaryProject(t, files));
    assert.deepEqual([...ofRule(findings, "not-analyzed"), ...ofRule(findings, "invalid-config")], []);
    return findings;
  }

  test("2,000 environments", (t) => {
    const findings = check(t, projects.withEnvironments(2000));
    assert.equal(ofRule(findings, "missing-env-binding").length, 1000);
    for (const rule of ["old-compatibility-date", "logs-disabled"])
      assert.deepEqual(ofRule(findings, rule).map(({ environments }) => environments.length), [2001]);
  });

  test("a barrel of 3,000 files", (t) => {
    const leaks = ofRule(check(t, projects.withBarrel(3000)), "uncleared-interval");
    assert.deepEqual(leaks.map(({ path }) => path), ["parts/part2999.ts"]);
  });

  test("a barrel that leads to another", (t) => {
    const files = projects.withBarrel(100);
    const moved = { "parts/part99.ts": 'export * from "./inner";', "parts/inner.ts": files["parts/part99.ts"] };
    assert.deepEqual(ofRule(check(t, { ...files, ...moved }), "uncleared-interval").map(({ path }) => path), ["parts/inner.ts"]);
  });

  test("500 methods that arm", (t) => {
    assert.equal(ofRule(check(t, projects.withArmingMethods(500)), "endless-alarm").length, 1);
  });

  test("2,000 findings, half of them suppressed", (t) => {
    const findings = check(t, projects.withFindings(2000));
    assert.equal(ofRule(findings, "uncleared-interval").length, 1000);
    assert.deepEqual(ofRule(findings, "unused-suppression"), []);
  });

  test("20,000 suppressions above one line", (t) => {
    const comments = "// durable-tidy-disable-next-line uncleared-interval\n".repeat(20_000);
    assert.deepEqual(check(t, { "ticker.ts": healthy["good/ticker.ts"].replace("\n", `\n${comments}`) }), []);
  });
});

describe("a class that takes too long to search is passed over", () => {
  const bundle = projects.withBundledFramework(1000);
  const project = (t) => temporaryProject(t, { "package.json": "{}", ...healthy, ...under("bad", bundle) });
  const passedOver = /`Room` was not analysed: it passed the limit of [\d,]+ search steps/;

  test("by check, with any number of threads", (t) => {
    const cwd = project(t);
    const [one, many] = ["1", "4"].map((threads) => capped(cwd, [...checkAll, "--threads", threads]));
    assertReported(one, passedOver);
    assert.equal(many, one);
  });

  test("when only a sibling folder is named", (t) => {
    assert.deepEqual(findingsIn(project(t), "good").map(({ rule }) => rule), ["uncleared-interval"]);
  });

  test("when only a Worker's rule searches it", (t) => {
    // With a job to protect, the rule's fix asks what becomes of the timers.
    const job = "start(ids) { this.ctx.waitUntil(this.work(ids)); } async work(ids) { for (const id of ids) await fetch(id); }";
    const cwd = temporaryProject(t, {
      "wrangler.toml": bundle["wrangler.toml"].replace("2026-10-01", "2025-01-01"),
      "index.ts": projects.withBundledFramework(3000)["index.ts"].replace("  async handle0(", `${job}\n  async handle0(`),
    });
    const { findings } = JSON.parse(capped(cwd, ["check", "--select", "old-compatibility-date,not-analyzed", "--format", "json"]));
    assert.equal(ofRule(findings, "old-compatibility-date").length, 1);
    assert.match(ofRule(findings, "not-analyzed")[0].message, passedOver);
  });

  test("by audit", (t) => assert.match(capped(project(t), ["audit"]).replaceAll(/\s+/g, " "), passedOver));

  test("by --dump-class", (t) => {
    assert.match(capped(project(t), ["check", "--dump-class", "Room"]), /not analysed: past the limit of [\d,]+ search steps/);
  });

  test("by graph", (t) => {
    const cwd = temporaryProject(t, { ...healthy, ...under("bad", projects.withArmingMethods(5000)) });
    assert.match(capped(cwd, ["graph"]), /Ticker/);
    assert.match(durableTidy(["graph"], { cwd }).stderr, passedOver);
  });

  test("by the editor, until it is mended", async (t) => {
    const client = new Client(binary, project(t));
    execFileSync("prlimit", [...caps, `--pid=${client.server.pid}`]);
    await client.initialize();
    const codesAfterOpening = async (path, text) => {
      client.open(path, text);
      const { items } = await client.request("textDocument/diagnostic", { textDocument: { uri: client.uri("bad/index.ts") } });
      return items.map(({ code }) => code);
    };
    assert.deepEqual(await codesAfterOpening("bad/wrangler.toml", bundle["wrangler.toml"]), ["not-analyzed"]);
    assert.deepEqual(await codesAfterOpening("good/ticker.ts", ""), ["not-analyzed"]);
    assert.deepEqual(await codesAfterOpening("bad/index.ts", projects.withFindings(1)["index.ts"]), ["uncleared-interval"]);
    assert.equal(await client.stop(), 0);
  });
});

test("a config with too many bindings, classes and flags is refused", (t) => {
  const config = (classes, environments) =>
    JSON.stringify({
      migrations: [{ tag: "v1", new_sqlite_classes: Array.from({ length: classes }, (_, i) => `C${i}`) }],
      env: Object.fromEntries(Array.from({ length: environments }, (_, i) => [`e${i}`, {}])),
    });
  const refuse = (text, why) => assertReported(capped(temporaryProject(t, { ...healthy, "bad/wrangler.json": text }), checkAll), why);
  refuse(config(100_000, 0), /an environment has more than the limit of \d+ bindings/);
  refuse(config(2000, 2000), /environments together have more than the limit of \d+ bindings/);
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
