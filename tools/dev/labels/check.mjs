#!/usr/bin/env node
// Checks a build against the labels in labels.tsv, which are model-labelled.
//
//   node tools/dev/labels/check.mjs BINARY FOLDER [--accept]
//
// FOLDER holds the repositories, each in a folder named OWNER+NAME@COMMIT with ten digits of the commit. They are
// only read. The run fails if a label is met that is known to be missed, or the reverse; --accept records that.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/** @typedef {{ path: string, line: number }} Place */
/** @typedef {Place & { rule: string, severity: string, evidence: Place[] }} Finding */

const [binary, folder, option] = process.argv.slice(2);
if (!folder || (option && option !== "--accept")) {
  console.error("usage: node tools/dev/labels/check.mjs BINARY FOLDER [--accept]");
  process.exit(2);
}

const file = new URL("labels.tsv", import.meta.url);
const [columns, ...rows] = fs.readFileSync(file, "utf8").trim().split("\n").map((line) => line.split("\t"));
const labels = rows.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index]])));
/** A reader may place a fault a few lines from where its finding lands. */
const slack = 3;

/** @type {Map<string, Finding[]>} */
const findingsByTree = new Map();

/**
 * The warnings and errors in the label's repository.
 * @param {Record<string, string>} label
 * @returns {Finding[]}
 */
function findingsFor({ repository, commit }) {
  const tree = path.join(folder, `${repository.replace("/", "+")}@${commit.slice(0, 10)}`);
  if (!findingsByTree.has(tree)) {
    const run = spawnSync(path.resolve(binary), ["--format", "json"], { cwd: tree, encoding: "utf8", maxBuffer: Infinity });
    if (run.status !== 0 && run.status !== 1) throw new Error(`${tree}: ${run.error ?? run.stderr}`);
    findingsByTree.set(tree, JSON.parse(run.stdout).findings);
  }
  return (findingsByTree.get(tree) ?? []).filter((it) => it.severity !== "note");
}

/** @param {Record<string, string>} label */
function isMet(label) {
  const isHere = (/** @type {Place} */ it) => it.path === label.path && Math.abs(it.line - Number(label.line)) <= slack;
  const ofRule = findingsFor(label).filter((it) => it.rule === label.rule);
  return label.verdict === "worth" ? ofRule.some((it) => [it, ...it.evidence].some(isHere)) : !ofRule.some(isHere);
}

let changes = 0;
for (const label of labels) {
  const state = isMet(label) ? "met" : "missed";
  if (state !== label.state) {
    changes++;
    console.log(`now ${state}: ${label.verdict} ${label.rule} ${label.repository} ${label.path}:${label.line}`);
  }
  label.state = state;
}
for (const verdict of ["worth", "harmless", "false"]) {
  const all = labels.filter((it) => it.verdict === verdict);
  const met = all.filter((it) => it.state === "met").length;
  console.log(`${verdict}: ${met} of ${all.length} ${verdict === "worth" ? "reported" : "not reported"}`);
}
if (option) fs.writeFileSync(file, [columns, ...labels.map(Object.values)].map((row) => `${row.join("\t")}\n`).join(""));
else if (changes > 0) process.exitCode = 1;
