#!/usr/bin/env node
// The `durable-tidy` command of the npm packages. It runs the binary for this platform.
"use strict";
const { spawn, spawnSync } = require("node:child_process");
const { existsSync, readFileSync } = require("node:fs");

const platform = `${process.platform}-${process.arch}`;
const platformPackage = `durable-tidy-${platform}`;
// Git sets this for the hooks of a commit.
const isInCommit = Boolean(process.env.GIT_INDEX_FILE);

/**
 * Whoever cannot run the program must still be able to commit.
 * @param {string} reason
 * @returns {never}
 */
function cannotRun(reason) {
  console.error(`durable-tidy: ${reason}`);
  if (isInCommit) console.error("durable-tidy could not be run, so this commit was not checked");
  process.exit(isInCommit ? 0 : 2);
}

/** @returns {string} */
function whyThereIsNoBinary() {
  if (process.platform === "win32")
    return "there is no binary for Windows. Install and run it in WSL: https://learn.microsoft.com/windows/wsl/install";
  if (existsSync(`${__dirname}/binaries/missing.txt`)) return readFileSync(`${__dirname}/binaries/missing.txt`, "utf8");
  if (!existsSync(`${__dirname}/package.json`))
    return "it was installed from git without its `prepare` script, which fetches or builds the binary. Allow that script, and install again.";
  const version = require(`${__dirname}/package.json`).optionalDependencies?.[platformPackage];
  if (!version) return `this package has no binary for ${platform}. Build one from source, and name it in DURABLE_TIDY_BINARY.`;
  return (
    `the package ${platformPackage} is missing. It is an optional dependency, which --omit=optional or a lock ` +
    `file from another platform leaves out${process.platform === "linux" ? ", and it needs glibc" : ""}.\n` +
    `Run: npm install --save-optional --save-exact ${platformPackage}@${version}`
  );
}

/** @returns {string} */
function findBinary() {
  // The standalone package, and one that is installed from git, hold their own.
  const own = `${__dirname}/binaries/${platform}/durable-tidy`;
  if (existsSync(own)) return own;
  try {
    return require.resolve(`${platformPackage}/durable-tidy`);
  } catch {
    cannotRun(whyThereIsNoBinary());
  }
}

/** @type {NodeJS.Signals[]} */
const forwarded = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
// Listening starts first, so that no signal can leave the binary running alone.
for (const signal of forwarded) process.on(signal, () => child.kill(signal));

const binary = process.env.DURABLE_TIDY_BINARY || findBinary();
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => cannotRun(`${binary} could not be started (${error.message})`));
child.on("exit", (status, signal) => {
  // A system that is too old for the binary ends it with a status that a finding could have given.
  if (isInCommit && status !== 0 && spawnSync(binary, ["--version"]).status !== 0) cannotRun(`${binary} does not run on this system`);
  if (!signal) process.exit(status);
  // The shell's number stands in for the signals that Node ignores, such as SIGPIPE.
  process.exitCode = 128 + require("node:os").constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
