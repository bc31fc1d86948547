// REWRITES=8000 checks that many rewritten projects in place of the quick sample. With it, CASES (a pattern) and
// ONLY (names of rewrites, with commas) narrow the run.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { seed } from "../random.mjs";
import { rewriteNames } from "./rewrites/index.mjs";
import { describe, everything, judgedCases, knownFlipsFile, lineOf, sample, tryRewrites } from "./trials.mjs";

const { REWRITES, CASES, ONLY } = process.env;
const tool = "node tests/e2e/properties/flips.mjs";
const howToSee = `For a flip's files: SEED=${seed} ${tool} write CASE REWRITE FOLDER`;

async function checkSample(t) {
  const { recipes, flips } = await tryRewrites(sample(judgedCases()));
  t.diagnostic(`${flips.length} of ${recipes.length} verdicts flipped`);
  assert.deepEqual(
    rewriteNames.filter((name) => !recipes.includes(name)),
    [],
    "these rewrites changed no case",
  );
  const known = readFileSync(knownFlipsFile, "utf8").split("\n").filter(Boolean);
  const problems = [
    ...flips.filter((flip) => !known.includes(lineOf(flip))).map(describe),
    // The list belongs to the sample of the default seed.
    ...known
      .filter((line) => seed === "1" && !flips.map(lineOf).includes(line))
      .map((line) => `${line}: listed, but no longer flips`),
  ];
  assert.ok(problems.length === 0, [...problems, howToSee, `To rewrite the list of known flips: ${tool} accept`].join("\n"));
}

async function checkMany() {
  assert.match(REWRITES, /^[1-9]\d*$/, "REWRITES must be a number of projects");
  const { recipes, flips } = await tryRewrites(everything(judgedCases(CASES), ONLY?.split(",")), Number(REWRITES));
  const warnings = flips.filter((flip) => flip.warns).length;
  const kindOf = (recipe) => (recipe.includes("@") ? "mixtures" : recipe);
  const count = (all, kind) => all.filter((recipe) => kindOf(recipe) === kind).length;
  const byKind = [...new Set(recipes.map(kindOf))].sort().map(
    (kind) =>
      `${kind}: ${count(
        flips.map((it) => it.recipe),
        kind,
      )} of ${count(recipes, kind)}`,
  );
  const total = `${flips.length} of ${recipes.length} verdicts flipped, ${warnings} to a new warning`;
  console.log([...flips.map(describe).sort(), ...byKind, howToSee, total].join("\n"));
  if (!CASES && !ONLY) assert.equal(recipes.length, Number(REWRITES), "the cases give too few distinct projects");
  assert.ok(warnings === 0 && flips.length <= recipes.length * 0.002, `${total}; at most 0.2% may flip, and none to a warning`);
}

test(`verdicts survive rewrites (SEED=${seed})`, REWRITES ? checkMany : checkSample);
