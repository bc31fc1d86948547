import assert from "node:assert/strict";
import { test } from "node:test";
import { Editor, capabilities } from "./editor.mjs";
import { arming, clean, config, importLine, interval, leaky, leakyRoom } from "./project.mjs";
import { exportsAll } from "../support.mjs";

const path = "src/room.ts";
const suppression = (actions) => actions.find((it) => it.title.startsWith("Suppress"));

test("a fix is offered at its finding, and clears it", async (t) => {
  const editor = await Editor.start(t, arming);
  editor.open(path);
  assert.deepEqual(await editor.actions(path, "import", ["quickfix"]), []);
  const [fix] = await editor.actions(path, "setAlarm");
  assert.deepEqual([fix.kind, fix.diagnostics[0].code], ["quickfix", "startup-alarm"]);
  editor.apply(fix);
  assert.match(editor.textOf(path), /getAlarm/);
  assert.deepEqual(await editor.faults(), []);
});

test("fix all takes every safe fix of the file, and no unsafe one", async (t) => {
  const awaiting = `export class Jobs extends DurableObject {
  async submit(job) {
    await this.ctx.storage.put("job", job);
    await this.run(job);
    return { accepted: true };
  }
  async run(job) {
    for (const part of job.parts) await fetch(part);
  }
}
`;
  const beating = (name) => `export class ${name} extends DurableObject {
  async send(url) {
    const beat = setInterval(() => console.log("busy"), 1000);
    await fetch(url);
    clearInterval(beat);
  }
}
`;
  const editor = await Editor.start(t, { ...clean, ...exportsAll, [path]: importLine + beating("Room") + beating("Hall") + awaiting });
  editor.open(path);
  const rules = async () => (await editor.faults()).map((it) => it.split(" ")[0]);
  assert.deepEqual(await rules(), ["awaited-job", "uncleared-interval", "uncleared-interval"]);
  assert.equal((await editor.actions(path, "setInterval", ["quickfix"]))[0].isPreferred, true);
  const [unsafe] = await editor.actions(path, "this.run", ["quickfix"]);
  assert.match(unsafe.title, /review the result/);
  assert.equal(unsafe.isPreferred, false);
  const actions = await editor.actions(path, "setInterval", ["source.fixAll"]);
  assert.equal(actions.length, 1);
  editor.apply(actions[0]);
  assert.deepEqual(await rules(), ["awaited-job"]);
});

test("edits name the version that they are for, if the client checks it", async (t) => {
  const workspace = { workspaceEdit: { documentChanges: true } };
  const editor = await Editor.start(t, arming, { capabilities: { ...capabilities, workspace } });
  editor.open(path);
  editor.replace(path, "export", "\nexport");
  const [{ edit }] = await editor.actions(path, "setAlarm");
  assert.deepEqual(edit.documentChanges[0].textDocument, { uri: editor.uri(path), version: 2 });
});

test("a suppression keeps the indentation and the line ends", async (t) => {
  const editor = await Editor.start(t, { ...clean, [path]: leakyRoom.replaceAll("\n", "\r\n") });
  editor.open(path);
  editor.apply(suppression(await editor.actions(path, "setInterval")));
  assert.match(editor.textOf(path), /\{\r\n {4}\/\/ durable-tidy-disable-next-line uncleared-interval -- .+\r\n {4}setInterval/);
  assert.deepEqual(await editor.findings(), []);
});

test("a suppression is not put inside a template", async (t) => {
  const editor = await Editor.start(t, { ...clean, [path]: leakyRoom.replace(interval, `greet(\`a\nb\`); ${interval}`) });
  editor.open(path);
  editor.apply(suppression(await editor.actions(path, "setInterval")));
  assert.match(editor.textOf(path), /`a\nb`\); \/\* durable-tidy-disable-line /);
  assert.deepEqual(await editor.findings(), []);
});

test("a finding in a TOML config can be fixed or suppressed", async (t) => {
  for (const choose of [(actions) => actions[0], suppression]) {
    const editor = await Editor.start(t, { ...clean, "wrangler.toml": config.replace("2026-10-01", "2026-03-01") });
    editor.open("wrangler.toml");
    assert.equal((await editor.findings()).length, 1);
    editor.apply(choose(await editor.actions("wrangler.toml", "2026")));
    assert.deepEqual(await editor.findings(), []);
  }
});

test("hover explains a finding, with its cost", async (t) => {
  const editor = await Editor.start(t, leaky);
  editor.open(path);
  assert.match(await editor.hover(path, "setInterval"), /^\*\*uncleared-interval:\*\* [^]*\*\*Cost:\*\* .*\$\d[^]*\*\*Help:/);
  assert.doesNotMatch(await editor.hover(path, "setInterval"), /environments/);
  assert.equal(await editor.hover(path, "import"), undefined);

  const plain = await Editor.start(t, leaky, { capabilities: {} });
  plain.open(path);
  assert.match(await plain.hover(path, "setInterval"), /^uncleared-interval: [^]*\nCost: /);
});

test("hover on the date gives keep-alive for each environment, and names stay text", async (t) => {
  const environments = `
[env.old]
compatibility_date = "2025-01-01"
[env.flagged]
compatibility_date = "2025-01-01"
compatibility_flags = ["durable_object_io_tasks_prevent_eviction"]
[env.out]
compatibility_flags = ["durable_object_io_tasks_do_not_prevent_eviction"]
[env."a\`![b](c)"]
compatibility_date = "soon"
`;
  const editor = await Editor.start(t, { ...clean, "wrangler.toml": config + environments });
  editor.open("wrangler.toml");
  const text = await editor.hover("wrangler.toml", "compatibility_date");
  for (const line of [/top-level`: in force/, /old`: not in force/, /flagged`: in force/, /out`: not in force/, /unknown/])
    assert.match(text, line);
  assert.doesNotMatch(text.replace(/(`+).*?\1/g, ""), /!\[/);
});

test("the wake graph is drawn from unsaved text", async (t) => {
  const editor = await Editor.start(t, clean);
  assert.deepEqual(await editor.request("durable-tidy/wakeGraph"), []);
  editor.open(path, arming[path]);
  const [diagram] = await editor.request("durable-tidy/wakeGraph", { textDocument: { uri: editor.uri(path) } });
  assert.equal(diagram.title, "chat");
  assert.match(diagram.mermaid, /^flowchart[^]*15 s/);
});
