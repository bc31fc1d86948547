// The command behind tools/dev/compare-findings/run. docs/comparing-builds.md describes it.
import { spawnSync } from "node:child_process";
import { accessSync, constants, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { differencesBetween } from "./differences.mjs";

/** @typedef {import("./differences.mjs").Finding} Finding */
/** @typedef {{ findings: Finding[], summary: { classes: number } }} Report */

const columns = /** @type {const} */ (["old", "new", "gained", "lost", "changed"]);
/** @typedef {Record<(typeof columns)[number], number>} Tally */

const timeLimitSeconds = 120;

/** File names come from the repositories, so they must not drive the terminal. */
const printable = (/** @type {string} */ text) => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\uFFFD");
const print = (line = "") => console.log(printable(line));
const complain = (/** @type {string} */ cause) => console.error(`compare-findings: ${printable(cause)}`);

/**
 * Throws, with the cause, if the build gives no report.
 * @param {string} build
 * @param {string} repository
 * @param {string[]} options
 * @returns {Report}
 */
function check(build, repository, options) {
  const run = spawnSync(resolve(build), ["check", "--format", "json", ...options], {
    cwd: repository,
    // No cache can be made there, whichever options the build has.
    env: { ...process.env, XDG_CACHE_HOME: "/dev/null" },
    encoding: "utf8",
    maxBuffer: Infinity,
    timeout: timeLimitSeconds * 1000,
  });
  if (run.error || (run.status !== 0 && run.status !== 1)) {
    const ending = run.error?.message ?? run.signal ?? `exit status ${run.status}`;
    throw new Error(`${build} failed (${ending}) ${run.stderr?.split("\n")[0] ?? ""}`.trim());
  }
  if (!/^\{\s*"version": 1,/.test(run.stdout)) throw new Error(`${build} printed no JSON report of version 1`);
  return JSON.parse(run.stdout);
}

/**
 * @param {string} repository
 * @param {Finding} finding
 */
function describe(repository, { path, line, column, severity, message, rule }) {
  return `${join(repository, path)}:${line}:${column}: ${severity}: ${message} [${rule}]`;
}

/** @param {Map<string, Tally>} tallies */
function printTable(tallies) {
  const width = Math.max("total".length, ...[...tallies.keys()].map((rule) => rule.length));
  const row = (/** @type {string} */ name, /** @type {readonly (string | number)[]} */ cells) =>
    print(name.padEnd(width) + cells.map((cell) => String(cell).padStart(9)).join(""));
  row("rule", columns);
  for (const [rule, tally] of [...tallies].sort(([a], [b]) => a.localeCompare(b)))
    row(rule, columns.map((column) => tally[column]));
  row("total", columns.map((column) => [...tallies.values()].reduce((sum, tally) => sum + tally[column], 0)));
}

/**
 * Gives the exit status.
 * @param {string[]} args
 */
function compare([oldBuild, newBuild, folder, ...options]) {
  if (!folder) throw new Error("usage: tools/dev/compare-findings/run OLD NEW FOLDER [CHECK_OPTION...]");
  for (const build of [oldBuild, newBuild]) accessSync(build, constants.X_OK);
  const isFolder = (/** @type {string} */ name) => statSync(join(folder, name), { throwIfNoEntry: false })?.isDirectory();
  const names = readdirSync(folder).filter((name) => !name.startsWith(".") && isFolder(name));
  if (names.length === 0) throw new Error(`${folder} has no folders in it; name the one that holds the repositories`);

  /** @type {Map<string, Tally>} */
  const tallies = new Map();
  const count = (/** @type {Finding} */ { rule }, /** @type {keyof Tally} */ column) => {
    const tally = tallies.get(rule) ?? { old: 0, new: 0, gained: 0, lost: 0, changed: 0 };
    tally[column] += 1;
    tallies.set(rule, tally);
  };
  let failed = 0;
  let differing = 0;
  for (const name of names.sort()) {
    const repository = join(folder, name);
    let before, after;
    try {
      [before, after] = [oldBuild, newBuild].map((build) => check(build, repository, options));
    } catch (error) {
      complain(`${repository} is left out: ${/** @type {Error} */ (error).message}`);
      failed += 1;
      continue;
    }
    for (const finding of before.findings) count(finding, "old");
    for (const finding of after.findings) count(finding, "new");
    const differences = differencesBetween(before.findings, after.findings);
    for (const { kind, finding, was } of differences) {
      count(finding, kind);
      print(`${kind.padEnd(8)}${describe(repository, finding)}`);
      if (was) print(`  was   ${describe(repository, was)}`);
    }
    // A class that is no longer analysed is a loss even if it had no findings.
    const coverageDiffers = before.summary.classes !== after.summary.classes;
    if (coverageDiffers) print(`classes ${repository}: ${after.summary.classes} analysed, was ${before.summary.classes}`);
    if (differences.length > 0 || coverageDiffers) differing += 1;
  }

  if (differing > 0) print();
  printTable(tallies);
  print();
  print(`Repositories: ${names.length - failed} compared, ${differing} with differences, ${failed} left out.`);
  return failed > 0 ? 2 : Number(differing > 0);
}

try {
  process.exitCode = compare(process.argv.slice(2));
} catch (error) {
  complain(/** @type {Error} */ (error).message);
  process.exitCode = 2;
}
