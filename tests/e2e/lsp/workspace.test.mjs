import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { exportsAll, repository, temporaryProject, writeFiles } from "../support.mjs";
import { Editor, coldFindings } from "./editor.mjs";
import { below, clean, config, helper, importLine, interval, leaky, leakyRoom } from "./project.mjs";

const leak = "uncleared-interval src/room.ts:6";
const leakyHelper = helper.replace("console.log(name);", interval);
// Whether `deleteAll` leaves the alarm behind depends on the date.
const deleting = `${importLine}export class Room extends DurableObject {
  start() { return this.ctx.storage.setAlarm(Date.now() + 86_400_000); }
  cancel() { return this.ctx.storage.deleteAll(); }
  async alarm() { await this.env.MAIL.send(await this.ctx.storage.get("address")); }
}
`;
// A test that waits for the server to notice something must fail rather than hang.
const patiently = { timeout: 120_000 };

test("with no file open, the findings and their evidence are those of check", async (t) => {
  const folder = temporaryProject(t);
  cpSync(join(repository, "testdata/demo"), folder, { recursive: true });
  const editor = Editor.spawn(t, folder);
  await editor.initialize();
  assert.ok((await editor.faults()).length >= 4);
  assert.deepEqual(await editor.findings(), coldFindings(folder));
});

test("unsaved text is judged, and closing goes back to the disk", async (t) => {
  const editor = await Editor.start(t, clean);
  editor.open("src/room.ts");
  assert.deepEqual(await editor.faults(), []);
  editor.replace("src/room.ts", "greet(name);", interval);
  assert.deepEqual(await editor.faults(), [leak]);
  editor.tell("didClose", "src/room.ts");
  assert.deepEqual(await editor.faults(), []);
});

test("editing a helper changes the findings of a file that is not open", async (t) => {
  const started = leakyRoom.replace(interval, `greet(${interval.slice(0, -1)});`);
  const editor = await Editor.start(t, { ...clean, "src/room.ts": started });
  assert.deepEqual(await editor.faults(), [leak]);
  editor.open("src/helper.ts");
  editor.replace("src/helper.ts", "console.log", "clearInterval");
  assert.deepEqual(await editor.faults(), []);
});

for (const name of ["wrangler.toml", "wrangler.json", "wrangler.jsonc"])
  test(`editing the date in ${name} changes findings there and in the source`, async (t) => {
    const json = `{ "name": "chat", "main": "src/index.ts", "compatibility_date": "2026-10-01",
      "durable_objects": { "bindings": [{ "name": "ROOM", "class_name": "Room" }] },
      "migrations": [{ "tag": "v1", "new_sqlite_classes": ["Room"] }] }`;
    const files = { ...clean, "src/room.ts": deleting };
    delete files["wrangler.toml"];
    const editor = await Editor.start(t, { ...files, [name]: name.endsWith("toml") ? config : json });
    const before = await editor.findings();
    editor.open(name);
    editor.replace(name, "2026-10-01", "2025-01-01");
    const after = await editor.findings();
    for (const path of [name, "src/room.ts"]) {
      const isThere = (finding) => finding.startsWith(path);
      assert.notDeepEqual(after.filter(isThere), before.filter(isThere), path);
    }
    writeFiles(editor.folder, { [name]: editor.textOf(name) });
    assert.deepEqual(after, coldFindings(editor.folder));
  });

test("a file that was never saved counts, in a folder that does not exist yet", async (t) => {
  const editor = await Editor.start(t, { ...clean, ...exportsAll });
  editor.open("new/deep/hall.ts", leakyRoom.replaceAll("Room", "Hall"));
  assert.deepEqual(await editor.faults(), ["uncleared-interval new/deep/hall.ts:6"]);
  editor.tell("didClose", "new/deep/hall.ts");
  assert.deepEqual(await editor.faults(), []);
});

test("a client that watches nothing sees a branch switch, a new config and a deletion", patiently, async (t) => {
  const folder = temporaryProject(t, clean);
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: folder, stdio: "pipe" });
  git("init", "--initial-branch", "main");
  git("add", ".");
  git("commit", "--message", "clean");
  git("switch", "--create", "leaky");
  writeFiles(folder, leaky);
  git("commit", "--all", "--message", "leaky");
  const editor = Editor.spawn(t, folder);
  await editor.initialize();
  assert.deepEqual(await editor.faults(), [leak]);
  assert.deepEqual(editor.calls("client/registerCapability"), []);

  git("switch", "main");
  await editor.until("src/room.ts", "uncleared-interval", false);
  writeFiles(folder, below("more", { ...clean, "wrangler.toml": config.replace("2026-10-01", "2024-01-01") }));
  await editor.until("more/wrangler.toml", "old-compatibility-date");
  rmSync(join(folder, "more"), { recursive: true });
  await editor.until("more/wrangler.toml", "old-compatibility-date", false);
});

test("a script that starts to deploy a placeholder environment brings its fault", async (t) => {
  const editor = await Editor.start(t, {
    Makefile: "ship:\n\twrangler deploy\n",
    "wrangler.toml": `${config}\n[env.live]\n`,
    "src/index.ts": 'export class Room {}\nexport default { fetch: (request, env) => env.ROOM.getByName("a").fetch(request) };\n',
  });
  assert.deepEqual(await editor.faults(), []);
  writeFiles(editor.folder, { Makefile: "ship:\n\twrangler deploy --env live\n" });
  await editor.noticeDisk();
  assert.match((await editor.faults()).join(), /^missing-env-binding wrangler\.toml:\d+$/);
});

