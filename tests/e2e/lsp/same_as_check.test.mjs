// After any sequence of edits, creations and deletions, the server's findings are those of a cold `check`.
// SEEDS=100 runs more sequences, and SEED=7 repeats one.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { repository, temporaryProject, writeFiles } from "../support.mjs";
import { Editor, coldFindings } from "./editor.mjs";
import { interval } from "./project.mjs";

const isSource = (path) => /\.[cm]?[jt]sx?$|wrangler[^/]*$/.test(path);

/** The tiny projects that have a config, each as pairs of path and text. */
const projects = readdirSync(join(repository, "testdata/cases"), { recursive: true })
  .filter((name) => name.endsWith(".txtar"))
  .sort()
  .map((name) => readFileSync(join(repository, "testdata/cases", name), "utf8"))
  .map((text) => [...text.matchAll(/^-- (.+) --\n([^]*?)(?=^-- .+ --$|$(?![^]))/gm)].map((it) => it.slice(1)))
  .map((files) => files.filter(([path]) => !path.startsWith("before/")))
  .filter((files) => files.length > 2 && files.some(([path]) => /^wrangler/.test(path)));

class Session {
  /** What is on disk. */
  disk = new Map();
  /** What each path first held. */
  originals = new Map();

  constructor(editor, seed) {
    this.editor = editor;
    this.state = seed;
  }

  below(limit) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  pick(items) {
    const all = [...items];
    return all[this.below(all.length)];
  }

  write(path, text) {
    // Through a temporary file, so that the server never reads half of it.
    writeFiles(this.editor.folder, { [`${path}.tmp`]: text });
    renameSync(join(this.editor.folder, `${path}.tmp`), join(this.editor.folder, path));
    this.disk.set(path, text);
    if (!this.originals.has(path)) this.originals.set(path, text);
  }

  remove(path) {
    rmSync(join(this.editor.folder, path), { recursive: true, force: true });
    for (const it of this.disk.keys()) if (`${it}/`.startsWith(`${path}/`)) this.disk.delete(it);
  }

  addProject() {
    const folder = this.pick(["a", "b", "c"]);
    for (const [path, text] of this.pick(projects)) this.write(`${folder}/${path}`, text);
  }

  /** A change to the text, as the start, end and new text. Some break the syntax. */
  change(path, text) {
    const over = (pattern, make) => () => {
      const match = this.pick(text.matchAll(pattern));
      return match ? [match.index, match.index + match[0].length, make(match[0])] : [0, 0, "\n"];
    };
    return this.pick([
      over(/^.*;\n/gm, () => ""),
      // `^` would also match between CR and LF, where an editor has no position.
      over(/[^\n]*\n/g, (line) => line + line),
      over(/\) \{\n/g, (it) => `${it}/* é😀 */ ${interval}\r\n`),
      over(/\) \{\n/g, (it) => `${it}// durable-tidy-disable-next-line uncleared-interval -- fine\n`),
      over(/await /g, () => "void "),
      over(/\d{4}-\d\d-\d\d/g, () => this.pick(["2024-01-01", "2026-10-01", "2026-12-01"])),
      over(/\b\d[\d_]*\b/g, () => this.pick(["0", "5000", "3600000"])),
      over(/\b[A-Za-z]{4,}\b/g, () => this.pick(text.match(/\b[A-Za-z]{4,}\b/g))),
      over(/[{}()"]/g, () => ""),
      () => [0, text.length, this.originals.get(path) ?? ""],
    ])();
  }

  step() {
    const { editor } = this;
    const anyPath = this.pick(this.originals.keys());
    const source = this.pick([...this.originals.keys()].filter(isSource));
    const open = this.pick(editor.documents.keys());
    const edit = () => open && editor.send(editor.splice(open, ...this.change(open, editor.textOf(open))));
    const editOnDisk = () => {
      const text = this.disk.get(anyPath) ?? this.originals.get(anyPath);
      const [start, end, inserted] = isSource(anyPath) ? this.change(anyPath, text) : [0, 0, ""];
      this.write(anyPath, text.slice(0, start) + inserted + text.slice(end));
    };
    const aside = {
      ".gitignore": ["a/src/\n", "index.*\n", ""],
      "durable-tidy.toml": [`select = ["all"]`, `exclude = ["b"]`, "[rules.awaited-job]\nretry-attempts = 0", ""],
    };
    this.pick([
      ...Array(6).fill(edit),
      ...Array(2).fill(editOnDisk),
      ...Array(2).fill(() => editor.documents.has(source) || editor.open(source, this.disk.get(source) ?? this.originals.get(source))),
      () => open && editor.tell("didClose", open),
      () => this.remove(this.below(4) ? anyPath : dirname(source)),
      () => this.addProject(),
      () => {
        const [path, texts] = this.pick(Object.entries(aside));
        writeFiles(editor.folder, { [path]: this.pick(texts) });
        this.disk.set(path, readFileSync(join(editor.folder, path), "utf8"));
      },
    ])();
  }

  /** Returns how many findings there are. */
  async compare(t) {
    const { editor } = this;
    const copy = temporaryProject(t, Object.fromEntries(this.disk));
    for (const [path, { text }] of editor.documents) writeFiles(copy, { [path]: text });
    const expected = coldFindings(copy);
    // Text that does not parse is held back until it is saved by hand. That changes nothing else.
    for (const path of editor.documents.keys()) editor.tell("didSave", path);
    await editor.noticeDisk();
    assert.deepEqual(await editor.findings(), expected);
    return expected.length;
  }
}

const { SEED, SEEDS = 12 } = process.env;
for (const seed of SEED ? [Number(SEED)] : Array.from({ length: Number(SEEDS) }, (_, i) => i + 1))
  test(`seed ${seed}`, async (t) => {
    const editor = Editor.spawn(t, temporaryProject(t));
    const session = new Session(editor, Math.imul(seed, 2654435761));
    for (let i = 0; i < 3; i++) session.addProject();
    await editor.initialize();
    let findings = 0;
    for (let round = 0; round < 40; round++) {
      for (let steps = 1 + session.below(4); steps > 0; steps--) session.step();
      findings += await session.compare(t);
    }
    assert.ok(findings > 0);
    assert.equal(await editor.stop(), 0);
  });
