import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { assertLetThrough } from "../checkout.mjs";
import { buildFolder, temporaryProject } from "../support.mjs";
import { assertDoesTheMainJob, demoProject } from "./demo.mjs";
import { packed, platformPackage } from "./packed.mjs";

const launcher = "node_modules/.bin/durable-tidy";
const program = `node_modules/${platformPackage}/durable-tidy`;
const onMac = process.platform === "darwin";

test("the packed tarballs", async (t) => {
  const project = demoProject(t);
  project.succeed("npm", ["install", "--save-dev", "--offline", "--ignore-scripts", "--no-audit", packed.launcher, packed.platform]);
  project.write({ ".git/hooks/pre-commit": `#!/bin/sh\n${launcher} --staged\n` });
  chmodSync(join(project.folder, ".git/hooks/pre-commit"), 0o755);

  /** By hand it fails, and in a hook it warns. */
  function assertCannotRun(env, cause) {
    const run = (...words) => project.run("env", [...env, ...words]);
    const [byHand, commit] = [run(launcher), run("git", "commit", "--allow-empty", "--message", "Change")];
    assert.equal(byHand.status, 2);
    assertLetThrough(commit);
    for (const { stderr } of [byHand, commit]) assert.match(stderr, cause);
  }

  await t.test("do the main job, and forward the exit status", () => {
    assertDoesTheMainJob(project, launcher);
    assert.equal(project.run(launcher, ["--no-such-option"]).status, 2);
    assert.match(project.succeed(launcher, ["explain", "missing-watchdog"]), /alarm/);
  });

  await t.test("need only the C and C++ runtime libraries", () => {
    const needed = onMac
      ? project.succeed("otool", ["-L", program]).match(/(?<=^\t)\S+/gm)
      : project.succeed("readelf", ["--dynamic", program]).match(/(?<=NEEDED.*\[).*(?=\])/g);
    assert.deepEqual(needed.filter((name) => !/^(lib(c|m|gcc_s|stdc\+\+)\.so|ld-linux|\/usr\/lib\/lib(System|c\+\+)\.)/.test(name)), []);
  });

  const manifestOf = (name) => JSON.parse(project.read(`node_modules/${name}/package.json`));

  await t.test("state the system that the binary needs", () => {
    if (onMac) return assert.match(manifestOf(platformPackage).description, /at least macOS \d+\.\d+\.$/);
    const newest = (prefix) =>
      project.succeed("sh", ["-c", `objdump -p ${program} | grep -o '${prefix}_[0-9].*' | sort -V | tail -1`]).trim();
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
    assert.deepEqual(libraries.filter((name) => !texts.includes(`= ${name} =`)), onMac ? ["ncurses"] : []);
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

  await t.test("send Windows to WSL, and name another platform that has no binary", () => {
    for (const [platform, cause] of [["win32", /Windows.*WSL/], ["freebsd", /no binary for freebsd/]]) {
      project.write({ "pretend.cjs": `Object.defineProperty(process, "platform", { value: "${platform}" });` });
      assertCannotRun(["NODE_OPTIONS=--require ./pretend.cjs"], cause);
    }
  });

  await t.test("let a commit through if the binary does not run on this system", () => {
    assertCannotRun(["DURABLE_TIDY_BINARY=./absent"], /could not be started/);
    assertLetThrough(project.run("env", ["DURABLE_TIDY_BINARY=false", "git", "commit", "--allow-empty", "--message", "Change"]));
  });

  await t.test("name a missing platform package", () => {
    rmSync(join(project.folder, "node_modules", platformPackage), { recursive: true });
    assertCannotRun([], new RegExp(`npm install .*${platformPackage}@\\d`));
  });
});

test("cmake --install", (t) => {
  const prefix = temporaryProject(t);
  const project = demoProject(t);
  project.succeed("cmake", ["--install", buildFolder, "--prefix", prefix]);
  assertDoesTheMainJob(project, join(prefix, "bin/durable-tidy"));
  assert.ok(readdirSync(join(prefix, "share/doc/durable-tidy")).includes("THIRD-PARTY-NOTICES.md"));
});
