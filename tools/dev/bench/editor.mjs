// Types into files of about 2,000 lines, and times the language server's answers.
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { Client } from "../lsp-client.mjs";

const [binary, ...repositories] = process.argv.slice(2).map((it) => resolve(it));
const wantedLines = 2000;
const starts = 5;
const timedEdits = 100;
const longRun = Number(process.env.EDITS ?? 0);
const published = "textDocument/publishDiagnostics";
const probe = `setInterval(() => console.log(0), 1000);`;

/** @param {number[]} values @param {number} share */
const percentile = (values, share) => [...values].sort((a, b) => a - b)[Math.ceil(values.length * share) - 1];

/** @param {Client} client */
const residentMegabytes = ({ server }) =>
  (Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))?.[1]) * 1024) / 1e6;

/** A method of five lines. @param {number} i */
const filler = (i) => `  async added${i}(step: number) {
    const count = (await this.ctx.storage.get<number>("count${i}")) ?? 0;
    if (step > 0) await this.ctx.storage.put("count${i}", count + step);
    return count;
  }
`;

/** The files that define a Durable Object. @param {string} folder @returns {Set<string>} */
function objectFilesIn(folder) {
  const report = execFileSync(binary, ["audit", "--format", "json"], { cwd: folder, encoding: "utf8", maxBuffer: Infinity });
  /** @type {{ classes: { path: string }[] }[]} */
  const workers = JSON.parse(report).workers;
  return new Set(workers.flatMap((worker) => worker.classes.map((it) => it.path)));
}

/** Files that define a class, nearest in length first, each with the start of an async method's body. A shorter
 * one has methods added. @param {string} folder */
function candidatesIn(folder) {
  const definition = /^export (?:default |abstract )?class /m;
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.endsWith(".ts"))
    .map((entry) => join(entry.parentPath, entry.name).slice(folder.length + 1))
    .flatMap((path) => {
      const text = readFileSync(join(folder, path), "utf8");
      const start = text.search(definition);
      const method = start < 0 ? null : /^[ \t]+(?:override )?async \w+\(.*\{\n/m.exec(text.slice(start));
      if (!method) return [];
      const lines = text.split("\n").length;
      const added = Array.from({ length: (wantedLines - lines) / 5 }, (_, i) => filler(i)).join("");
      const before = start + method.index;
      const at = before + added.length + method[0].length;
      return [{ path, lines, at, text: text.slice(0, before) + added + text.slice(before) }];
    })
    .sort((a, b) => Math.abs(a.lines - wantedLines) - Math.abs(b.lines - wantedLines));
}
/** @typedef {ReturnType<typeof candidatesIn>[number]} Candidate */

/** From the start of the process to the open file's diagnostics. @param {string} folder @param {Candidate} file */
async function timeStart(folder, file) {
  const began = performance.now();
  const client = new Client(binary, folder);
  const answer = client.next((it) => it.method === published && it.params.version === 1);
  await client.initialize();
  client.open(file.path, file.text);
  await answer;
  const wall = performance.now() - began;
  client.server.kill();
  await client.exited;
  return wall;
}

/** @param {Client} client @param {string} path @param {number} from @param {number} to @param {string} text */
async function edit(client, path, from, to, text) {
  const change = client.splice(path, from, to, text);
  const { uri, version } = change.params.textDocument;
  const began = performance.now();
  client.send(change);
  const { params } = await client.next(
    (it) => it.method === published && it.params.uri === uri && it.params.version === version,
  );
  const showsProbe = params.diagnostics.some(
    (/** @type {any} */ it) =>
      it.code === "uncleared-interval" && it.range.start.line === change.params.contentChanges[0].range.start.line,
  );
  return { wall: performance.now() - began, showsProbe };
}

/** Each edit leaves new text that parses, so none is cheap. @param {Client} client @param {Candidate} file @param {number} count */
async function type(client, file, count) {
  const digit = file.at + probe.indexOf("0");
  const walls = [];
  for (let i = 1; i <= count; i++) {
    const { wall, showsProbe } = await edit(client, file.path, digit, digit + 1, String(i % 10));
    if (!showsProbe) throw new Error(`the finding in ${file.path} was lost`);
    walls.push(wall);
  }
  return walls;
}

/** @param {(string | number)[]} cells */
const row = (...cells) => `| ${cells.map((it) => (typeof it === "number" ? it.toFixed(0) : it)).join(" | ")} |`;

/** Leaves the probe in the first file where it gets a finding, which shows that the class is analysed.
 * @param {Client} client @param {Candidate[]} candidates */
async function chooseFile(client, candidates) {
  for (const file of candidates) {
    client.open(file.path, file.text);
    if ((await edit(client, file.path, file.at, file.at, probe)).showsProbe) return file;
    client.tell("didClose", file.path);
  }
  throw new Error(`no such class is analysed in ${client.folder}`);
}

/** @param {number[]} values */
const median = (values) => percentile(values, 0.5);

/** @param {string} folder @param {string} kind @param {Candidate[]} candidates @param {number} moreEdits */
async function measure(folder, kind, candidates, moreEdits) {
  const client = new Client(binary, folder);
  const began = performance.now();
  await client.initialize();
  // A request is answered once the whole folder has been judged.
  await client.request("textDocument/diagnostic", { textDocument: { uri: client.uri(".") } });
  const whole = performance.now() - began;
  const file = await chooseFile(client, candidates);
  const runs = [];
  while (runs.length < starts) runs.push(await timeStart(folder, file));
  const walls = await type(client, file, timedEdits);

  const sizes = [residentMegabytes(client)];
  if (moreEdits > 0) {
    await type(client, file, moreEdits);
    sizes.push(residentMegabytes(client));
  }
  const title = `${basename(folder)}, ${kind} in \`${basename(file.path)}\``;
  const memory = sizes.map((it) => it.toFixed(0)).join(" to ");
  console.log(row(title, median(runs), whole, median(walls), percentile(walls, 0.95), memory));
  await client.stop();
}

console.log(row("Edited", "Open file, ms", "All files, ms", "Edit, median", "Edit, 95th percentile", "Resident MB"));
console.log(row("---", ...Array(5).fill("--:")));
for (const folder of repositories) {
  const [candidates, objects] = [candidatesIn(folder), objectFilesIn(folder)];
  await measure(folder, "a class", candidates.filter((it) => objects.has(it.path)), longRun);
  await measure(folder, "a helper", candidates.filter((it) => !objects.has(it.path)), 0);
}
