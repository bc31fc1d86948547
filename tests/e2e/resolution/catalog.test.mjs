import assert from "node:assert/strict";
import { test } from "node:test";

import { Checkout } from "../checkout.mjs";
import { Editor } from "../lsp/editor.mjs";
import { writeFiles } from "../support.mjs";

const catalog = (version) => ({ "pnpm-workspace.yaml": `catalog:\n  agents: ${version}\n` });

// Only from 0.8 on does `agents` keep one of several equal cron schedules.
const scheduler = {
  ...catalog("0.8.0"),
  "package.json": '{ "dependencies": { "agents": "catalog:" } }',
  "room.ts": `import { Agent } from "agents";

export class Room extends Agent {
  async onStart() {
    await this.schedule("0 3 * * *", "tidy");
  }
  tidy() {}
}
`,
};

test("--staged judges by a staged catalog", (t) => {
  const checkout = Checkout.of(t, scheduler);
  assert.deepEqual(checkout.faults([]), []);
  checkout.stage(catalog("0.7.0"));
  checkout.write(catalog("0.8.0"));
  assert.deepEqual(checkout.faults(["--staged"]), ["startup-alarm room.ts"]);
});

test("the editor watches the catalog, and judges again when it changes", async (t) => {
  const capabilities = { workspace: { didChangeWatchedFiles: { dynamicRegistration: true } } };
  const editor = await Editor.start(t, scheduler, { capabilities });
  assert.match(JSON.stringify(editor.calls("client/registerCapability")), /pnpm-workspace\.yaml/);
  assert.deepEqual(await editor.faults(), []);
  writeFiles(editor.folder, catalog("0.7.0"));
  await editor.noticeDisk();
  assert.deepEqual(await editor.faults(), ["startup-alarm room.ts:5"]);
});
