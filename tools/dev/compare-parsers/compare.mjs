// Compares the calls, awaits, tagged templates and operators of the lowered form with those that oxc-parser finds,
// and reports each script that oxc-parser accepts and that gets a syntax error here.
//
//   cmake --build build --target list-constructs
//   npm ci --ignore-scripts --prefix tools/dev/compare-parsers
//   node tools/dev/compare-parsers/compare.mjs FOLDER_OR_FILE...
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseSync } from "oxc-parser";

/** @typedef {{ kind: string, begin: number, end: number }} Construct */

const buildFolder = process.env.DURABLE_BUILD_DIR ?? fileURLToPath(new URL("../../../build", import.meta.url));
const largestFile = 4 * 1024 * 1024;
const batchSize = 200;
const kinds = new Map([
  ["CallExpression", "call"],
  ["NewExpression", "new"],
  ["AwaitExpression", "await"],
  ["TaggedTemplateExpression", "tag"],
  ["BinaryExpression", "operator"],
  ["LogicalExpression", "operator"],
]);

/** @param {string} path @returns {string[]} */
function scriptsIn(path) {
  if (statSync(path).isFile()) {
    const isSource = /\.([cm]?[jt]s|[jt]sx)$/.test(path);
    return isSource && statSync(path).size <= largestFile ? [path] : [];
  }
  return readdirSync(path, { withFileTypes: true })
    .filter((entry) => !entry.isSymbolicLink() && !["node_modules", ".git"].includes(entry.name))
    .flatMap((entry) => scriptsIn(join(path, entry.name)));
}

/** @param {string[]} paths */
function withoutCopies(paths) {
  return [...new Map(paths.map((path) => [createHash("sha1").update(readFileSync(path)).digest("hex"), path])).values()];
}

/**
 * Decorators and ambient declarations are left out, as they are from the lowered form.
 * @param {any} node @param {Construct[]} found
 */
function collect(node, found) {
  if (node === null || typeof node !== "object" || node.type === "Decorator" || node.declare) return;
  const kind = kinds.get(node.type);
  if (kind) found.push({ kind, begin: node.start, end: node.end });
  for (const key in node) collect(node[key], found);
}

/** In UTF-16 units, as oxc-parser gives them. @param {string} listing @param {string} text @returns {Construct[]} */
function readListing(listing, text) {
  const bytes = Buffer.from(text);
  const units = new Uint32Array(bytes.length + 1);
  bytes.forEach((byte, at) => (units[at + 1] = units[at] + ((byte & 0xc0) === 0x80 ? 0 : byte >= 0xf0 ? 2 : 1)));
  return [...listing.matchAll(/(\w+):(\d+):(\d+)/g)].map(([, kind, begin, end]) => ({
    kind,
    begin: units[Number(begin)],
    end: units[Number(end)],
  }));
}

/** @param {Construct[]} these @param {Construct[]} those */
function onlyIn(these, those) {
  const key = (/** @type {Construct} */ { kind, begin, end }) => `${kind}:${begin}:${end}`;
  const known = new Set(those.map(key));
  return these.filter((construct) => !known.has(key(construct)));
}

const totals = {
  files: 0,
  invalidFiles: 0,
  differingFiles: 0,
  validFilesFlagged: 0,
  constructs: 0,
  missed: 0,
  invented: 0,
  falseErrors: 0,
};

/** @param {string} path @param {string} listing */
function compare(path, listing) {
  const text = readFileSync(path, "utf8").replace(/^\uFEFF/, "");
  const parsed = parseSync(path, text, /\.[cm]?js$/.test(path) ? { lang: "jsx" } : {});
  if (parsed.errors.length > 0) {
    totals.invalidFiles++;
    return;
  }
  /** @type {Construct[]} */
  const theirs = [];
  collect(parsed.program, theirs);
  const listed = readListing(listing, text);
  const ours = listed.filter(({ kind }) => kind !== "error");
  const differences = /** @type {const} */ ([
    ["falseErrors", listed.filter(({ kind }) => kind === "error")],
    ["missed", onlyIn(theirs, ours)],
    ["invented", onlyIn(ours, theirs)],
  ]);
  totals.files++;
  if (ours.length < listed.length) totals.validFilesFlagged++;
  totals.constructs += theirs.length;
  if (differences.some(([, list]) => list.length > 0)) totals.differingFiles++;
  for (const [name, list] of differences) {
    totals[name] += list.length;
    if (list.length === 0) continue;
    const { kind, begin, end } = list[0];
    const line = text.slice(0, begin).split("\n").length;
    const excerpt = JSON.stringify(text.slice(begin, Math.min(end, begin + 80)));
    console.log(`${path}:${line}: ${name} (${list.length}), first ${kind} ${excerpt}`);
  }
}

const paths = withoutCopies(process.argv.slice(2).flatMap(scriptsIn));
if (paths.length === 0) {
  console.error("usage: compare.mjs FOLDER_OR_FILE...   (no script was found)");
  process.exit(2);
}
for (let from = 0; from < paths.length; from += batchSize) {
  const batch = paths.slice(from, from + batchSize);
  const listings = execFileSync(join(buildFolder, "bin/list-constructs"), {
    input: batch.join("\n"),
    encoding: "utf8",
    maxBuffer: Infinity,
  }).split("\n");
  batch.forEach((path, index) => compare(path, listings[index]));
}
console.log(totals);
process.exitCode = totals.differingFiles > 0 ? 1 : 0;
