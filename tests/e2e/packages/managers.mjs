// Each package manager, from a registry that has every platform's package, and from the standalone tarball.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { assertLetThrough, room, wranglerConfig } from "../checkout.mjs";
import { temporaryProject, writeFiles } from "../support.mjs";
import { assertDoesTheMainJob, demoProject } from "./demo.mjs";
import { packed, platformPackage, version } from "./packed.mjs";
import { serve } from "./server.mjs";

const installed = (path) => join(import.meta.dirname, "node_modules", path);
const local = ["node_modules/.bin/durable-tidy"];
export const managers = {
  npm: { add: ["npm", "install", "--save-dev", "--no-audit"], run: local },
  pnpm: { program: installed(`@pnpm/exe.${process.platform}-${process.arch}/pnpm`), add: ["pnpm", "add", "--save-dev"], run: local },
  "Yarn 1": { program: installed("yarn/bin/yarn.js"), add: ["yarn", "add", "--dev"], run: local },
  "Yarn 4": { program: installed("@yarnpkg/cli-dist/bin/yarn.js"), add: ["yarn", "add", "--dev"], run: ["yarn", "durable-tidy"] },
};

/** The packages of the other platforms hold no binary. */
async function serveRegistry(t) {
  const folder = temporaryProject(t);
  const url = await serve(t, folder);
  const publish = (tarball) => {
    const manifest = JSON.parse(execFileSync("tar", ["-xzOf", tarball, "package/package.json"], { encoding: "utf8" }));
    const { name } = manifest;
    const hash = (kind, encoding) => createHash(kind).update(readFileSync(tarball)).digest(encoding);
    const dist = { tarball: `${url}/${name}.tgz`, shasum: hash("sha1", "hex"), integrity: `sha512-${hash("sha512", "base64")}` };
    copyFileSync(tarball, join(folder, `${name}.tgz`));
    const versions = { [version]: { ...manifest, dist } };
    writeFiles(folder, { [name]: JSON.stringify({ name, "dist-tags": { latest: version }, versions, time: { [version]: new Date(0) } }) });
    return manifest;
  };
  publish(packed.platform);
  for (const name of Object.keys(publish(packed.launcher).optionalDependencies).filter((it) => it !== platformPackage)) {
    const [os, cpu] = name.split("-").slice(-2);
    const other = temporaryProject(t, { "package/package.json": JSON.stringify({ name, version, os: [os], cpu: [cpu] }) });
    execFileSync("tar", ["-czf", "other.tgz", "package"], { cwd: other });
    publish(join(other, "other.tgz"));
  }
  return url;
}

/** The manager has a home of its own, and knows of no other registry. */
export function projectOf(t, { program, add }, registry) {
  const project = demoProject(t);
  const home = temporaryProject(t, { ".npmrc": `registry=${registry}\nupdate-notifier=false\n`, ".yarnrc": `registry "${registry}"\ndisable-self-update-check true\n` });
  if (program) symlinkSync(program, join(home, add[0]));
  project.env = {
    ...Object.fromEntries(Object.entries(project.env).filter(([name]) => !/^(p?npm_|yarn_|xdg_)|_proxy$/i.test(name))),
    HOME: home,
    PATH: `${home}:${project.env.PATH}`,
    YARN_NPM_REGISTRY_SERVER: registry,
    YARN_UNSAFE_HTTP_WHITELIST: "127.0.0.1",
    // For root, Yarn 1 keeps its cache outside the home, and would install an earlier run's tarball.
    YARN_CACHE_FOLDER: join(home, "yarn-cache"),
    YARN_ENABLE_TELEMETRY: "0",
  };
  project.write({ ".gitignore": "node_modules\n.yarn\n.pnp.*\n" });
  project.call = ([command, ...words], ...args) => project.succeed(command, [...words, ...args]);
  return project;
}

test("package managers", async (t) => {
  const registry = await serveRegistry(t);
  const emptyRegistry = await serve(t, temporaryProject(t));

  for (const [name, manager] of Object.entries(managers)) {
    await t.test(`${name} installs from a registry, and \`init\` gives a hook that stops a fault`, (t) => {
      const project = projectOf(t, manager, registry);
      project.call(manager.add, "durable-tidy");
      assertDoesTheMainJob(project, ...manager.run);
      project.call(manager.run, "init", "--baseline");
      project.commitAll();
      project.stage({ "chat/wrangler.json": wranglerConfig(), "chat/src/index.ts": room(true) });
      const stopped = project.commit();
      assert.equal(stopped.status, 1, stopped.output);
      assert.match(stopped.output, /error\[uncleared-interval\][^]*chat\/src\/index\.ts/);

      // A teammate who has not installed yet.
      project.git("clean", "-dfqX");
      assertLetThrough(project.commit());
    });

    await t.test(`${name} installs the standalone tarball`, (t) => {
      const project = projectOf(t, manager, emptyRegistry);
      copyFileSync(packed.standalone, join(project.folder, "tidy.tgz"));
      project.call(manager.add, "durable-tidy@file:./tidy.tgz");
      assertDoesTheMainJob(project, ...manager.run);
    });
  }

  await t.test("with Yarn 4 in a subfolder, the hook runs it from there", (t) => {
    const manager = managers["Yarn 4"];
    const project = projectOf(t, manager, registry);
    for (const path of ["package.json", "src"]) rmSync(join(project.folder, path), { recursive: true });
    project.write({ "my app/package.json": "{}", "my app/durable-tidy.toml": "" });
    project.succeed("yarn", ["add", "--dev", "durable-tidy"], "my app");
    project.succeed("yarn", ["durable-tidy", "init", "--no-baseline"], "my app");
    project.stage({ "my app/wrangler.json": wranglerConfig(), "my app/src/index.ts": room(true) });
    assert.match(project.commit().output, /error\[uncleared-interval\]/);
  });
});
