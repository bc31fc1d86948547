// The action, and the workflows that the manual offers.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { parse } from "yaml";
import { platforms } from "../../../tools/npm/packing.mjs";
import { binary, repository, temporaryProject } from "../support.mjs";
import { run, token } from "./support/forge.mjs";
import { GitHub } from "./support/github.mjs";
import { GitLab } from "./support/gitlab.mjs";
import { History } from "./support/history.mjs";
import { config, historyOf, leak, room } from "./support/project.mjs";

const read = (path) => readFileSync(join(repository, path), "utf8");
const action = parse(read("action.yml"));
const release = ".github/workflows/release.yml";
const gitHubSamples = readdirSync(join(repository, "docs/workflows")).filter((it) => it.startsWith("github")).map((it) => `docs/workflows/${it}`);
const gitLabJob = parse(read("docs/workflows/gitlab.yml"))["durable-tidy"];

/** Stands in for this repository. Its `tools/run` "builds" by linking the binary, and refuses to see a token. */
function sourcesFor(t) {
  const scripts = ["tools/review/action.sh", "tools/npm/fetch-binary", "tools/npm/identify-sources"];
  const sources = new History(t, {
    ...Object.fromEntries(scripts.map((it) => [it, read(it)])),
    "tools/run": `#!/bin/sh -e\n[ -z "$GITHUB_TOKEN$GITLAB_TOKEN" ]\ncd "$(dirname "$0")/.."\nmkdir -p build/bin\nln -sf '${binary}' build/bin/durable-tidy\n`,
  });
  for (const path of ["tools/run", ...scripts]) chmodSync(join(sources.folder, path), 0o755);
  sources.commit();
  return sources.folder;
}

