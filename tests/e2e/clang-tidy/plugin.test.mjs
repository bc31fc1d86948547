import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join, relative } from "node:path";
import { test } from "node:test";
import { buildFolder, durableTidy, exportsAll, llvmProgram, readFiles, temporaryDemo, temporaryProject } from "../support.mjs";

const plugin = join(buildFolder, "lib/libdurable-clang-tidy.so");
const demoFiles = ["src/feed.ts", "src/index.ts", "src/ingest.ts", "src/publisher.ts", "wrangler.jsonc"];
const allChecks = "--checks=-*,durable-*";

const room = `import { DurableObject } from "cloudflare:workers";

// It's 100% not C: \`#include "nothing.h"\` 📏
export class Room extends DurableObject {
  async ask(url) {
    const controller = new AbortController();
    const deadline = setTimeout(() => controller.abort(), 90_000);
    await fetch(url, { signal: controller.signal });
    clearTimeout(deadline);
  }
}
`;

/** Runs clang-tidy, and reads its findings, each with its notes. */
function clangTidy(cwd, ...args) {
  const run = spawnSync(llvmProgram("clang-tidy"), [`--load=${plugin}`, ...args, "--", "-x", "c"], { cwd, encoding: "utf8" });
  const findings = [];
  for (const [, path, line, column, level, text] of run.stdout.matchAll(/^(\S.*?):(\d+):(\d+): (\w+): (.*)$/gm)) {
    const place = `${relative(cwd, path)}:${line}:${column}`;
    const [, message, rule] = /^(.*) \[durable-([\w-]+).*\]$/.exec(text) ?? [];
    if (level === "note") findings.at(-1).notes.push(`${place} ${text}`);
    else findings.push({ place, level, rule, message, notes: [] });
  }
  return { ...run, findings, rules: findings.map((finding) => finding.rule) };
}

function findingsOfCheck(cwd, ...args) {
  const placeOf = ({ path, line, column }) => `${path}:${line}:${column}`;
  return JSON.parse(durableTidy(["check", "--select", "all", "--format", "json", ...args], { cwd }).stdout).findings.map((it) => ({
    place: placeOf(it),
    level: it.severity === "note" ? "remark" : "warning",
    rule: it.rule,
    message: it.message,
    notes: [
      ...it.evidence.map((step) => `${placeOf(step)} ${step.message}`),
      ...(it.cost ? [`${placeOf(it)} cost: ${it.cost.summary}`] : []),
      `${placeOf(it)} help: ${it.help}`,
      ...(it.fixes.some((fix) => fix.safe) ? [] : it.fixes.slice(0, 1)).map((fix) => `${placeOf(it)} unsafe fix: ${fix.title}`),
    ],
  }));
}

test("clang-tidy and `durable-tidy check` give the same findings on the demo project", (t) => {
  const cwd = temporaryDemo(t);
  const expected = findingsOfCheck(cwd);
  assert.ok(expected.length >= 6);
  const run = clangTidy(cwd, allChecks, ...demoFiles);
  assert.deepEqual(run.findings, expected);
  assert.equal(run.status, 0);
});

test("a file also shows the findings elsewhere that have evidence in it", (t) => {
  const cwd = temporaryDemo(t);
  const run = clangTidy(cwd, allChecks, "src/publisher.ts");
  assert.ok(run.rules.includes("old-compatibility-date"));
  assert.deepEqual(run.findings, findingsOfCheck(cwd, "src/publisher.ts"));
});

test("every rule is a check", (t) => {
  const rules = durableTidy(["rules"]).stdout.match(/^[a-z]+(-[a-z]+)+/gm).map((rule) => `durable-${rule}`);
  assert.deepEqual(clangTidy(temporaryProject(t), allChecks, "--list-checks").stdout.match(/durable-\S+/g), rules.sort());
});

test("globs choose the checks, and --warnings-as-errors fails the run", (t) => {
  const cwd = temporaryDemo(t);
  const run = clangTidy(cwd, "--checks=-*,durable-un*,-durable-unc*-append,-durable-unsafe-*", "--warnings-as-errors=*", ...demoFiles);
  assert.deepEqual(run.rules, ["uncleared-interval"]);
  assert.equal(run.status, 1);
});

