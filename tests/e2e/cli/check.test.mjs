import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, durableTidy, repository, temporaryProject } from "../support.mjs";

const demo = join(repository, "testdata/demo");
const coreRules = [
  "awaited-job",
  "missing-watchdog",
  "old-compatibility-date",
  "single-wait-until",
  "uncleared-interval",
  "unconditional-wake-append",
];
const ticker = {
  "src/ticker.ts": `import { DurableObject } from "cloudflare:workers";
import { keepTicking } from "./clock";
export class Ticker extends DurableObject {
  start() {
    keepTicking();
  }
}
`,
  "src/clock.ts": `export function keepTicking() {
  /* 😀 */ setInterval(() => {}, 1000);
}
`,
};

function report(cwd, ...args) {
  const { stdout, stderr } = durableTidy(["--format", "json", ...args], { cwd });
  assert.equal(stderr, "");
  return JSON.parse(stdout);
}
const intervals = (cwd, ...args) => report(cwd, "--select", "uncleared-interval", ...args).findings;
const rulesIn = ({ findings }) => [...new Set(findings.map(({ rule }) => rule))].sort();

test("the demo shows the six faults, with or without `check`", () => {
  const { status, stdout, stderr } = durableTidy([], { cwd: demo });
  assert.deepEqual([status, stderr], [1, ""]);
  for (const rule of coreRules) assert.match(stdout, new RegExp(`^(warning|error)\\[${rule}\\]`, "m"));
  assert.match(stdout, /Analysed 3 Durable Object classes in 1 Worker \(5 files\)\.\n$/);
  assert.equal(durableTidy(["check", "."], { cwd: demo }).stdout, stdout);
});

test("text shows the source, the labelled evidence and the remedy", (t) => {
  const { stdout } = durableTidy(["--select", "uncleared-interval"], { cwd: temporaryProject(t, ticker) });
  assert.match(stdout, /--> src\/clock\.ts:2:12\n/);
  assert.match(stdout, /2 \| {3}\/\* 😀 \*\/ setInterval.*\n {2}\| {12}\^+ \w/);
  assert.match(stdout, /5 \| {5}keepTicking\(\);\n {2}\| {5}-+ \w/);
  assert.match(stdout, /= help: \w/);
});

test("concise is one line a finding, with its remedy, and a summary", () => {
  const lines = durableTidy(["--format", "concise"], { cwd: demo }).stdout.trimEnd().split("\n");
  assert.match(lines.pop(), /^Found /);
  assert.equal(lines.length, report(demo).findings.length);
  for (const line of lines) assert.match(line, /^[\w/.]+:\d+:\d+: \w+\[[\w-]+\].*; help: \w/);
});

test("json has the keys of the contract, with columns in UTF-16 units and exclusive ends", (t) => {
  const { version, findings, summary } = report(temporaryProject(t, ticker), "--select", "uncleared-interval");
  const [{ rule, severity, path, line, column, endLine, endColumn, ...rest }] = findings;
  assert.deepEqual(
    [version, rule, severity, path, line, column, endLine, endColumn],
    [1, "uncleared-interval", "error", "src/clock.ts", 2, 12, 2, 12 + "setInterval(() => {}, 1000)".length],
  );
  assert.deepEqual([rest.class, rest.environments, Array.isArray(rest.fixes)], ["Ticker", [], true]);
  for (const text of [rest.message, rest.help, rest.fingerprint]) assert.match(text, /\w/);
  assert.ok(rest.evidence.some((step) => step.path === "src/ticker.ts" && step.line === 5 && step.message));
  assert.deepEqual([summary.workers, summary.classes, summary.files], [0, 1, 2]);
});

test("--fail-on sets the exit status", (t) => {
  const cwd = temporaryProject(t, { ...ticker, "durable-tidy.toml": "rules.uncleared-interval.severity = 'warning'" });
  const statuses = ["error", "warning", "note", "never"].map(
    (level) => durableTidy(["--select", "uncleared-interval", "--fail-on", level], { cwd }).status,
  );
  assert.deepEqual(statuses, [0, 1, 1, 0]);
});

