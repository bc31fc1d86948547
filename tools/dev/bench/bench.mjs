// Prints the tables of docs/performance.md. tools/dev/bench/run starts it.
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, cpSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { measureInTurns } from "./measure.mjs";
import * as projects from "./projects.mjs";

/** @typedef {import("./measure.mjs").Figures} Figures */

const [binary, ...repositories] = process.argv.slice(2);
const onlyGrowth = repositories[0] === "--growth";
const scratch = mkdtempSync(join(tmpdir(), "durable-tidy-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

// An empty config gives oxlint its defaults, and keeps it from running a repository's own config script.
writeFileSync(join(scratch, "oxlintrc.json"), "{}");
const oxlint = [
  fileURLToPath(new URL("node_modules/.bin/oxlint", import.meta.url)),
  ...["--config", join(scratch, "oxlintrc.json"), "--disable-nested-config"],
];
const check = [binary, "check", "--select", "all"];
process.env.XDG_CACHE_HOME = join(scratch, "cache");
const emptyCache = () => rmSync(join(scratch, "cache"), { recursive: true, force: true });

/** @param {...string} cells */
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

/** @param {...string} titles */
function startTable(...titles) {
  console.log();
  row(...titles);
  row(...titles.map((_, i) => (i === 0 ? "---" : "--:")));
}

/** @param {Figures} figures */
const times = ({ wall, processor }) => [wall, processor].map((ms) => ms.toFixed(ms < 20 ? 1 : 0)).join(" / ");

/** @param {number[]} values */
const ratios = (...values) => values.map((value) => value.toFixed(2)).join(" / ");

/** @param {string} title @param {Figures} ours @param {Figures} theirs */
function compare(title, ours, theirs) {
  const shares = [ours.wall / theirs.wall, ours.processor / theirs.processor];
  row(title, times(ours), times(theirs), ratios(...shares), ours.megabytes.toFixed(0));
  return shares;
}

/** @param {Record<string, string>} files */
function generate(files) {
  const folder = mkdtempSync(join(scratch, "project-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** A committed copy, and a way to stage a new edit to its class file of median size. @param {string} repository */
function copyToEdit(repository) {
  const folder = mkdtempSync(join(scratch, "repository-"));
  cpSync(repository, folder, { recursive: true, filter: (path) => ![".git", "node_modules"].includes(basename(path)) });
  const git = (/** @type {string[]} */ ...args) =>
    execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", ...args], {
      cwd: folder,
      encoding: "utf8",
      stdio: "pipe",
    });
  git("init");
  git("add", ".");
  git("commit", "--quiet", "--message", "Start");
  git("repack", "-adq");
  const size = (/** @type {string} */ path) => statSync(join(folder, path)).size;
  const classFiles = git("grep", "-lE", "^export class \\w+ extends (DurableObject|Agent)\\b", "*.ts", ":!*test*")
    .trimEnd()
    .split("\n")
    .sort((a, b) => size(a) - size(b));
  const edited = classFiles[classFiles.length >> 1];
  let edits = 0;
  function edit() {
    git("commit", "--quiet", "--allow-empty", "--message", "Edit");
    appendFileSync(join(folder, edited), `\nexport const changed${++edits} = true;\n`);
    git("add", "--", edited);
  }
  return { folder, edit };
}

function compareWithOxlint() {
  startTable("Work", "durable-tidy, ms", "oxlint, ms", "Ratio", "Peak MB");
  const shares = repositories.map((repository) => {
    const { folder, edit } = copyToEdit(repository);
    // The cold check fills the cache for the two that follow it. A hook has run on the commit before, too.
    const staged = [...check, "--staged"];
    const editAfterHook = () => {
      spawnSync(binary, staged.slice(1), { cwd: folder, stdio: "ignore" });
      edit();
    };
    const jobs = [
      { folder, command: check, prepare: emptyCache },
      { folder, command: check, prepare: edit },
      { folder, command: staged, prepare: editAfterHook },
      { folder, command: oxlint },
    ];
    const [cold, warm, hook, theirs] = measureInTurns(jobs, scratch);
    const share = compare(`${basename(repository)}, cold`, cold, theirs);
    compare("warm, after an edit", warm, theirs);
    compare("warm, `--staged`", hook, theirs);
    return share;
  });
  const mean = (/** @type {number} */ i) => shares.reduce((all, share) => all * share[i], 1) ** (1 / shares.length);
  if (shares.length > 1) row("Geometric mean of the cold checks", "", "", ratios(mean(0), mean(1)), "");
  const folder = generate(projects.withMethods(3));
  const jobs = [check, oxlint].map((command) => ({ folder, command, prepare: emptyCache }));
  const [ours, theirs] = measureInTurns(jobs, scratch);
  compare("A one-file Worker", ours, theirs);
}

/** Whether the check passed a limit, so that its time is not that of the whole work. @param {import("./measure.mjs").Job} job */
function isRefused({ folder, command: [program, ...args] }) {
  return spawnSync(program, args, { cwd: folder, encoding: "utf8", maxBuffer: Infinity }).stdout.includes("the limit of");
}

function showScaling() {
  startTable("Growth", "Before, ms", "After, ms", "Factor", "Memory factor", "Refused");
  for (const [title, make, size] of /** @type {const} */ ([
    ["Workers", projects.withWorkers, 100],
    ["methods in one class", projects.withMethods, 200],
    ["nested calls", projects.withCallDepth, 200],
    ["tables", projects.withTables, 50],
    ["tables that lack an index", projects.withScannedTables, 50],
    ["statements", projects.withStatements, 200],
    ["environments", projects.withEnvironments, 2000],
    ["files behind a barrel", projects.withBarrel, 3000],
    ["methods that set the alarm", projects.withArmingMethods, 500],
    ["findings in one file", projects.withFindings, 200],
    ["helpers in a bundle", projects.withBundledFramework, 500],
  ])) {
    const jobs = [size, 10 * size].map((count) => ({ folder: generate(make(count)), command: [...check, "--no-cache"] }));
    const [small, large] = measureInTurns(jobs, scratch);
    const factors = ratios(large.wall / small.wall, large.processor / small.processor);
    const refused = jobs.every(isRefused) ? "both" : isRefused(jobs[1]) ? "after" : "";
    const memory = ratios(large.megabytes / small.megabytes);
    row(`${size} to ${10 * size} ${title}`, times(small), times(large), factors, memory, refused);
  }
}

console.log("Times and their ratios are given as wall clock / processor.");
if (!onlyGrowth) compareWithOxlint();
showScaling();
