import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { repository } from "../support.mjs";

const folder = join(repository, "docs/rules");
const pageOf = (rule) => readFileSync(join(folder, `${rule}.md`), "utf8");

function filesUnder(heading, page) {
  const section = page.split(/^## /m).find((text) => text.startsWith(`${heading}\n`)) ?? "";
  return Object.fromEntries([...section.matchAll(/^```\w+ (\S+)\n(.*?)^```$/gms)].map(([, path, text]) => [path, text]));
}

/** The projects on a rule's page, each as its files by path. Only a rule on deploys has a `deployed` one. */
export function examplesOf(rule) {
  const deployed = filesUnder("Deployed", pageOf(rule));
  const faulty = { ...deployed, ...filesUnder("Faulty", pageOf(rule)) };
  // The corrected example shows only the files that change.
  return { deployed, faulty, corrected: { ...faulty, ...filesUnder("Corrected", pageOf(rule)) } };
}

export function rulesSaidToBeShown() {
  return readdirSync(folder)
    .map((file) => basename(file, ".md"))
    .filter((rule) => /^Shown on the runtime/m.test(pageOf(rule)));
}