test(".clang-tidy sets checks and thresholds, and durable-tidy.toml has the last word", (t) => {
  const settings = `Checks: '-*,durable-stray-timeout'
CheckOptions:
  - { key: durable-stray-timeout.timeout-seconds, value: 120 }
`;
  const rulesWith = (files) => clangTidy(temporaryProject(t, { "room.js": room, ...files }), "room.js").rules;
  assert.deepEqual(rulesWith({ ".clang-tidy": settings.replace("120", "90") }), ["stray-timeout"]);
  assert.deepEqual(rulesWith({ ".clang-tidy": settings }), []);
  const toml = "[rules.stray-timeout]\ntimeout-seconds = 30\n";
  assert.deepEqual(rulesWith({ ".clang-tidy": settings, "durable-tidy.toml": toml }), ["stray-timeout"]);

  const cwd = temporaryProject(t, { "room.js": room, ".clang-tidy": settings.replace("120", "soon") });
  assert.match(clangTidy(cwd, "room.js").stdout, /invalid configuration value 'soon'/);
  assert.match(clangTidy(temporaryProject(t), allChecks, "--dump-config").stdout, /durable-stray-timeout\.timeout-seconds\W+(value:\W+)?60/);
});

test("NOLINT works in scripts and in configs", (t) => {
  const toml = 'main = "room.js"\ncompatibility_date = "2025-01-01"\n[[migrations]]\ntag = "v1"\nnew_sqlite_classes = ["Room"]\n';
  const rulesWith = (script, config) =>
    clangTidy(temporaryProject(t, { "room.js": script, "wrangler.toml": config }), allChecks, "room.js", "wrangler.toml").rules;
  assert.deepEqual(rulesWith(room, toml), ["stray-timeout", "old-compatibility-date"]);
  assert.deepEqual(rulesWith(room.replace("90_000);", "$& // NOLINT(durable-stray-timeout)"), toml), ["old-compatibility-date"]);
  assert.deepEqual(rulesWith(room, toml.replace("compat", "# NOLINTNEXTLINE(durable-old-*)\n$&")), ["stray-timeout"]);
  assert.deepEqual(rulesWith(`// NOLINTBEGIN\n${room}// NOLINTEND\n`, toml), ["old-compatibility-date"]);
});

test("a reason is asked for by the check's name or by `require-reason`, and not by a glob", (t) => {
  const script = room.replace("90_000);", "$& // NOLINT(durable-stray-timeout)");
  const rulesWith = (checks, files) => clangTidy(temporaryProject(t, { "room.js": script, ...files }), checks, "room.js").rules;
  assert.deepEqual(rulesWith(allChecks), []);
  assert.deepEqual(rulesWith(`${allChecks},durable-unexplained-suppression`), ["unexplained-suppression"]);
  assert.deepEqual(rulesWith(allChecks, { "durable-tidy.toml": "require-reason = true" }), ["unexplained-suppression"]);
});

test("--fix applies the safe fixes, as `durable-tidy --fix` does", (t) => {
  const files = { ...exportsAll, "src/room.js": "\uFEFF" + room.replaceAll("\n", "\r\n") };
  const [ours, theirs] = [temporaryDemo(t, files), temporaryDemo(t, files)];
  durableTidy(["--fix"], { cwd: ours });
  clangTidy(theirs, allChecks, "--fix", "src/room.js", ...demoFiles);
  assert.match(readFiles(theirs)["src/room.js"], /finally \{\r\n/);
  assert.deepEqual(readFiles(theirs), readFiles(ours));
});

test("--fix-notes applies the unsafe ones, each once, however its file is reached", (t) => {
  const [ours, theirs] = [temporaryDemo(t), temporaryDemo(t)];
  durableTidy(["--unsafe-fixes", "--ignore", "awaited-job"], { cwd: ours });
  clangTidy(join(theirs, "src"), `${allChecks},-durable-awaited-job`, "--fix-notes", "publisher.ts", "../wrangler.jsonc");
  assert.match(readFiles(theirs)["wrangler.jsonc"], /prevent_eviction/);
  assert.deepEqual(readFiles(theirs), readFiles(ours));
});

test("C is still compiled and checked", (t) => {
  const cwd = temporaryProject(t, { "room.js": room, "main.c": "int same(int a) { return a == a; }\n" });
  const run = clangTidy(cwd, `${allChecks},misc-redundant-expression`, "main.c", "room.js");
  assert.match(run.stdout, /main\.c:1:28: .*\[misc-redundant-expression\]/);
  assert.ok(run.rules.includes("stray-timeout"));
});

test("wrong settings are an error that names the place", (t) => {
  const run = clangTidy(temporaryProject(t, { "room.js": room, "durable-tidy.toml": "selekt = []\n" }), allChecks, "room.js");
  assert.match(run.stdout, /error: .*durable-tidy\.toml:1:1: unknown setting `selekt`/);
  assert.equal(run.status, 1);
});
