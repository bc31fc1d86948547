import assert from "node:assert/strict";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Checkout } from "../checkout.mjs";
import { Editor } from "../lsp/editor.mjs";
import { randomFor, seed } from "../random.mjs";
import { temporaryProject } from "../support.mjs";
import { builtLayouts, layouts, randomLayout } from "./layouts.mjs";
import { analysed, bundled, writeLayout } from "./oracle.mjs";

async function expectFiles(t, layout, inBundle) {
  const folder = temporaryProject(t);
  writeLayout(folder, layout);
  assert.deepEqual(await bundled(folder, layout), [inBundle], "esbuild");
  assert.deepEqual(analysed(folder), [layout.candidates[0]], "durable-tidy");
  const installed = Object.keys(layout.links ?? {}).filter((path) => path.startsWith("node_modules/"));
  for (const path of installed) {
    rmSync(join(folder, path));
    assert.deepEqual(analysed(folder), [layout.candidates[0]], "durable-tidy, with nothing installed");
  }
}

for (const [name, layout] of Object.entries(layouts)) test(name, (t) => expectFiles(t, layout, layout.candidates[0]));

for (const [name, layout] of Object.entries(builtLayouts))
  test(`the source is read in place of built output: ${name}`, (t) => expectFiles(t, layout, layout.candidates[1]));

for (const name of ["a relative import in a linked file", "a range that the package suits"])
  test(`--staged, the editor and a linked root follow links too: ${name}`, async (t) => {
    const layout = layouts[name];
    const checkout = new Checkout(t, { ".gitignore": "node_modules\n" });
    writeLayout(checkout.folder, layout);
    checkout.git("add", ".");
    assert.deepEqual(checkout.faults(["--staged"]), [`uncleared-interval ${layout.candidates[0]}`]);

    const editor = Editor.spawn(t, checkout.folder);
    await editor.initialize();
    assert.deepEqual(await editor.faults(), [`uncleared-interval ${layout.candidates[0]}:2`]);

    const elsewhere = temporaryProject(t);
    symlinkSync(checkout.folder, join(elsewhere, "root"));
    assert.equal(analysed(elsewhere, ["root"]).filter((path) => path.endsWith(layout.candidates[0])).length, 1);
  });

for (const name of ["a relative import in a linked file", "an import out of a linked folder"])
  test(`a link may lead out of the repository: ${name}`, (t) => {
    const folder = temporaryProject(t, { "app/.git/HEAD": "" });
    writeLayout(folder, layouts[name]);
    assert.deepEqual(analysed(join(folder, "app")), ["../shared/h.ts"]);
  });

test("random layouts", async (t) => {
  const count = Number(process.env.LAYOUTS ?? 60);
  let compared = 0;
  for (let i = 0; i < count; ++i) {
    const layout = randomLayout(randomFor(`layout ${i}`));
    const folder = temporaryProject(t);
    writeLayout(folder, layout);
    const expected = await bundled(folder, layout);
    const found = analysed(folder);
    // What esbuild refuses may still be found.
    if (!expected) continue;
    ++compared;
    assert.deepEqual(found, expected, `seed ${seed}, layout ${i}: ${found} for ${expected} in ${JSON.stringify(layout)}`);
  }
  assert.ok(compared > count / 3, `esbuild accepted only ${compared} layouts`);
});
