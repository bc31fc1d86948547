import assert from "node:assert/strict";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { temporaryProject } from "../support.mjs";
import { Editor, capabilities } from "./editor.mjs";
import { below, clean, interval, leaky } from "./project.mjs";

const leakIn = (folder) => [`uncleared-interval ${folder}/src/room.ts:6`];

async function openWithLink(t, files, target) {
  const folder = temporaryProject(t, { ".git/HEAD": "", ...files });
  symlinkSync(target, join(folder, "linked"));
  const editor = Editor.spawn(t, folder);
  await editor.initialize({ capabilities });
  return editor;
}

for (const isInside of [true, false])
  test(`a file in a linked folder ${isInside ? "inside" : "outside"} the project is judged as it is typed`, async (t) => {
    const editor = await openWithLink(t, isInside ? below("real", leaky) : {}, isInside ? "real" : temporaryProject(t, leaky));
    editor.open("linked/src/room.ts");
    assert.deepEqual(await editor.faults(), leakIn("linked"));
    assert.match(await editor.hover("linked/src/room.ts", "setInterval"), /uncleared-interval/);
    editor.replace("linked/src/room.ts", interval, "");
    assert.deepEqual(await editor.faults(), []);
  });

test("of a file that is open under two paths, the one that was last changed is judged", async (t) => {
  const editor = await openWithLink(t, below("real", leaky), "real");
  editor.open("linked/src/room.ts");
  editor.open("real/src/room.ts");
  assert.deepEqual(await editor.faults(), leakIn("real"));
  editor.replace("linked/src/room.ts", interval, "");
  assert.deepEqual(await editor.faults(), []);
  editor.tell("didClose", "linked/src/room.ts");
  assert.deepEqual(await editor.faults(), leakIn("real"));
});

test("a link that is turned to another folder is followed", async (t) => {
  const files = { ...below(".a", clean), ...below(".b", leaky), ...clean, "src/index.ts": 'export { Room } from "../linked/src/room";\n' };
  const editor = await openWithLink(t, files, ".a");
  assert.deepEqual(await editor.faults(), []);
  rmSync(join(editor.folder, "linked"));
  symlinkSync(".b", join(editor.folder, "linked"));
  await editor.noticeDisk();
  assert.deepEqual(await editor.faults(), leakIn(".b"));
});
