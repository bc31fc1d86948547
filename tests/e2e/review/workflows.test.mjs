// The action, and the workflows that the manual offers.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "yaml";
import { binary, repository, temporaryProject } from "../support.mjs";
import { run, token } from "./support/forge.mjs";
import { GitHub } from "./support/github.mjs";
import { GitLab } from "./support/gitlab.mjs";
import { History } from "./support/history.mjs";
import { config, historyOf, leak, room } from "./support/project.mjs";

const read = (path) => readFileSync(join(repository, path), "utf8");
const action = parse(read("action.yml"));

/** Stands in for this repository. Its `tools/run` "builds" by linking the binary, and refuses to see a token. */
function sourcesFor(t) {
  const sources = new History(t, {
    "tools/review/action.sh": read("tools/review/action.sh"),
    "tools/run": `#!/bin/sh -e\n[ -z "$GITHUB_TOKEN$GITLAB_TOKEN" ]\ncd "$(dirname "$0")/.."\nmkdir -p build/bin\nln -sf '${binary}' build/bin/durable-tidy\n`,
  });
  for (const path of ["tools/run", "tools/review/action.sh"]) chmodSync(join(sources.folder, path), 0o755);
  sources.commit();
  return sources.folder;
}

test("the GitHub workflows pass actionlint, with the action's real inputs and steps", (t) => {
  const names = readdirSync(join(repository, "docs/workflows")).filter((it) => it.startsWith("github"));
  const workflows = names.map((it) => [`.github/workflows/${it}`, read(`docs/workflows/${it}`).replace(/OWNER\/durable-tidy@\w+/, "./")]);
  // actionlint checks the steps of workflows only, so the action's steps are put in one.
  const inputs = Object.fromEntries(Object.keys(action.inputs).map((it) => [it, { type: "string" }]));
  const steps = { on: { workflow_call: { inputs } }, jobs: { action: { "runs-on": "ubuntu-latest", steps: action.runs.steps } } };
  const lint = (more) => {
    const files = { "action.yml": read("action.yml"), ...Object.fromEntries(workflows), ...more };
    return spawnSync("actionlint", [], { cwd: new History(t, files).folder, encoding: "utf8" });
  };
  const { status, stdout, error } = lint({ ".github/workflows/steps.yml": JSON.stringify(steps, null, 2) });
  assert.equal(status, 0, error ?? stdout);
  const mistyped = workflows[0][1].replace("uses: ./", "uses: ./\n        with: { tokn: x }");
  assert.match(lint({ [workflows[0][0]]: mistyped }).stdout, /input "tokn" is not defined/);
});

test("the action's steps build, and then review", async (t) => {
  const forge = await GitHub.open(t, historyOf(t, {}, { "my app/wrangler.jsonc": config(), "my app/src/room.ts": room(leak()) }));
  const job = temporaryProject(t);
  const runner = { GITHUB_ACTION_PATH: sourcesFor(t), RUNNER_TEMP: job, GITHUB_OUTPUT: `${job}/output`, GITHUB_PATH: `${job}/path` };
  const inputs = { token, "working-directory": "my app", args: "--select uncleared-*\n--fail-on warning" };
  const expand = (text) => text.replace(/\$\{\{ inputs\.([\w-]+) \}\}/, (_, name) => inputs[name]);
  const statuses = [];
  for (const step of action.runs.steps.filter((it) => it.run)) {
    const own = Object.entries(step.env ?? {}).map(([name, value]) => [name, expand(value)]);
    const env = { GITHUB_TOKEN: "", ...runner, ...Object.fromEntries(own) };
    const cwd = join(forge.history.folder, expand(step["working-directory"] ?? "."));
    statuses.push((await forge.review([], { cwd, env, program: ["bash", "-ec", step.run] })).status);
  }
  assert.deepEqual(statuses, [0, 0, 1]);
  assert.deepEqual(forge.threads.map((it) => it.path), ["my app/src/room.ts"]);
  assert.match(readFileSync(runner.GITHUB_OUTPUT, "utf8"), /^key=durable-tidy-.*[0-9a-f]{16}$/m);
  const env = { PATH: readFileSync(runner.GITHUB_PATH, "utf8").trim() };
  assert.match((await run("durable-tidy", ["--version"], { env })).stdout, /^durable-tidy /);
});

test("the GitLab job builds, writes its report and reviews", async (t) => {
  const forge = await GitLab.open(t, historyOf(t, {}, { "src/room.ts": room(leak()) }));
  const job = parse(read("docs/workflows/gitlab.yml"))["durable-tidy"];
  const env = { ...job.variables, DURABLE_TIDY_URL: `file://${sourcesFor(t)}`, DURABLE_TIDY_REF: "topic" };
  const { status, stderr } = await forge.review([], { env, program: ["bash", "-ec", job.script.join("\n")] });
  assert.equal(status, 1, stderr);
  assert.equal(forge.threads.length, 1);
  const report = JSON.parse(forge.history.read(job.artifacts.reports.codequality));
  assert.deepEqual(report.map((it) => it.check_name), ["uncleared-interval"]);
});
