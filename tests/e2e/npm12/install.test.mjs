// Installing from a git URL under npm 12, which refuses git URLs and install scripts by default. The package is the
// real one, but for a stand-in `cmake`; the packages suite runs the real build.
import assert from "node:assert/strict";
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { Checkout } from "../checkout.mjs";
import { binary, repository, temporaryProject } from "../support.mjs";
import { assertDoesTheMainJob, demoProject } from "../packages/demo.mjs";

const read = (path) => readFileSync(join(repository, path), "utf8");

function sourceUrl(t) {
  const paths = ["package.json", ".npmrc", ".pre-commit-hooks.yaml", "tools/npm/build-from-source"];
  const source = Checkout.of(t, Object.fromEntries(paths.map((it) => [it, read(it)])));
  return { url: pathToFileURL(source.folder).href, commit: source.git("rev-parse", "HEAD").trim() };
}

function projectWithNpm12(t) {
  const project = demoProject(t);
  const tools = temporaryProject(t, {
    program: `#!/bin/sh\nexec '${binary}' "$@"\n`,
    cmake: '#!/bin/sh\ninstall -D "$(dirname "$0")/program" build-npm/bin/durable-tidy\n',
  });
  chmodSync(join(tools, "cmake"), 0o755);
  project.env.PATH = [tools, join(import.meta.dirname, "node_modules/.bin"), project.env.PATH].join(":");
  Object.assign(project.env, { npm_config_cache: join(tools, "cache"), npm_config_offline: "true" });
  assert.match(project.succeed("npm", ["--version"]), /^12\./);
  return project;
}

test("the manual's commands install it, and so does a later `npm ci`", (t) => {
  const { url } = sourceUrl(t);
  const project = projectWithNpm12(t);
  assert.match(project.run("npm", ["install", `git+${url}`]).output, /EALLOWGIT/);

  const commands = read("docs/installing.md").match(/^npm .*(allow-git|URL_OF_THIS_REPOSITORY).*$/gm);
  project.succeed("sh", ["-ec", commands.join("\n").replace("URL_OF_THIS_REPOSITORY", url)]);
  assertDoesTheMainJob(project, "node_modules/.bin/durable-tidy");

  for (const folder of [join(project.folder, "node_modules"), project.env.npm_config_cache]) rmSync(folder, { recursive: true });
  project.succeed("npm", ["ci"]);
  assertDoesTheMainJob(project, "node_modules/.bin/durable-tidy");
});

test("pre-commit installs the hook", (t) => {
  const { url, commit } = sourceUrl(t);
  const project = projectWithNpm12(t);
  const hooks = [{ id: "durable-tidy-all", language_version: "system" }];
  project.write({ ".pre-commit-config.yaml": JSON.stringify({ repos: [{ repo: url, rev: commit, hooks }] }) });
  project.commitAll();
  assert.match(project.run("pre-commit", ["run", "--all-files"]).output, /uncleared-interval/);
});
