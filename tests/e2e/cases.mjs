import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "./support.mjs";

/** The tiny projects of testdata/cases, each with its name and its files by path. A change has the base's as `before`. */
export function readCases() {
  const folder = join(repository, "testdata/cases");
  return readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".txtar"))
    .sort()
    .map((name) => {
      const [, ...parts] = readFileSync(join(folder, name), "utf8").split(/^-- (.+) --\n/m);
      const all = parts.flatMap((part, i) => (i % 2 === 0 ? [[part, parts[i + 1]]] : []));
      const files = Object.fromEntries(all.filter(([path]) => !path.startsWith("before/")));
      const earlier = all.filter(([path]) => !(path in files)).map(([path, text]) => [path.slice("before/".length), text]);
      const before = Object.fromEntries(Object.entries({ ...files, ...Object.fromEntries(earlier) }).filter(([, text]) => text.trim()));
      return { name: name.replace(".txtar", ""), files, before: earlier.length > 0 ? before : undefined };
    });
}
