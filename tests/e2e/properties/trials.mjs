// Rewrites the cases, checks each before and after, and collects the verdicts that flip.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { readCases } from "../cases.mjs";
import { randomFor } from "../random.mjs";
import { binary, writeFiles } from "../support.mjs";
import { rewriteNames, rewritten } from "./rewrites/index.mjs";

const projectsPerBatch = 200;

/**
 * The verdicts on each project. Each has a process of its own: in one run, projects would share binding names and
 * callers, and be each other's copies. `xargs` starts them, since forking this large process costs more than a check.
 */
function verdictsOn(projects) {
  const folder = mkdtempSync(join(tmpdir(), "durable-tidy-"));
  try {
    projects.forEach(({ files }, index) => writeFiles(join(folder, `${index}`), files));
    const script = 'cd "$1" && "$0" --select all --format json >"../$1.json" 2>"../$1.log"; exit 0';
    const input = projects.map((_, index) => `${index}\n`).join("");
    spawnSync("xargs", ["-r", "-n1", `-P${availableParallelism()}`, "sh", "-c", script, resolve(binary)], { cwd: folder, input });
    return projects.map(({ name, recipe = "as it is" }, index) => {
      const output = readFileSync(join(folder, `${index}.json`), "utf8");
      if (!output)
        throw new Error(`the check of ${name} ${recipe} failed: ${readFileSync(join(folder, `${index}.log`), "utf8")}`);
      return JSON.parse(output).findings.map((finding) => `${finding.severity} ${finding.rule}`);
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The cases whose name matches, with their verdicts. Code that is broken on purpose cannot be rewritten, nor can a change. */
export function judgedCases(pattern = "") {
  const cases = readCases().filter(({ name, before }) => new RegExp(pattern).test(name) && !before);
  const verdicts = verdictsOn(cases);
  return cases
    .map((it, index) => ({ ...it, verdicts: verdicts[index] }))
    .filter((it) => !it.verdicts.some((verdict) => verdict.endsWith("not-analyzed")));
}

/** A share of the pairs of case and rewrite. A new case or rewrite does not change which others are in it. */
export function* sample(cases) {
  for (const original of cases)
    for (const recipe of rewriteNames)
      if (randomFor(`sample ${original.name} ${recipe}`).below(8) === 0) yield { original, recipe };
}

/** Every rewrite of every case, and after those, mixtures of two or three. Cases take turns. */
export function* everything(cases, names = rewriteNames) {
  const mixtures = 100;
  for (let round = 0; round < names.length + mixtures; round++)
    for (const original of cases) {
      const random = randomFor(`mixture ${original.name} ${round}`);
      const single = names[(randomFor(original.name).below(names.length) + round) % names.length];
      const mixture = new Set(Array.from({ length: 2 + random.below(2) }, () => random.pick(names)));
      // The compiler comes last, as it does in life. Renaming does not reach into JSON, so it comes before that.
      const late = ["constantsInJson", "compileToEs2020"];
      const steps = [...mixture].sort((a, b) => late.indexOf(a) - late.indexOf(b));
      yield { original, recipe: round < names.length ? single : `${steps.join("+")}@${round}` };
    }
}

/** What `some` has more often than `others`. */
function beyond(some, others) {
  const left = [...others];
  return some.filter((it) => !left.includes(it) || !left.splice(left.indexOf(it), 1));
}

/** Tries the plan until `limit` distinct projects are checked. Returns the recipe of each, and the flips. */
export async function tryRewrites(plan, limit = Infinity) {
  const digest = (files) => createHash("sha1").update(JSON.stringify(files)).digest("hex");
  const [seen, recipes, flips, batch] = [new Set(), [], [], []];
  const judgeBatch = () => {
    const projects = batch.splice(0);
    verdictsOn(projects).forEach((after, index) => {
      const { name, recipe, verdicts } = projects[index];
      const isCured = (verdict) => recipe.includes("lockWrapper") && verdict.endsWith(" race-across-await");
      // New public callers of a method that only the class called can really overlap.
      const isCaused = (verdict) => recipe.includes("twentyCallers") && verdict.endsWith(" race-across-await");
      const lost = beyond(verdicts, after).filter((it) => !isCured(it));
      const gained = beyond(after, verdicts).filter((it) => !isCaused(it));
      const warns = gained.some((it) => !it.startsWith("note"));
      if (lost.length + gained.length > 0) flips.push({ name, recipe, lost, gained, warns });
    });
  };
  for (const { original, recipe } of plan) {
    const files = await rewritten(original, recipe);
    const key = original.name + digest(files);
    if (seen.add(original.name + digest(original.files)).has(key)) continue;
    seen.add(key);
    recipes.push(recipe);
    if (batch.push({ ...original, files, recipe }) === projectsPerBatch) judgeBatch();
    if (recipes.length >= limit) break;
  }
  judgeBatch();
  return { recipes, flips };
}

export const knownFlipsFile = new URL("known-flips.txt", import.meta.url);
export const lineOf = ({ name, recipe }) => `${name} ${recipe}`;
export const describe = (flip) =>
  [`${lineOf(flip)}:`, ...flip.lost.map((it) => `-${it}`), ...flip.gained.map((it) => `+${it}`)].join(" ");
