// Writes a layout to disk, and asks esbuild and durable-tidy which of its files an import means.
//
// A layout has `import`, the specifier in app/src/index.ts; `candidates`, scripts that each hold a fault;
// `files`, where an object stands for its JSON; `links`; and `wrangler`, further keys of app/wrangler.json.
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { build } from "esbuild";

import { wranglerConfig } from "../checkout.mjs";
import { durableTidy, writeFiles } from "../support.mjs";

const candidate = "export function start() {\n  setInterval(() => console.log(Date.now()), 1000);\n}\n";

function entryOf(layout) {
  const [above, within] = layout.statement ? ["", layout.statement] : [`import { start } from "${layout.import}";`, ""];
  return `import { DurableObject } from "cloudflare:workers";
${above}
export class Room extends DurableObject {
  async join() {
    ${within}
    start();
  }
}
`;
}

export function writeLayout(folder, layout) {
  const files = {
    ...Object.fromEntries(layout.candidates.map((path) => [path, candidate])),
    "package.json": {},
    "app/wrangler.json": { ...JSON.parse(wranglerConfig()), ...layout.wrangler },
    "app/src/index.ts": entryOf(layout),
    ...layout.files,
  };
  for (const [path, content] of Object.entries(files))
    writeFiles(folder, { [path]: typeof content === "string" ? content : JSON.stringify(content) });
  for (const [path, target] of Object.entries(layout.links ?? {})) {
    const parent = dirname(join(folder, path));
    mkdirSync(parent, { recursive: true });
    symlinkSync(relative(parent, join(folder, target)), join(folder, path));
  }
}

/** The candidates in the bundle, or null if esbuild refuses. The options are those of Wrangler 4.173's `bundleWorker`. */
export async function bundled(folder, layout) {
  const root = join(folder, "app");
  const { alias = {}, tsconfig } = layout.wrangler ?? {};
  const { resolve } = createRequire(import.meta.url);
  const throughAlias = ({ path }) => (path in alias ? { path: resolve(alias[path], { paths: [root] }) } : undefined);
  try {
    const { metafile } = await build({
      entryPoints: ["src/index.ts"],
      absWorkingDir: root,
      bundle: true,
      format: "esm",
      conditions: ["workerd", "worker", "browser"],
      loader: { ".js": "jsx", ".mjs": "jsx", ".cjs": "jsx" },
      external: ["cloudflare:*"],
      plugins: [{ name: "alias", setup: (it) => it.onResolve({ filter: /./ }, throughAlias) }],
      tsconfig,
      metafile: true,
      write: false,
      logLevel: "silent",
    });
    return Object.keys(metafile.inputs)
      .map((path) => join("app", path))
      .filter((path) => layout.candidates.includes(path));
  } catch (error) {
    if (!error.errors) throw error;
    return null;
  }
}

/** The files in which the fault is reported. */
export function analysed(folder, args = []) {
  const result = durableTidy(["--format", "json", ...args], { cwd: folder });
  assert.ok(result.status === 0 || result.status === 1, result.stderr);
  return JSON.parse(result.stdout)
    .findings.filter((it) => it.rule === "uncleared-interval")
    .map((it) => it.path);
}
