import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { test } from "node:test";
import { framed } from "../../../tools/dev/lsp-client.mjs";
import { durableTidy, temporaryProject } from "../support.mjs";
import { Editor, coldFindings } from "./editor.mjs";
import { below, clean, interval, leaky, leakyRoom, room } from "./project.mjs";

const published = "textDocument/publishDiagnostics";
const leak = "uncleared-interval src/room.ts:6";

test("requests are refused before initialize and after shutdown", async (t) => {
  const editor = Editor.spawn(t, temporaryProject(t, clean));
  await assert.rejects(editor.settle(), { code: -32002 });
  await editor.initialize();
  await assert.rejects(editor.initialize(), { code: -32600 });
  assert.equal(await editor.request("shutdown"), null);
  await assert.rejects(editor.settle(), { code: -32600 });
  editor.send({ method: "exit" });
  assert.equal(await editor.exited, 0);
});

test("without shutdown, exit or the end of input gives status 1", async (t) => {
  const editor = await Editor.start(t, clean);
  editor.send({ method: "exit" });
  assert.equal(await editor.exited, 1);
  assert.equal(durableTidy(["lsp", "--stdio"], { input: "" }).status, 1);
});

for (const [isShutDown, status] of [[false, 1], [true, 0]])
  test(`with its input open, the server ends with its editor, with status ${status}`, { timeout: 60_000 }, async (t) => {
    const parent = spawn("cat");
    t.after(() => parent.kill());
    const editor = await Editor.start(t, leaky, { processId: parent.pid });
    assert.deepEqual(await editor.faults(), [leak]);
    if (isShutDown) await editor.request("shutdown");
    parent.kill();
    assert.equal(await editor.exited, status);
  });

test("a processId that names no process at the start is not watched", async (t) => {
  for (const processId of [spawnSync("true").pid, null, 0, -1, 2 ** 40, "7"])
    assert.deepEqual(await (await Editor.start(t, leaky, { processId })).faults(), [leak]);
});

test("rules can be selected, and a mistyped one is refused at once", async (t) => {
  const editor = Editor.spawn(t, temporaryProject(t, leaky), ["--ignore", "uncleared-*"]);
  await editor.initialize();
  assert.deepEqual(await editor.faults(), []);
  const { status, stderr } = durableTidy(["lsp", "--select", "uncleared-intervl"], { input: "" });
  assert.equal(status, 2);
  assert.match(stderr, /uncleared-interval/);
});

test("each malformed message gets its error, and the server goes on", async (t) => {
  const editor = await Editor.start(t, leaky);
  for (const [bytes, code, id] of [
    [framed("{ not json"), -32700, null],
    [framed(""), -32700, null],
    [framed(`{"id":1e999}`), -32700, null],
    [framed("[".repeat(100_000)), -32700, null],
    [framed("[".repeat(100_000) + "]".repeat(100_000)), -32600, null],
    [framed(`{"id":{},"method":"shutdown"}`), -32600, null],
    [framed(`{"id":"a","method":7}`), -32600, "a"],
    [framed(`{"id":"b","method":"textDocument/rename"}`), -32601, "b"],
    [framed(`{"id":"c","method":"$/unheard"}`), -32601, "c"],
    [framed(`{"id":"d","method":"textDocument/hover","params":{}}`), -32602, "d"],
    [framed(`{"id":"e","method":"textDocument/hover","params":${"[".repeat(100_000) + "]".repeat(100_000)}}`), -32602, "e"],
    ["Content-Type: text/plain\r\n\r\n{}", -32700, null],
    ["Content-Length: -1\r\n\r\n", -32700, null],
    ["Content-Length: 99999999999\r\n\r\n{}", -32700, null],
    [`Content-Length: 3\r\n\r\n{"id":1,"method":"shutdown"}`, -32700, null],
  ]) {
    editor.server.stdin.write(bytes);
    const answer = await editor.next((it) => it.error);
    assert.deepEqual([answer.error.code, answer.id], [code, id], String(bytes).slice(0, 80));
    assert.deepEqual(await editor.faults(), [leak]);
  }
});

test("a malformed change is logged, and leaves the document as it was", async (t) => {
  const editor = await Editor.start(t, leaky);
  editor.open("src/room.ts");
  const textDocument = { uri: editor.uri("src/room.ts"), version: 2 };
  editor.send(
    { method: "unheard/notification" },
    { method: "textDocument/didChange", params: { textDocument, contentChanges: [{ text: "" }, { text: 1 }] } },
  );
  assert.deepEqual(await editor.faults(), [leak]);
  assert.equal(editor.calls("window/logMessage").length, 1);
});

test("stray bytes and half a surrogate pair do not lose the message", async (t) => {
  const editor = await Editor.start(t, clean);
  const textDocument = { uri: editor.uri("src/room.ts"), version: 1, text: `// \ud83d \xff\n${leakyRoom}` };
  const body = JSON.stringify({ method: "textDocument/didOpen", params: { textDocument } });
  editor.server.stdin.write(framed(Buffer.from(body, "latin1")));
  assert.deepEqual(await editor.faults(), ["uncleared-interval src/room.ts:7"]);
});

