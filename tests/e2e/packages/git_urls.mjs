import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { assertLetThrough, Checkout } from "../checkout.mjs";
import { buildFolder, repository, temporaryProject } from "../support.mjs";
import { assertDoesTheMainJob, demoProject } from "./demo.mjs";
import { managers, projectOf } from "./managers.mjs";
import { packed, version } from "./packed.mjs";
import { serve } from "./server.mjs";

/** A repository of the files as they are on disk, so that uncommitted work is tested too. */
function copyOfSource(t) {
  const source = new Checkout(t);
  const options = ["-z", "--cached", "--others", "--exclude-standard", "--", ":!testdata", ":!tests"];
  const listing = execFileSync("git", ["ls-files", ...options], { cwd: repository });
  for (const path of listing.toString().split("\0"))
    if (path && existsSync(join(repository, path))) cpSync(join(repository, path), join(source.folder, path));
  source.commitAll();
  return source;
}

/** With the options of the build under test, every object file comes from the compiler cache. */
function projectWithCompilerCache(t) {
  const project = demoProject(t);
  const work = temporaryProject(t);
  const log = join(work, "ccache.log");
  Object.assign(project.env, {
    npm_config_cache: join(work, "npm"),
    CCACHE_BASEDIR: work,
    CCACHE_STATSLOG: log,
    CMAKE_C_COMPILER_LAUNCHER: "ccache",
    CMAKE_CXX_COMPILER_LAUNCHER: "ccache",
    DURABLE_WERROR: /^DURABLE_WERROR:BOOL=(.*)$/m.exec(readFileSync(join(buildFolder, "CMakeCache.txt"), "utf8"))[1],
  });
  // This explains a run that takes minutes. CMake's own probes always miss.
  const missed = () => readFileSync(log, "utf8").split(/^# /m).filter((it) => /^cache_miss$/m.test(it) && !/CMakeScratch|CMakeTmp|\/Modules\//.test(it));
  const reportMisses = () => t.diagnostic(`compiled afresh: ${missed().map((it) => it.split("\n")[0]).join(" ") || "nothing"}`);
  return { project, reportMisses };
}

/** A project that takes its hook from the source, on a machine where a build fails. */
function projectWithHook(t, source, url) {
  const project = demoProject(t);
  const tools = temporaryProject(t, { cmake: "#!/bin/sh\nexit 1\n" });
  chmodSync(join(tools, "cmake"), 0o755);
  Object.assign(project.env, { PATH: `${tools}:${project.env.PATH}`, npm_config_cache: join(tools, "cache"), npm_config_offline: "true" });
  const rev = source.git("rev-parse", "HEAD").trim();
  const configure = (id) => project.stage({ ".pre-commit-config.yaml": JSON.stringify({ repos: [{ repo: url, rev, hooks: [{ id }] }] }) });
  configure("durable-tidy");
  project.succeed("pre-commit", ["install"]);
  project.git("add", ".");
  return { project, configure };
}

test("installing from a git URL", async (t) => {
  const source = copyOfSource(t);
  const forge = temporaryProject(t, { [`tidy/releases/download/v${version}/${basename(packed.platform)}`]: readFileSync(packed.platform) });
  symlinkSync(join(source.folder, ".git"), join(forge, "tidy.git"));
  const url = `${await serve(t, forge)}/tidy.git`;

  await t.test("npm builds, where there is no release", (t) => {
    const { project, reportMisses } = projectWithCompilerCache(t);
    project.succeed("npm", ["install", "--save-dev", "--no-audit", `git+${pathToFileURL(source.folder).href}`]);
    reportMisses();
    assertDoesTheMainJob(project, "node_modules/.bin/durable-tidy");
  });

  for (const name of ["pnpm", "Yarn 1"])
    await t.test(`${name} takes the released binary`, async (t) => {
      const project = projectOf(t, managers[name], await serve(t, temporaryProject(t)));
      project.env.DURABLE_TIDY_RELEASES = url.replace(/\.git$/, "/releases/download");
      const origin = `git+${pathToFileURL(source.folder).href}`;
      const allowBuilds = { [`durable-tidy@${origin}#${source.git("rev-parse", "HEAD").trim()}`]: true };
      if (name === "pnpm") project.write({ "pnpm-workspace.yaml": JSON.stringify({ allowBuilds }) });
      project.call(managers[name].add, origin);
      assertDoesTheMainJob(project, ...managers[name].run);
    });

  await t.test("pre-commit takes the released binary, with no compiler", (t) => {
    source.git("repack", "-adq");
    const { project, configure } = projectWithHook(t, source, url);
    const stopped = project.commit();
    assert.equal(stopped.status, 1);
    assert.match(stopped.output, /uncleared-interval/);

    configure("durable-tidy-all");
    project.commitAll();
    assert.match(project.run("pre-commit", ["run", "--all-files"]).output, /uncleared-interval/);
  });

  await t.test("past the release and with no compiler, it lets a commit through and still fails in CI", (t) => {
    source.write({ "rules/newer.cpp": "" });
    source.commitAll();
    source.git("repack", "-adq");
    const { project, configure } = projectWithHook(t, source, url);
    const commit = project.commit();
    assertLetThrough(commit);
    assert.match(commit.output, /(apt-get|brew) install .*llvm[^]*pre-commit clean/);

    configure("durable-tidy-all");
    assert.equal(project.run("pre-commit", ["run", "--all-files"]).status, 1);
  });
});
