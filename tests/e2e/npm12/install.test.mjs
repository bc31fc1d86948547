// Installing from a git URL under npm 12, which refuses git URLs and install scripts by default. The package is the
// real one, but for a stand-in `cmake`; the packages suite runs the real build.
import assert from "node:assert/strict";
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { Checkout } from "../checkout.mjs";
import { assertDoesTheMainJob, demoProject } from "../packages/demo.mjs";
import { serve } from "../packages/server.mjs";
import { binary, repository, temporaryProject } from "../support.mjs";

const read = (path) => readFileSync(join(repository, path), "utf8");
const program = `#!/bin/sh\nexec '${binary}' "$@"\n`;

function packageSource(t) {
  const source = new Checkout(t);
  const scripts = ["fetch-binary", "identify-sources", "launcher.cjs", "prepare.mjs", "system_packages.mjs"].map((it) => `tools/npm/${it}`);
  mkdirSync(join(source.folder, "tools/npm"), { recursive: true });
  for (const path of ["package.json", ".npmrc", ".gitignore", ".pre-commit-hooks.yaml", "tools/packages.txt", ...scripts])
    copyFileSync(join(repository, path), join(source.folder, path));
  source.commitAll();
  return source;
}

/** The source's URL on a forge that has its release. */
async function releasedUrl(t, source) {
  const { version } = JSON.parse(read("package.json"));
  const forge = temporaryProject(t, {
    "package/durable-tidy": program,
    "package/sources.txt": source.succeed("tools/npm/identify-sources", []),
    "package/THIRD-PARTY-NOTICES.md": "",
  });
  const downloads = join(forge, `tidy/releases/download/v${version}`);
  mkdirSync(downloads, { recursive: true });
  chmodSync(join(forge, "package/durable-tidy"), 0o755);
  source.succeed("tar", ["-czf", `${downloads}/durable-tidy-${process.platform}-${process.arch}-${version}.tgz`, "-C", forge, "package"]);
  source.git("repack", "-adq");
  symlinkSync(join(source.folder, ".git"), join(forge, "tidy.git"));
  return `${await serve(t, forge)}/tidy.git`;
}

function projectWithNpm12(t, { canBuild = true } = {}) {
  const project = demoProject(t);
  const build = canBuild ? 'install -D "$(dirname "$0")/program" build-npm/bin/durable-tidy' : "exit 1";
  const tools = temporaryProject(t, { program, cmake: `#!/bin/sh\n${build}\n` });
  chmodSync(join(tools, "cmake"), 0o755);
  project.env.PATH = [tools, join(import.meta.dirname, "node_modules/.bin"), project.env.PATH].join(":");
  Object.assign(project.env, { npm_config_cache: join(tools, "cache"), npm_config_offline: "true" });
  assert.match(project.succeed("npm", ["--version"]), /^12\./);
  return project;
}

test("the manual's commands install it, and so does a later `npm ci`", (t) => {
  const url = pathToFileURL(packageSource(t).folder).href;
  const project = projectWithNpm12(t);
  assert.match(project.run("npm", ["install", `git+${url}`]).output, /EALLOWGIT/);

  const commands = read("docs/installing.md").match(/^npm .*(allow-git|URL_OF_THIS_REPOSITORY).*$/gm);
  project.succeed("sh", ["-ec", commands.join("\n").replace("URL_OF_THIS_REPOSITORY", url)]);
  assertDoesTheMainJob(project, "node_modules/.bin/durable-tidy");

  for (const folder of [join(project.folder, "node_modules"), project.env.npm_config_cache]) rmSync(folder, { recursive: true });
  project.succeed("npm", ["ci"]);
  assertDoesTheMainJob(project, "node_modules/.bin/durable-tidy");
});

function assertHookRuns(project, source, url) {
  const hooks = [{ id: "durable-tidy-all", language_version: "system" }];
  const rev = source.git("rev-parse", "HEAD").trim();
  project.write({ ".pre-commit-config.yaml": JSON.stringify({ repos: [{ repo: url, rev, hooks }] }) });
  project.commitAll();
  assert.match(project.run("pre-commit", ["run", "--all-files"]).output, /uncleared-interval/);
}

test("pre-commit builds the hook where there is no release", (t) => {
  const source = packageSource(t);
  assertHookRuns(projectWithNpm12(t), source, pathToFileURL(source.folder).href);
});

test("pre-commit takes the released binary, although npm sees only its local clone", async (t) => {
  const source = packageSource(t);
  assertHookRuns(projectWithNpm12(t, { canBuild: false }), source, await releasedUrl(t, source));
});
