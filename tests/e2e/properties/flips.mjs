// node tests/e2e/properties/flips.mjs accept                     rewrites known-flips.txt
// node tests/e2e/properties/flips.mjs write CASE REWRITE FOLDER  writes FOLDER/before and FOLDER/after
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readCases } from "../cases.mjs";
import { writeFiles } from "../support.mjs";
import { rewritten } from "./rewrites/index.mjs";
import { describe, judgedCases, knownFlipsFile, lineOf, sample, tryRewrites } from "./trials.mjs";

const [command, name, recipe, folder] = process.argv.slice(2);
const original = readCases().find((it) => it.name === name);
if (command === "accept") {
  const { recipes, flips } = await tryRewrites(sample(judgedCases()));
  writeFileSync(knownFlipsFile, flips.map((flip) => `${lineOf(flip)}\n`).join(""));
  console.log([...flips.map(describe), `${flips.length} of ${recipes.length} verdicts flip`].join("\n"));
} else if (command === "write" && original && folder) {
  writeFiles(join(folder, "before"), original.files);
  writeFiles(join(folder, "after"), await rewritten(original, recipe));
} else {
  console.error(
    command === "write" && folder ? `testdata/cases has no ${name}` : "usage: flips.mjs accept | write CASE REWRITE FOLDER",
  );
  process.exitCode = 2;
}
