#!/usr/bin/env node
// The `durable-tidy` command of the npm package. It runs the binary from this platform's package.
"use strict";
const { spawn } = require("node:child_process");

const platform = `${process.platform}-${process.arch}`;
const platformPackage = `durable-tidy-${platform}`;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`durable-tidy: ${message}`);
  process.exit(2);
}

/** @returns {string} */
function findBinary() {
  try {
    return require.resolve(`${platformPackage}/durable-tidy`);
  } catch {
    const manifest = require(`${__dirname}/package.json`);
    if (!(platformPackage in manifest.optionalDependencies))
      fail(`there is no binary for ${platform}. Build one from source, and name it in DURABLE_TIDY_BINARY.`);
    fail(
      `the package ${platformPackage} is missing. It is an optional dependency, which --omit=optional or a lock ` +
        `file from another platform leaves out, and it needs glibc.\n` +
        `Run: npm install --save-optional --save-exact ${platformPackage}@${manifest.version}`,
    );
  }
}

/** @type {NodeJS.Signals[]} */
const forwarded = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
// Listening starts first, so that no signal can leave the binary running alone.
for (const signal of forwarded) process.on(signal, () => child.kill(signal));

const binary = process.env.DURABLE_TIDY_BINARY || findBinary();
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`${binary} could not be started (${error.message})`));
child.on("exit", (status, signal) => {
  if (!signal) process.exit(status);
  // The shell's number stands in for the signals that Node ignores, such as SIGPIPE.
  process.exitCode = 128 + require("node:os").constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
