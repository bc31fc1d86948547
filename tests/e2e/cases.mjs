import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "./support.mjs";

/** The tiny projects of testdata/cases, each with its name and its files by path. */
export function readCases() {
  const folder = join(repository, "testdata/cases");
  return readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".txtar"))
    .sort()
    .map((name) => {
      const [, ...parts] = readFileSync(join(folder, name), "utf8").split(/^-- (.+) --\n/m);
      const files = Object.fromEntries(parts.flatMap((part, i) => (i % 2 === 0 ? [[part, parts[i + 1]]] : [])));
      return { name: name.replace(".txtar", ""), files };
    });
}
