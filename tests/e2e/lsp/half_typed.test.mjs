import assert from "node:assert/strict";
import { test } from "node:test";
import { writeFiles } from "../support.mjs";
import { Editor, coldFindings } from "./editor.mjs";
import { clean, importLine, interval, leaky } from "./project.mjs";

const path = "src/room.ts";
const tidyRoom = `${importLine}export class Room extends DurableObject {
  join(name: string) {
    if (!this.timer) {
      this.timer = ${interval}
    }
  }
  leave() {
    clearInterval(this.timer);
    this.timer = undefined;
  }
}
`;

test("no missing bracket raises a finding", async (t) => {
  const editor = await Editor.start(t, { ...clean, [path]: tidyRoom });
  editor.open(path);
  assert.deepEqual(await editor.findings(), []);
  for (const { index, 0: bracket } of tidyRoom.matchAll(/[{}()]/g)) {
    editor.send(editor.splice(path, index, index + 1, ""));
    assert.deepEqual(await editor.findings(), [], editor.textOf(path));
    editor.send(editor.splice(path, index, index, bracket));
  }
});

test("a finding stays, and moves with its code, while a method is typed above it", async (t) => {
  const editor = await Editor.start(t, leaky);
  editor.open(path);
  let at = editor.textOf(path).indexOf("  async join");
  for (const key of "  count(list = [`a${1}`]) {\n    /* é */ return list.map((it) => { return it; });\n  }\n") {
    editor.send(editor.splice(path, at, at++, key));
    const line = editor.textOf(path).split("\n").findIndex((it) => it.includes("setInterval")) + 1;
    assert.deepEqual(await editor.faults(), [`uncleared-interval ${path}:${line}`], editor.textOf(path));
  }
});

test("the last version that parsed counts, even if it came in a burst", async (t) => {
  const editor = await Editor.start(t, clean);
  editor.open(path);
  const at = editor.textOf(path).indexOf("greet(name)");
  editor.send(editor.splice(path, at, at, interval), editor.splice(path, 0, 0, "if (\n"));
  assert.deepEqual(await editor.faults(), [`uncleared-interval ${path}:7`]);
  assert.deepEqual(await editor.actions(path, "setInterval"), []);
  editor.replace(path, interval, "");
  assert.deepEqual(await editor.faults(), []);
});

test("a half-typed config shows its syntax error, and the other findings stay", async (t) => {
  const editor = await Editor.start(t, leaky);
  editor.open("wrangler.toml");
  editor.replace("wrangler.toml", `"2026-10-01"`, `"2026-10`);
  assert.deepEqual(await editor.faults(), ["invalid-config wrangler.toml:3", `uncleared-interval ${path}:6`]);
  editor.replace("wrangler.toml", `"2026-10`, `"2026-10-02"`);
  assert.deepEqual(await editor.faults(), [`uncleared-interval ${path}:6`]);
});

test("saving by hand has a broken file judged as check would, and auto-save does not", async (t) => {
  const editor = await Editor.start(t, leaky);
  editor.open(path);
  const before = await editor.findings();
  editor.replace(path, "name);\n  }\n}\n", "name);\n  ]]\n");
  writeFiles(editor.folder, { [path]: editor.textOf(path) });
  editor.tell("willSave", path, { reason: 2 });
  editor.tell("didSave", path);
  await editor.noticeDisk();
  assert.deepEqual(await editor.findings(), before);
  editor.tell("didSave", path);
  assert.notDeepEqual(await editor.findings(), before);
  assert.deepEqual(await editor.findings(), coldFindings(editor.folder));
});

test("a file that was opened with an error is still judged as it is edited", async (t) => {
  const editor = await Editor.start(t, { ...clean, [path]: `${clean[path]}\nconst broken = ;\n` });
  editor.open(path);
  editor.replace(path, "greet(name);", interval);
  assert.deepEqual(await editor.faults(), [`uncleared-interval ${path}:6`]);
});