test("a client that can watch files is asked to", async (t) => {
  const capabilities = { workspace: { didChangeWatchedFiles: { dynamicRegistration: true } } };
  const editor = await Editor.start(t, clean, { capabilities });
  assert.equal(editor.calls("client/registerCapability")[0].registrations[0].method, "workspace/didChangeWatchedFiles");
  writeFiles(editor.folder, { "src/helper.ts": leakyHelper });
  await editor.noticeDisk();
  assert.deepEqual(await editor.faults(), ["uncleared-interval src/helper.ts:2"]);
});

test("settings apply, and a mistake in them is shown once", async (t) => {
  const editor = await Editor.start(t, leaky);
  const settle = async (settings) => {
    writeFiles(editor.folder, { "durable-tidy.toml": settings });
    await editor.noticeDisk();
    return editor.faults();
  };
  assert.deepEqual(await settle(`ignore = ["uncleared-interval"]`), []);
  await settle(`ignroe = []`);
  await editor.noticeDisk();
  assert.equal(editor.calls("window/showMessage").length, 1);
  assert.match(editor.calls("window/showMessage")[0].message, /durable-tidy\.toml:1.*ignroe/);
  assert.deepEqual(await settle(""), [leak]);
});

test("a package's own settings apply as they come, change and go", async (t) => {
  const editor = await Editor.start(t, {
    ...below("a", { ...clean, "src/helper.ts": 'export { greet } from "kit";' }),
    ...below("b", leaky),
    "node_modules/kit/index.js": `export function greet(name) { ${interval} }`,
  });
  const settle = async (files) => {
    writeFiles(editor.folder, files);
    await editor.noticeDisk();
    return editor.faults();
  };
  const inB = "uncleared-interval b/src/room.ts:6";
  assert.deepEqual(await editor.faults(), [inB]);
  assert.deepEqual(await settle({ "b/durable-tidy.toml": 'exclude = ["src/"]' }), []);
  assert.deepEqual(await settle({ "a/durable-tidy.toml": 'read-packages = ["kit"]' }), ["uncleared-interval node_modules/kit/index.js:1"]);
  rmSync(join(editor.folder, "b/durable-tidy.toml"));
  assert.deepEqual(await settle({ "a/durable-tidy.toml": "" }), [inB]);
});

test("folders come and go, and overlapping ones give each finding once", async (t) => {
  const editor = Editor.spawn(t, temporaryProject(t, { ...below("a", leaky), ...below("b", leaky), ...below("c", leaky) }));
  const folders = (...names) => names.map((name) => ({ uri: editor.uri(name), name }));
  const leaks = (...names) => names.map((name) => `uncleared-interval ${name}/src/room.ts:6`);
  await editor.initialize({ workspaceFolders: folders("a", "a/src", "b") });
  assert.deepEqual(await editor.faults(), leaks("a", "b"));
  const event = { added: folders("c"), removed: folders("b") };
  editor.send({ method: "workspace/didChangeWorkspaceFolders", params: { event } });
  assert.deepEqual(await editor.faults(), leaks("a", "c"));
});

test("in a monorepo, the open file's findings come first and the others follow", async (t) => {
  const worker = { ...leaky, "package.json": "{}" };
  const editor = Editor.spawn(t, temporaryProject(t, { ...below("a", worker), ...below("b", worker) }));
  const textDocument = { uri: editor.uri("b/src/room.ts"), version: 1, text: leakyRoom };
  editor.send(
    { id: "start", method: "initialize", params: { rootUri: editor.uri("."), capabilities: {} } },
    { method: "textDocument/didOpen", params: { textDocument } },
  );
  assert.deepEqual(await editor.findings(), coldFindings(editor.folder));
  assert.deepEqual(
    editor.calls("textDocument/publishDiagnostics").map((it) => [editor.pathOf(it.uri), it.diagnostics.length]),
    [["b/src/room.ts", 1], ["a/src/room.ts", 1]],
  );
});

test("with no workspace, a file is judged with the project around it", async (t) => {
  const files = { ...below("worker", { ...clean, "src/helper.ts": leakyHelper }), "notes/room.ts": leakyRoom.replace("class Room", "class Sketch") };
  const editor = await Editor.start(t, files, { rootUri: null });
  assert.deepEqual(await editor.faults(), []);
  editor.open("worker/src/room.ts");
  assert.deepEqual(await editor.findings(), coldFindings(editor.folder, ["worker/src/room.ts"]));
  assert.deepEqual(await editor.faults(), ["uncleared-interval worker/src/helper.ts:2"]);
  editor.tell("didClose", "worker/src/room.ts");
  editor.open("notes/room.ts");
  assert.deepEqual(await editor.faults(), ["uncleared-interval notes/room.ts:6"]);
});

test("a buffer past the size limit is passed over aloud", async (t) => {
  const editor = await Editor.start(t, leaky);
  editor.open("src/helper.ts");
  editor.replace("src/helper.ts", "export", `${" ".repeat(40 << 20)}export`);
  assert.ok((await editor.findings()).some((it) => /^src\/helper.ts.* not-analyzed .*limit/.test(it)));
  assert.deepEqual(await editor.faults(), [leak]);
});