test("finding no Durable Object is a success, and says so", (t) => {
  const { status, stdout } = durableTidy([], { cwd: temporaryProject(t, { "a.js": "export default {};" }) });
  assert.equal(status, 0);
  assert.match(stdout, /No Durable Object/);
});

test("rules are selected by name, glob and list", () => {
  assert.deepEqual(rulesIn(report(demo, "--select", "awaited-job,single-*")), ["awaited-job", "single-wait-until"]);
  assert.deepEqual(rulesIn(report(demo, "--select", "awaited-job", "--extend-select", "missing-watchdog")), [
    "awaited-job",
    "missing-watchdog",
  ]);
  const rest = rulesIn(report(demo, "--select", "all", "--ignore", "awaited-job"));
  assert.deepEqual(
    coreRules.filter((rule) => !rest.includes(rule)),
    ["awaited-job"],
  );
});

test("a path is analysed with its project, and selects findings by place or evidence", (t) => {
  const cwd = temporaryProject(t, { ...ticker, "src/other.ts": "export {};" });
  const counts = ["src/clock.ts", "src/ticker.ts", "src/other.ts"].map((path) => intervals(cwd, path).length);
  assert.deepEqual(counts, [1, 1, 0]);
});

test("a fingerprint survives moved lines, reformatting, another folder and another severity", (t) => {
  const [before] = intervals(temporaryProject(t, { ...ticker, "package.json": "{}" }));
  const changed = temporaryProject(t, {
    ...ticker,
    "src/clock.ts": "\r\n\r\nexport function keepTicking()\r\n{\r\n\tsetInterval(\r\n()=>{},\r\n1000,\r\n)\r\n}",
    "durable-tidy.toml": "rules.uncleared-interval.severity = 'note'",
  });
  const [after] = intervals(join(changed, "src"));
  assert.deepEqual([after.path, after.line, after.severity], ["clock.ts", 5, "note"]);
  assert.equal(after.fingerprint, before.fingerprint);
  const all = report(demo, "--select", "all").findings.map(({ fingerprint }) => fingerprint);
  assert.equal(new Set(all).size, all.length);
});

test("every environment and config is judged, unless --env or --config names one", (t) => {
  const hosts = "migrations = [{ tag = '1', new_sqlite_classes = ['A'] }]\n";
  const cwd = temporaryProject(t, {
    "wrangler.toml": `${hosts}compatibility_date = '2026-10-01'\nenv.new = {}\nenv.old.compatibility_date = '2025-01-01'`,
    "wrangler.other.toml": `${hosts}compatibility_date = '2025-01-01'`,
  });
  const places = (...args) =>
    report(cwd, "--select", "old-compatibility-date", ...args).findings.map(({ path, line }) => `${path}:${line}`);
  assert.deepEqual(places(), ["wrangler.other.toml:2", "wrangler.toml:4"]);
  assert.deepEqual(places("--env", "old"), ["wrangler.toml:4"]);
  assert.deepEqual(places("--env", "new"), []);
  assert.deepEqual(places("--config", "wrangler.other.toml"), ["wrangler.other.toml:2"]);
});

test("a config that does not parse is an error at its place, and the rest is checked", (t) => {
  const cwd = temporaryProject(t, { ...ticker, "broken/wrangler.jsonc": '{\n  "name": "a"\n  "main": "b"\n}' });
  const { findings } = report(cwd, "--select", "invalid-config,uncleared-interval");
  assert.deepEqual(
    findings.map(({ severity, rule, line }) => `${severity} ${rule} ${line}`),
    ["error invalid-config 3", "error uncleared-interval 2"],
  );
});

