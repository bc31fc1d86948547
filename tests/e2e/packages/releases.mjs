// When the released binary is taken, and from where.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";

import { repository, temporaryProject, writeFiles } from "../support.mjs";
import { assertDoesTheMainJob, demoProject } from "./demo.mjs";
import { packed, version } from "./packed.mjs";
import { serve } from "./server.mjs";

const releasePath = `v${version}/${basename(packed.platform)}`;

function fetchBinary(t, env, ...origin) {
  const folder = join(temporaryProject(t), "fetched");
  const result = spawnSync(join(repository, "tools/npm/fetch-binary"), [folder, ...origin], { env: { ...process.env, ...env }, encoding: "utf8" });
  assert.equal(existsSync(folder), result.status === 0, result.stderr);
  return result.stderr;
}

test("the action takes the release of its own repository, and asks for no cache", async (t) => {
  const forge = temporaryProject(t, { [`team/tidy/releases/download/${releasePath}`]: readFileSync(packed.platform) });
  const job = temporaryProject(t, { output: "" });
  const project = demoProject(t);
  Object.assign(project.env, {
    GITHUB_SERVER_URL: await serve(t, forge),
    ACTION_REPOSITORY: "team/tidy",
    GITHUB_ACTION_PATH: repository,
    RUNNER_TEMP: job,
    GITHUB_OUTPUT: join(job, "output"),
    GITHUB_PATH: join(job, "path"),
  });
  const step = (name) => project.run(join(repository, "tools/review/action.sh"), [name]);
  assert.match(step("fetch").stderr, /using the binary of release/);
  assert.equal(readFileSync(join(job, "output"), "utf8"), "");
  assert.equal(step("install").output, "");
  assertDoesTheMainJob(project, join(readFileSync(join(job, "path"), "utf8").trim(), "durable-tidy"));

  project.env.RUNNER_OS = "Windows";
  assert.match(step("fetch").stdout, /^::error::.*Windows/);
});

test("a release is not used unless it is whole, of these sources, and runs", async (t) => {
  const mirror = temporaryProject(t, { [`cut/${releasePath}`]: readFileSync(packed.platform).subarray(0, 100_000) });
  const sources = execFileSync(join(repository, "tools/npm/identify-sources"));
  for (const [name, files] of Object.entries({ older: { "sources.txt": "1-2\n" }, broken: { "sources.txt": sources, "durable-tidy": "" } })) {
    const unpacked = temporaryProject(t);
    writeFiles(join(unpacked, "package"), files);
    mkdirSync(join(mirror, name, `v${version}`), { recursive: true });
    execFileSync("tar", ["-czf", join(mirror, name, releasePath), "package"], { cwd: unpacked });
  }
  const url = await serve(t, mirror);
  for (const [name, cause] of [["absent", /could not be downloaded/], ["cut", /is damaged/], ["older", /sources differ/], ["broken", /does not run/]])
    assert.match(fetchBinary(t, { DURABLE_TIDY_RELEASES: `${url}/${name}` }), cause);
  assert.match(fetchBinary(t, { DURABLE_TIDY_RELEASES: "none" }, url), /DURABLE_TIDY_RELEASES is none/);
});

test("the download's address follows from that of the clone, without its user or token", (t) => {
  // This `curl` only prints its last argument.
  const tools = temporaryProject(t, { curl: '#!/bin/sh\nfor url; do :; done\necho "$url" >&2\nexit 1\n' });
  chmodSync(join(tools, "curl"), 0o755);
  const firstLine = (origin) => fetchBinary(t, { PATH: `${tools}:${process.env.PATH}` }, origin).split("\n")[0];
  for (const origin of [
    "https://forge.example/team/tidy",
    "https://me:token@forge.example/team/tidy.git/",
    "git@forge.example:team/tidy.git",
    "ssh://git@forge.example:2222/team/tidy.git",
  ])
    assert.equal(firstLine(origin), `https://forge.example/team/tidy/releases/download/${releasePath}`);
  for (const origin of ["/home/me/tidy", "file:///home/me/tidy"]) assert.match(firstLine(origin), /did not come from a web address/);
});
