import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { binary, repository, temporaryProject } from "../support.mjs";

/** The configuration that the manual gives in that language. */
export function fromManual(language) {
  const page = readFileSync(join(repository, "docs/editors.md"), "utf8");
  return page.split(`\`\`\`${language}\n`)[1].split("```")[0];
}

export function linkProgram(folder) {
  mkdirSync(folder, { recursive: true });
  symlinkSync(binary, join(folder, "durable-tidy"));
}

/** The environment of a user who has only these files at home, and durable-tidy on PATH. */
export function newUser(test, files) {
  const home = temporaryProject(test, files);
  linkProgram(join(home, "bin"));
  return { HOME: home, PATH: join(home, "bin") + delimiter + process.env.PATH, LANG: "C.UTF-8" };
}
