#!/usr/bin/env node
// Plants faults in temporary copies of real repositories, one at a time, and counts how many are reported.
//
//   node tools/dev/plant/plant.mjs BINARY FOLDER [PATTERN]
//
// FOLDER holds the sources of repositories.txt, each in a folder named OWNER+NAME@COMMIT. They are only read.
// PATTERN picks faults by a regular expression on "KIND RULE REPOSITORY".
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { add, additions, classIn } from "./additions.mjs";
import { edit } from "./edits.mjs";

/** @typedef {{ rule: string, severity: string, path: string, line: number, class: string | null }} Finding */
/** @typedef {{ kind: string, rule: string, file: string, text: string }} Fault */

const [binary, folder] = process.argv.slice(2, 4).map((argument) => path.resolve(argument));
const wanted = new RegExp(process.argv[4] ?? "");
if (!folder) {
  console.error("usage: node tools/dev/plant/plant.mjs BINARY FOLDER [PATTERN]");
  process.exit(2);
}

const linesOf = (/** @type {string} */ name) =>
  fs.readFileSync(new URL(name, import.meta.url), "utf8").trim().split("\n");
const removals = linesOf("removals.tsv").slice(1).map((line) => line.split("\t"));
const notProduct = /(^|\/)(node_modules|dist|tests?|__tests__|e2e|fixtures?)(\/|$)|[.-](test|spec|d)\./;

/**
 * @param {string} tree
 * @returns {Finding[]}
 */
function findings(tree) {
  const run = spawnSync(binary, ["--no-cache", "--format", "json"], { cwd: tree, encoding: "utf8", maxBuffer: Infinity });
  if (run.status !== 0 && run.status !== 1) throw new Error(`${tree}: ${run.error ?? run.stderr}`);
  return JSON.parse(run.stdout).findings;
}

/**
 * The removals for this repository, and each addition in its largest clean class that has a place for it.
 * @param {string} name
 * @param {string} tree
 * @param {Finding[]} before
 * @returns {Fault[]}
 */
function faultsFor(name, tree, before) {
  const read = (/** @type {string} */ file) => fs.readFileSync(path.join(tree, file), "utf8");
  const faults = removals
    .filter(([repository]) => repository === name)
    .map(([, file, rule, script]) => ({ kind: "removed", rule, file, text: edit(read(file), script) }));
  const isClean = (/** @type {string} */ file) => !before.some((it) => it.path === file && it.severity !== "note");
  const classes = fs
    .readdirSync(tree, { recursive: true, encoding: "utf8" })
    .filter((file) => /\.m?[jt]s$/.test(file) && !notProduct.test(file) && isClean(file))
    .filter((file) => fs.statSync(path.join(tree, file)).isFile())
    .map((file) => ({ file, type: classIn(read(file)) }))
    .flatMap(({ file, type }) => (type ? [{ file, ...type }] : []))
    .sort((a, b) => b.body.length - a.body.length || a.file.localeCompare(b.file));
  for (const addition of additions)
    for (const type of classes) {
      // The date is a fault only of a Worker that hosts the class, and is not yet warned about.
      const hosts = (/** @type {Finding} */ it) =>
        it.rule === addition.rule && it.severity === "note" && read(it.path).includes(`"${type.name}"`) &&
        !path.relative(path.dirname(it.path), type.file).startsWith("..");
      const text = addition.rule === "old-compatibility-date" && !before.some(hosts) ? "" : add(read(type.file), addition);
      if (!text) continue;
      faults.push({ kind: "added", rule: addition.rule, file: type.file, text });
      break;
    }
  return faults;
}

/** @type {Map<string, { planted: number, reported: number }>} */
const counts = new Map();
for (const name of linesOf("repositories.txt")) {
  const titles = [
    ...additions.map(({ rule }) => `added ${rule} ${name}`),
    ...removals.filter(([repository]) => repository === name).map(([, , rule]) => `removed ${rule} ${name}`),
  ];
  if (!titles.some((title) => wanted.test(title))) continue;
  const tree = fs.mkdtempSync(path.join(os.tmpdir(), "planted-"));
  try {
    fs.cpSync(path.join(folder, name), tree, { recursive: true });
    const before = findings(tree);
    /** @type {Map<string, Finding[]>} */
    const runs = new Map();
    for (const { kind, rule, file, text } of faultsFor(name, tree, before)) {
      if (!wanted.test(`${kind} ${rule} ${name}`)) continue;
      fs.writeFileSync(path.join(tree, file), text);
      const after = runs.get(text) ?? findings(tree);
      runs.set(text, after);
      fs.copyFileSync(path.join(folder, name, file), path.join(tree, file));
      // Edits keep line numbers, so a finding is new unless the same one was there before.
      const key = (/** @type {Finding} */ it) => [it.rule, it.severity, it.path, it.line].join();
      const isReported = after.some((it) => it.rule === rule && !before.map(key).includes(key(it)));
      if (!isReported) console.error(`missed (${kind}): ${rule} in ${name}/${file}`);
      for (const row of [`${kind}\t${rule}`, `${kind}\tall`, "all\tall"]) {
        const { planted, reported } = counts.get(row) ?? { planted: 0, reported: 0 };
        counts.set(row, { planted: planted + 1, reported: reported + Number(isReported) });
      }
    }
  } finally {
    fs.rmSync(tree, { recursive: true });
  }
}
console.log("kind\trule\tplanted\treported");
for (const [row, { planted, reported }] of [...counts].sort()) console.log(`${row}\t${planted}\t${reported}`);