test("the GitHub workflows pass actionlint, with the action's real inputs and steps", (t) => {
  const workflows = [...gitHubSamples, release].map((it) => [`.github/workflows/${basename(it)}`, read(it).replace(/OWNER\/durable-tidy@\w+/, "./")]);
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

test("the action's steps build where there is no release, and then review", async (t) => {
  const forge = await GitHub.open(t, historyOf(t, {}, { "my app/wrangler.jsonc": config(), "my app/src/room.ts": room(leak()) }));
  const job = temporaryProject(t);
  const runner = { GITHUB_ACTION_PATH: sourcesFor(t), RUNNER_TEMP: job, GITHUB_OUTPUT: `${job}/output`, GITHUB_PATH: `${job}/path` };
  const inputs = { token, "working-directory": "my app", args: "--select uncleared-*\n--fail-on warning" };
  const expand = (text) => text.replace(/\$\{\{ \w+\.([\w-]+) \}\}/, (_, name) => inputs[name] ?? "");
  const statuses = [];
  for (const step of action.runs.steps.filter((it) => it.run)) {
    const own = Object.entries(step.env ?? {}).map(([name, value]) => [name, expand(value)]);
    const env = { GITHUB_TOKEN: "", ...runner, ...Object.fromEntries(own) };
    const cwd = join(forge.history.folder, expand(step["working-directory"] ?? "."));
    statuses.push((await forge.review([], { cwd, env, program: ["bash", "-ec", step.run] })).status);
  }
  assert.deepEqual(statuses, [0, 0, 1]);
  assert.deepEqual(forge.threads.map((it) => it.path), ["my app/src/room.ts"]);
  assert.match(readFileSync(runner.GITHUB_OUTPUT, "utf8"), /^key=durable-tidy-.*-\d+-\d+$/m);
  const env = { PATH: readFileSync(runner.GITHUB_PATH, "utf8").trim() };
  assert.match((await run("durable-tidy", ["--version"], { env })).stdout, /^durable-tidy /);
});

/** Runs the job on a branch that adds a fault, with `changes` to the variables of a merge request pipeline. */
async function runGitLabJob(t, changes = {}) {
  const forge = await GitLab.open(t, historyOf(t, {}, { "src/room.ts": room(leak()) }));
  forge.history.git("remote", "add", "origin", forge.history.folder);
  const env = {
    ...gitLabJob.variables,
    DURABLE_TIDY_URL: `file://${sourcesFor(t)}`,
    DURABLE_TIDY_REF: "topic",
    CI_PROJECT_PATH: "team/app",
    CI_DEFAULT_BRANCH: "main",
    CI_COMMIT_SHA: forge.head,
    ...changes,
  };
  const result = await forge.review([], { env, program: ["bash", "-eo", "pipefail", "-c", gitLabJob.script.join("\n")] });
  const report = JSON.parse(forge.history.read(gitLabJob.artifacts.reports.codequality));
  assert.deepEqual(report.map((it) => it.check_name), ["uncleared-interval"]);
  return { ...result, comments: forge.comments.length };
}

const branchPipeline = {
  CI_COMMIT_BRANCH: "topic",
  CI_MERGE_REQUEST_PROJECT_ID: undefined,
  CI_MERGE_REQUEST_IID: undefined,
  CI_MERGE_REQUEST_DIFF_BASE_SHA: undefined,
  CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: undefined,
};

for (const [name, changes, status, comments, message] of [
  ["reviews in a merge request pipeline", {}, 1, 2],
  ["reviews in a branch pipeline", { ...branchPipeline, CI_OPEN_MERGE_REQUESTS: "team/app!7,team/app!9" }, 1, 2],
  ["judges a branch that has no merge request yet", branchPipeline, 1, 0],
  ["only reports on the default branch", { ...branchPipeline, CI_COMMIT_BRANCH: "main" }, 0, 0],
  ["only reports on a protected branch", { ...branchPipeline, CI_COMMIT_REF_PROTECTED: "true" }, 0, 0],
  ["fails without a token", { GITLAB_TOKEN: undefined }, 2, 0, /GITLAB_TOKEN is not set, or is a protected variable/],
  ["fails with a token that has expired", { GITLAB_TOKEN: "expired" }, 2, 0, /did not accept GITLAB_TOKEN/],
  ["judges a fork's merge request without a token", { GITLAB_TOKEN: undefined, CI_PROJECT_ID: "43" }, 1, 0],
  ["judges a fork's branch without a token", { ...branchPipeline, GITLAB_TOKEN: undefined, CI_OPEN_MERGE_REQUESTS: "other/app!7" }, 1, 0],
])
  test(`the GitLab job ${name}`, async (t) => {
    const result = await runGitLabJob(t, changes);
    assert.deepEqual([result.status, result.comments], [status, comments], result.stderr);
    if (message) assert.match(result.stderr, message);
  });

test("no sample can stand in for a project's own checks, or push", () => {
  assert.deepEqual(Object.keys(parse(read("docs/workflows/gitlab.yml"))), ["durable-tidy"]);
  assert.deepEqual([gitLabJob.stage, gitLabJob.needs], [".post", []]);
  for (const path of gitHubSamples)
    for (const [id, job] of Object.entries(parse(read(path)).jobs)) {
      assert.match(job.name ?? id, /durable-tidy/);
      assert.equal(job.permissions.contents, "read");
    }
});

test("every action is of a version that is made for Node 24", () => {
  const firstVersions = {
    "actions/cache": 5,
    "actions/checkout": 5,
    "actions/download-artifact": 7,
    "actions/setup-node": 5,
    "actions/upload-artifact": 6,
    "github/codeql-action": 4,
  };
  for (const path of ["action.yml", release, ...gitHubSamples])
    for (const [use, name, version] of read(path).matchAll(/uses: (?!OWNER)([\w-]+\/[\w-]+)\S*@v?(\S+)/g))
      assert.ok(Number(version) >= firstVersions[name], `${path}: ${use}`);
});

test("a release has a runner for each platform's package", () => {
  assert.deepEqual(parse(read(release)).jobs.build.strategy.matrix.include.map((it) => it.platform).sort(), platforms);
});

test("a release is published with no stored token, by the one job that has an identity", () => {
  assert.doesNotMatch(read(release), /secrets\./);
  for (const job of Object.values(parse(read(release)).jobs))
    assert.equal(job.permissions?.["id-token"] === "write", job.steps.some((it) => /npm publish/.test(it.run)));
});
