import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { room } from "../checkout.mjs";
import { buildFolder, repository, temporaryProject } from "../support.mjs";
import { assertDoesTheMainJob, demoProject } from "./demo.mjs";

const launcher = "node_modules/.bin/durable-tidy";
const platformPackage = `durable-tidy-${process.platform}-${process.arch}`;

test("the packed tarballs", async (t) => {
  const packed = temporaryProject(t);
  const env = { ...process.env, GITHUB_SERVER_URL: "https://forge.example", GITHUB_REPOSITORY: "team/tidy" };
  execFileSync("node", [join(repository, "tools/npm/pack.mjs"), buildFolder, packed], { env });
  const project = demoProject(t);
  const tarballs = readdirSync(packed).map((name) => join(packed, name));
  project.succeed("npm", ["install", "--save-dev", "--offline", "--ignore-scripts", "--no-audit", ...tarballs]);

  await t.test("do the main job, and forward the exit status", () => {
    assertDoesTheMainJob(project, launcher);
    assert.equal(project.run(launcher, ["--no-such-option"]).status, 2);
  });

  await t.test("take a project from `init` to a stopped commit", () => {
    project.succeed(launcher, ["init", "--baseline"]);
    project.git("add", ".");
    assert.equal(project.commit().status, 0);
    project.stage({ "src/feed.ts": room(true, "Feed") });
    assert.match(project.commit().output, /error\[uncleared-interval\][^]*src\/feed\.ts/);
  });

  await t.test("need only the C and C++ runtime libraries", () => {
    const section = project.succeed("readelf", ["--dynamic", `node_modules/${platformPackage}/durable-tidy`]);
    const needed = [...section.matchAll(/NEEDED.*\[(.*)\]/g)].map((match) => match[1]);
    assert.ok(needed.includes("libc.so.6"));
    assert.deepEqual(needed.filter((name) => !/^(lib(c|m|gcc_s|stdc\+\+)\.so|ld-linux)/.test(name)), []);
  });

  const manifestOf = (name) => JSON.parse(project.read(`node_modules/${name}/package.json`));

  await t.test("state the library versions that the binary needs", () => {
    const newest = (prefix) =>
      project.succeed("sh", ["-c", `objdump -p node_modules/${platformPackage}/durable-tidy | grep -o '${prefix}_[0-9].*' | sort -V | tail -1`]).trim();
    const [, glibc, glibcxx] = /glibc ([\d.]+),.* (GLIBCXX_[\d.]+)\.$/.exec(manifestOf(platformPackage).description);
    assert.deepEqual([`GLIBC_${glibc}`, glibcxx], [newest("GLIBC"), newest("GLIBCXX")]);
  });

  await t.test("name the repository that built them, as trusted publishing asks", () => {
    for (const name of ["durable-tidy", platformPackage])
      assert.equal(manifestOf(name).repository.url, "git+https://forge.example/team/tidy.git");
  });

  await t.test("have no scripts, and hold the licence of each library in the notices", () => {
    for (const name of ["durable-tidy", platformPackage]) {
      assert.equal(manifestOf(name).scripts, undefined);
      assert.match(project.read(`node_modules/${name}/LICENSE`), /^MIT License/);
    }
    const rows = project.read(`node_modules/${platformPackage}/THIRD-PARTY-NOTICES.md`).matchAll(/^\| (.*?)(?:,| \|)/gm);
    const libraries = [...rows].slice(1).map((row) => row[1]);
    const texts = project.read(`node_modules/${platformPackage}/THIRD-PARTY-LICENSES.txt`);
    assert.ok(libraries.length > 5);
    assert.deepEqual(libraries.filter((name) => !texts.includes(`= ${name} =`)), []);
  });

  await t.test("pass a signal on, and end as the binary ends", async () => {
    const standIn = join(project.folder, "stand-in");
    for (const [signal, script, ending] of [
      ["SIGTERM", "process.on('SIGTERM', () => process.exit(7));", [7, null]],
      ["SIGINT", "", [null, "SIGINT"]],
    ]) {
      project.write({ "stand-in": `#!/usr/bin/env node\n${script} console.log("ready"); setTimeout(() => {}, 60_000);` });
      chmodSync(standIn, 0o755);
      const child = spawn(join(project.folder, launcher), { env: { ...project.env, DURABLE_TIDY_BINARY: standIn } });
      await once(child.stdout, "data");
      child.kill(signal);
      assert.deepEqual(await once(child, "close"), ending);
    }
  });

  await t.test("name a missing platform package", () => {
    rmSync(join(project.folder, "node_modules", platformPackage), { recursive: true });
    const result = project.run(launcher, []);
    assert.equal(result.status, 2);
    assert.match(result.stderr, new RegExp(`npm install .*${platformPackage}@\\d`));
  });
});

test("cmake --install", (t) => {
  const prefix = temporaryProject(t);
  const project = demoProject(t);
  project.succeed("cmake", ["--install", buildFolder, "--prefix", prefix]);
  assertDoesTheMainJob(project, join(prefix, "bin/durable-tidy"));
  assert.ok(readdirSync(join(prefix, "share/doc/durable-tidy")).includes("THIRD-PARTY-NOTICES.md"));
});
