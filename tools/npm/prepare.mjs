// npm runs this when the package is installed from a git URL, as pre-commit does too. It takes the released binary
// where there is one, and otherwise builds. It installs nothing on the system. If it ends with no binary it still
// succeeds, since a failure would stop a teammate's whole install, or every commit; the launcher then says why.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";

import { installCommand } from "./system_packages.mjs";

const binaries = "tools/npm/binaries";
const folder = `${binaries}/${process.platform}-${process.arch}`;

/**
 * It keeps off standard output, where pre-commit reads the name of npm's tarball.
 * @param {string} program
 * @param {string[]} args
 */
const succeeds = (program, ...args) => spawnSync(program, args, { stdio: ["ignore", 2, 2] }).status === 0;

/** @returns {string | undefined} What went wrong. */
function build() {
  // The build runs npm for the grammars, which must not inherit a global or a trial install.
  for (const name of ["global", "location", "dry_run"]) delete process.env[`npm_config_${name}`];
  if (!succeeds("cmake", "-S", ".", "-B", "build-npm", "-G", "Ninja", `-DDURABLE_WERROR=${process.env.DURABLE_WERROR ?? "OFF"}`))
    return `this machine lacks something that a build needs. Run:\n  ${installCommand()}`;
  if (!succeeds("cmake", "--build", "build-npm", "--target", "durable-tidy", "--parallel", String(availableParallelism())))
    return "the build failed. `npm install --foreground-scripts` shows its output.";
  copyFileSync("build-npm/bin/durable-tidy", `${folder}/durable-tidy`);
}

process.chdir(fileURLToPath(new URL("../..", import.meta.url)));
rmSync(binaries, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
const trouble = process.platform === "win32" || succeeds("sh", "tools/npm/fetch-binary", folder) ? undefined : build();
if (trouble) {
  const reason =
    `no released binary could be had for this commit and platform, and ${trouble}\n` +
    "Then remove node_modules and install again or, with pre-commit, run: pre-commit clean";
  writeFileSync(`${binaries}/missing.txt`, reason);
  console.error(`durable-tidy: ${reason}`);
}
