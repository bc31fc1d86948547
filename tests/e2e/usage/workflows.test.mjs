// The hourly jobs that the manual offers. The review suite gives GitHub's to actionlint.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { parse } from "yaml";
import { run } from "../review/support/forge.mjs";
import { binary, repository, temporaryProject, writeFiles } from "../support.mjs";
import { incident, incidentFiles, working } from "./support/accounts.mjs";
import { Cloudflare, namespace, token } from "./support/cloudflare.mjs";

const sample = (name) => parse(readFileSync(join(repository, "docs/workflows", name), "utf8"));
const gitHub = sample("github-usage.yml");
const gitHubStep = gitHub.jobs.usage.steps.at(-1);
const gitLab = sample("gitlab-usage.yml")["durable-tidy-usage"];

for (const [forge, script, report, tokens] of [
  ["GitHub", gitHubStep.run, "summary.md", {}],
  ["GitLab", gitLab.script.join("\n"), gitLab.artifacts.paths[0], { CLOUDFLARE_API_TOKEN: "for-deploys-0123456789", CLOUDFLARE_USAGE_TOKEN: token }],
])
  test(`the ${forge} job passes, then raises the alarm, and fails when it cannot tell`, async (t) => {
    const cwd = temporaryProject(t, incidentFiles);
    // As from the job's cache.
    writeFiles(cwd, { ".durable-tidy/durable-tidy": `#!/bin/sh\nexec '${binary}' "$@"\n` });
    await run("chmod", ["+x", ".durable-tidy/durable-tidy"], { cwd });
    const account = await Cloudflare.open(t, { namespaces: [...incident(), namespace("topics", "Topic", () => working(2))] });
    const env = { ...gitLab.variables, ...account.env, ...tokens, PATH: `${dirname(binary)}:${process.env.PATH}`, GITHUB_STEP_SUMMARY: "summary.md" };
    const job = () => run("bash", ["-eo", "pipefail", "-c", script], { cwd, env });
    assert.equal((await job()).status, 0);
    account.passHours(1);
    const { status, stdout } = await job();
    assert.equal(status, 1);
    for (const text of [stdout, readFileSync(join(cwd, report), "utf8")]) assert.match(text, /Runaway in `Topic`/);
    account.permissions = [];
    assert.equal((await job()).status, 2);
  });

test("the jobs run on a schedule, and only the step that needs the token has it", () => {
  assert.match(gitHub.on.schedule[0].cron, /^[1-5]\d \* \* \* \*$/);
  // Without `shell: bash` there is no pipefail, and `tee` would hide the status.
  assert.deepEqual([gitHubStep.shell, Object.keys(gitHubStep.env)], ["bash", ["CLOUDFLARE_API_TOKEN", "CLOUDFLARE_ACCOUNT_ID"]]);
  assert.equal(JSON.stringify(gitHub).match(/secrets\./g).length, 1);
  assert.deepEqual(gitLab.rules, [{ if: '$CI_PIPELINE_SOURCE == "schedule"' }]);
});
