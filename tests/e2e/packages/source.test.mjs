import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { Checkout } from "../checkout.mjs";
import { buildFolder, repository, temporaryProject } from "../support.mjs";
import { assertDoesTheMainJob, demoProject } from "./demo.mjs";

/** A repository of the files as they are on disk, so that uncommitted work is tested too. */
function copyOfSource(t) {
  const source = new Checkout(t);
  const listing = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: repository });
  for (const path of listing.toString().split("\0"))
    if (path && existsSync(join(repository, path))) cpSync(join(repository, path), join(source.folder, path));
  source.commitAll();
  return { url: pathToFileURL(source.folder).href, commit: source.git("rev-parse", "HEAD").trim() };
}

/** With the options of the build under test, every object file comes from the compiler cache. */
function projectWithCompilerCache(t) {
  const project = demoProject(t);
  const work = temporaryProject(t);
  const log = join(work, "ccache.log");
  Object.assign(project.env, {
    npm_config_cache: join(work, "npm"),
    PRE_COMMIT_HOME: join(work, "pre-commit"),
    CCACHE_BASEDIR: work,
    CCACHE_STATSLOG: log,
    CMAKE_C_COMPILER_LAUNCHER: "ccache",
    CMAKE_CXX_COMPILER_LAUNCHER: "ccache",
    DURABLE_WERROR: /^DURABLE_WERROR:BOOL=(.*)$/m.exec(readFileSync(join(buildFolder, "CMakeCache.txt"), "utf8"))[1],
  });
  // CMake's own probes always miss. More than a few explain a run that takes minutes.
  const reportMisses = () => t.diagnostic(`compiled afresh: ${readFileSync(log, "utf8").match(/^cache_miss$/gm)?.length ?? 0} units`);
  return { project, reportMisses };
}

test("building from a git URL", async (t) => {
  const { url, commit } = copyOfSource(t);

  await t.test("with npm install", (t) => {
    const { project, reportMisses } = projectWithCompilerCache(t);
    project.succeed("npm", ["install", "--save-dev", "--no-audit", `git+${url}`]);
    reportMisses();
    assertDoesTheMainJob(project, "node_modules/.bin/durable-tidy");
  });

  await t.test("with pre-commit", (t) => {
    const { project, reportMisses } = projectWithCompilerCache(t);
    const configure = (id) =>
      project.stage({ ".pre-commit-config.yaml": JSON.stringify({ repos: [{ repo: url, rev: commit, hooks: [{ id }] }] }) });
    configure("durable-tidy");
    project.succeed("pre-commit", ["install"]);
    const clean = project.commit();
    assert.equal(clean.status, 0, clean.output);
    reportMisses();

    project.git("add", ".");
    const stopped = project.commit();
    assert.equal(stopped.status, 1);
    assert.match(stopped.output, /uncleared-interval/);

    configure("durable-tidy-all");
    project.commitAll();
    assert.match(project.run("pre-commit", ["run", "--all-files"]).output, /uncleared-interval/);
  });
});