test("a request that is cancelled while it waits is answered as cancelled", async (t) => {
  const editor = await Editor.start(t, clean);
  editor.send({ id: "x", method: "durable-tidy/wakeGraph" }, { method: "$/cancelRequest", params: { id: "x" } });
  assert.equal((await editor.next((it) => it.id === "x")).error.code, -32800);
});

test("nothing is published for a version that has been overtaken", async (t) => {
  const editor = await Editor.start(t, clean);
  editor.open("src/room.ts");
  await editor.settle();
  editor.received.length = 0;
  const at = room.indexOf("greet(name)");
  const textDocument = { uri: editor.uri("src/room.ts") };
  editor.send(
    editor.splice("src/room.ts", at, at, interval),
    { id: "pull", method: "textDocument/diagnostic", params: { textDocument } },
    { id: "graph", method: "durable-tidy/wakeGraph" },
    editor.splice("src/room.ts", at, at + interval.length, ""),
  );
  await editor.settle();
  assert.deepEqual(editor.calls(published), [{ ...textDocument, version: 3, diagnostics: [] }]);
  const { code, data } = editor.received.find((it) => it.id === "pull").error;
  assert.deepEqual([code, data], [-32802, { retriggerRequest: true }]);
});

test("a client that pulls gets open files by asking, and the others pushed", async (t) => {
  const capabilities = { textDocument: { diagnostic: {} }, workspace: { diagnostics: { refreshSupport: true } } };
  const editor = await Editor.start(t, leaky, { capabilities });
  assert.equal(editor.announced.diagnosticProvider.interFileDependencies, true);
  assert.deepEqual(await editor.faults(), [leak]);
  editor.open("src/room.ts");
  assert.deepEqual(await editor.faults(), []);

  const pull = (previousResultId) =>
    editor.request("textDocument/diagnostic", { textDocument: { uri: editor.uri("src/room.ts") }, previousResultId });
  const first = await pull();
  assert.deepEqual([first.kind, first.items.map((it) => it.code)], ["full", ["uncleared-interval"]]);
  assert.deepEqual(await pull(first.resultId), { kind: "unchanged", resultId: first.resultId });

  editor.replace("src/room.ts", interval, "greet(name);");
  assert.deepEqual((await pull(first.resultId)).items, []);
  assert.equal(editor.calls("workspace/diagnostic/refresh").length, 0);
  editor.replace("src/room.ts", "greet(name);", interval);
  await pull();
  editor.open("src/index.ts");
  editor.open("durable.ts", `import { Room } from "./src/room";\nexport class Big extends Room { async join() {} }`);
  editor.replace("src/index.ts", `{ Room } from "./room"`, `{ Big as Room } from "../durable"`);
  await editor.settle();
  assert.equal(editor.calls("workspace/diagnostic/refresh").length, 1);
  assert.deepEqual((await pull()).items, []);
});

for (const [encoding, width] of [
  ["utf-16", (text) => text.length],
  ["utf-8", Buffer.byteLength],
])
  test(`positions count ${encoding}, with CRLF and a byte order mark`, async (t) => {
    const general = encoding === "utf-8" ? { positionEncodings: ["utf-16", "utf-8"] } : {};
    const editor = await Editor.start(t, clean, { capabilities: { general } });
    assert.equal(editor.announced.positionEncoding, encoding);
    const lead = "    /* é€😀 */ ";
    editor.open("src/room.ts", `\ufeff${room.replace("    greet", `${lead}greet`).replaceAll("\n", "\r\n")}`);
    const start = { line: 5, character: width(lead) };
    const textDocument = { uri: editor.uri("src/room.ts"), version: 2 };
    const contentChanges = [{ range: { start, end: { line: 5, character: 999 } }, text: interval }];
    editor.send({ method: "textDocument/didChange", params: { textDocument, contentChanges } });
    await editor.settle();
    assert.deepEqual(
      editor.diagnostics.get(textDocument.uri).map((it) => it.range),
      [{ start, end: { line: 5, character: width(lead) + interval.length - 1 } }],
    );
  });

test("URIs are decoded, and an open file keeps the client's spelling", async (t) => {
  const folder = "a b/é#%41@[x]";
  const editor = await Editor.start(t, below(folder, leaky));
  assert.deepEqual(await editor.findings(), coldFindings(editor.folder));
  const uri = editor.uri(`${folder}/src/room.ts`).replace("%C3%A9", "%c3%a9");
  editor.send({ method: "textDocument/didOpen", params: { textDocument: { uri, version: 1, text: `\n${leakyRoom}` } } });
  assert.deepEqual(await editor.faults(), [`uncleared-interval ${folder}/src/room.ts:7`]);
  assert.equal(editor.diagnostics.get(uri).length, 1);
});