for (const [args, message] of [
  [["--select", "awaited-jobs"], "did you mean `awaited-job`?"],
  [["--formt", "json"], "did you mean `--format`?"],
  [["--format", "jsno"], "did you mean `json`?"],
  [["--fail-on", "warn"], "did you mean `warning`?"],
  [["explian"], "did you mean `explain`?"],
  [["explain", "watchdog"], "did you mean `missing-watchdog`?"],
  [["--dump-class", "Fead"], "did you mean `Feed`?"],
  [["--env", "staging"], "no Wrangler config has an environment named `staging`"],
  [["--config", "src"], "is a folder"],
  [["--threads", "many"], "--threads"],
  [["src/missing.ts"], "`src/missing.ts` does not exist"],
])
  test(`${args.join(" ")} fails with a message on standard error`, () => {
    const { status, stdout, stderr } = durableTidy(args, { cwd: demo });
    assert.deepEqual([status, stdout], [2, ""]);
    assert.ok(stderr.includes(message), stderr);
  });

test("every rule that is listed can be explained", () => {
  const names = durableTidy(["rules"]).stdout.match(/^[a-z]+(-[a-z0-9]+)+(?= )/gm);
  for (const rule of coreRules) assert.ok(names.includes(rule), rule);
  for (const name of names) assert.ok(durableTidy(["explain", name]).stdout.startsWith(`# ${name}`), name);
});

test("--version, --help and --dump-class print to standard output", () => {
  assert.match(durableTidy(["--version"]).stdout, /^durable-tidy \d+\.\d+\.\d+\n$/);
  assert.match(durableTidy(["check", "--help"]).stdout, /--fail-on/);
  assert.match(durableTidy(["--dump-class", "Ingest"], { cwd: demo }).stdout, /submit/);
});

test("colour appears only on a terminal, and never under NO_COLOR", () => {
  const onTerminal = (NO_COLOR) =>
    spawnSync("script", ["--quiet", "--command", '"$COMMAND" 2>/dev/null', "/dev/null"], {
      cwd: demo,
      encoding: "utf8",
      env: { ...process.env, COMMAND: binary, SHELL: "/bin/sh", TERM: "xterm", NO_COLOR },
    }).stdout;
  const outputs = [onTerminal(""), onTerminal("1"), durableTidy([], { cwd: demo }).stdout];
  for (const output of outputs) assert.match(output, /awaited-job/);
  assert.deepEqual(
    outputs.map((output) => output.includes("\x1b[")),
    [true, false, false],
  );
});

test("a long run shows progress on a terminal, and clears it", async (t) => {
  // This git answers only when the test lets it.
  const cwd = temporaryProject(t, { git: "#!/bin/sh\nread -r _ </dev/tty\nexit 1\n" });
  chmodSync(join(cwd, "git"), 0o755);
  const child = spawn("script", ["--quiet", "--command", '"$COMMAND" --staged', "/dev/null"], {
    cwd,
    env: { ...process.env, COMMAND: binary, SHELL: "/bin/sh", TERM: "xterm", PATH: `${cwd}:${process.env.PATH}` },
    signal: AbortSignal.timeout(60_000),
  });
  let shown = "";
  for await (const bytes of child.stdout) {
    if (!shown) child.stdin.write("\n");
    shown += bytes;
  }
  assert.match(shown, /^\rAnalysing: [\d.]+ s/);
  assert.ok(shown.includes("\r\x1b[Kdurable-tidy: "), shown);
});

test("escape codes in the source do not reach the terminal", (t) => {
  const cwd = temporaryProject(t, { ...ticker, "src/clock.ts": ticker["src/clock.ts"].replace("😀", "\x1b[2J") });
  const { stdout } = durableTidy([], { cwd });
  assert.match(stdout, /setInterval/);
  assert.ok(!stdout.includes("\x1b"));
});

// It is no case, because cases are also rewritten, and that takes valid code.
test("`super()` in a method of a plain object does not stop the check", (t) => {
  const source = `import { DurableObject } from "cloudflare:workers";
export class Topic extends DurableObject {
  hooks = { start() { super(); setInterval(() => console.log(1), 1000); } };
  open() { this.hooks.start(); }
}`;
  const { stdout } = durableTidy(["--format", "concise"], { cwd: temporaryProject(t, { "src/topic.js": source }) });
  assert.match(stdout, /^src\/topic\.js:3:.*\[uncleared-interval\]/);
});
