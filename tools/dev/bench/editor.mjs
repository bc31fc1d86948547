// Types into files of about 2,000 lines, and times the language server's answers.
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { Client } from "../lsp-client.mjs";

const [binary, ...repositories] = process.argv.slice(2).map((it) => resolve(it));
const wantedLines = 2000;
const starts = 5;
const timedEdits = 100;
const longRun = Number(process.env.EDITS ?? 10_000);
const published = "textDocument/publishDiagnostics";
const probe = `setInterval(() => console.log(0), 1000);`;

/** @param {number[]} values @param {number} share */
const percentile = (values, share) => [...values].sort((a, b) => a - b)[Math.ceil(values.length * share) - 1];

/** Of all its threads, in milliseconds, to the nearest 10. @param {Client} client */
function processorTime({ server }) {
  const fields = readFileSync(`/proc/${server.pid}/stat`, "utf8").split(") ")[1].split(" ");
  return 10 * (Number(fields[11]) + Number(fields[12]));
}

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
  const times = { wall: performance.now() - began, processor: processorTime(client) };
  client.server.kill();
  await client.exited;
  return times;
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
  const before = processorTime(client);
  for (let i = 1; i <= count; i++) {
    const { wall, showsProbe } = await edit(client, file.path, digit, digit + 1, String(i % 10));
    if (!showsProbe) throw new Error(`the finding in ${file.path} was lost`);
    walls.push(wall);
  }
  return { walls, processor: (processorTime(client) - before) / count };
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
  const whole = [performance.now() - began, processorTime(client)];
  const file = await chooseFile(client, candidates);
  console.log(`\n${basename(folder)}, ${kind}: ${file.path}, ${file.lines} lines on disk\n${row("Milliseconds", "Wall", "CPU")}`);

  const runs = [];
  while (runs.length < starts) runs.push(await timeStart(folder, file));
  console.log(row("Start to the open file's findings", median(runs.map((it) => it.wall)), median(runs.map((it) => it.processor))));
  console.log(row("Start to all findings", ...whole));
  const { walls, processor } = await type(client, file, timedEdits);
  console.log(row("Edit: median wall, mean CPU", median(walls), processor));
  console.log(row("Edit: 95th percentile", percentile(walls, 0.95), ""));

  const sizes = [residentMegabytes(client)];
  while (moreEdits > 0 && sizes.length <= 4) {
    await type(client, file, 10 * Math.ceil(moreEdits / 40));
    sizes.push(residentMegabytes(client));
  }
  console.log(`Resident MB, at each quarter of ${moreEdits} more edits: ${sizes.map((it) => it.toFixed(1)).join(", ")}`);
  await client.stop();
}

for (const folder of repositories) {
  const [candidates, objects] = [candidatesIn(folder), objectFilesIn(folder)];
  await measure(folder, "a Durable Object", candidates.filter((it) => objects.has(it.path)), longRun);
  await measure(folder, "a helper class", candidates.filter((it) => !objects.has(it.path)), 0);
}
