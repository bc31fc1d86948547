import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { Client, positionAt } from "../../../tools/dev/lsp-client.mjs";
import { binary, durableTidy, temporaryProject } from "../support.mjs";

export const capabilities = {
  textDocument: {
    hover: { contentFormat: ["markdown"] },
    codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: ["quickfix"] } } },
  },
};

const place = (path, { start, end }) =>
  `${path}:${start.line + 1}:${start.character + 1}-${end.line + 1}:${end.character + 1}`;

/** What a cold `check` finds, in the form of `Editor.findings`. */
export function coldFindings(folder, options = []) {
  const { stdout, stderr } = durableTidy(["check", "--format", "json", ...options], { cwd: folder });
  assert.equal(stderr, "");
  const at = (it) => `${it.path}:${it.line}:${it.column}-${it.endLine}:${it.endColumn}`;
  const story = (it) => it.evidence.map((step) => `\n  ${at(step)} ${step.message}`).join("");
  return JSON.parse(stdout)
    .findings.map((it) => `${at(it)} ${it.severity} ${it.rule} ${it.message}${story(it)}`)
    .sort();
}

/** A client with the habits of a person at an editor. */
export class Editor extends Client {
  received = [];

  static spawn(test, folder, options) {
    const editor = new Editor(binary, folder, options);
    editor.on("message", (message) => editor.received.push(message));
    test.after(() => editor.server.kill());
    return editor;
  }

  static async start(test, files, params = {}) {
    const editor = Editor.spawn(test, temporaryProject(test, files));
    editor.announced = (await editor.initialize({ capabilities, ...params })).capabilities;
    await editor.settle();
    return editor;
  }

  pathOf = (uri) => relative(this.folder, fileURLToPath(uri));
  textOf = (path) => this.documents.get(path).text;
  calls = (method) => this.received.filter((it) => it.method === method).map((it) => it.params);

  open(path, text = readFileSync(join(this.folder, path), "utf8")) {
    super.open(path, text);
  }

  replace(path, before, after) {
    const start = this.textOf(path).indexOf(before);
    assert.notEqual(start, -1, `${path} has no ${before}`);
    this.send(this.splice(path, start, start + before.length, after));
  }

  /** The server publishes what is due before it answers a request. */
  async settle() {
    await this.request("textDocument/hover", { textDocument: { uri: "untitled:1" }, position: { line: 0, character: 0 } });
  }

  async noticeDisk() {
    this.send({ method: "workspace/didChangeWatchedFiles", params: { changes: [] } });
    await this.settle();
  }

  #all() {
    return [...this.diagnostics].flatMap(([uri, list]) => list.map((it) => ({ ...it, path: this.pathOf(uri) })));
  }

  async findings() {
    await this.settle();
    const story = (it) =>
      it.relatedInformation
        .map(({ location, message }) => `\n  ${place(this.pathOf(location.uri), location.range)} ${message}`)
        .join("");
    const severities = [undefined, "error", "warning", "note"];
    return this.#all()
      .map((it) => `${place(it.path, it.range)} ${severities[it.severity]} ${it.code} ${it.message}${story(it)}`)
      .sort();
  }

  /** As "rule path:line", without notes. */
  async faults() {
    await this.settle();
    const faults = this.#all().filter((it) => it.severity < 3);
    return faults.map((it) => `${it.code} ${it.path}:${it.range.start.line + 1}`).sort();
  }

  /** Waits, sending nothing, until the file has a finding of that rule, or has none. */
  async until(path, rule, isPresent = true) {
    const holds = () => (this.diagnostics.get(this.uri(path)) ?? []).some((it) => it.code === rule) === isPresent;
    if (!holds()) await this.next(holds);
  }

  #positionOf(path, words) {
    assert.ok(this.textOf(path).includes(words));
    return positionAt(this.textOf(path), this.textOf(path).indexOf(words));
  }

  async hover(path, words) {
    const params = { textDocument: { uri: this.uri(path) }, position: this.#positionOf(path, words) };
    return (await this.request("textDocument/hover", params))?.contents.value;
  }

  actions(path, words, only) {
    const start = this.#positionOf(path, words);
    const params = { textDocument: { uri: this.uri(path) }, range: { start, end: start } };
    return this.request("textDocument/codeAction", { ...params, context: { diagnostics: [], only } });
  }

  apply(action) {
    for (const [uri, edits] of Object.entries(action.edit.changes)) {
      const path = this.pathOf(uri);
      const lines = this.textOf(path).split(/(?<=\n)/);
      const offset = ({ line, character }) => lines.slice(0, line).join("").length + character;
      const ordered = edits.toSorted((a, b) => offset(a.range.start) - offset(b.range.start)).reverse();
      for (const { range, newText } of ordered) this.send(this.splice(path, offset(range.start), offset(range.end), newText));
    }
  }
}
