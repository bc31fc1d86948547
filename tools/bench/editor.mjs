// Types into the analysed class file nearest to 2,000 lines, and times the language server's answers.
import { readFileSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { Client } from "../lsp/client.mjs";

const [binary, ...repositories] = process.argv.slice(2);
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

/** Files that define a class, nearest in length first, each with the start of an async method's body. @param {string} folder */
function candidatesIn(folder) {
  const definition = /^export (?:default |abstract )?class /m;
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.endsWith(".ts"))
    .map((entry) => join(entry.parentPath, entry.name).slice(folder.length + 1))
    .flatMap((path) => {
      const text = readFileSync(join(folder, path), "utf8");
      const start = text.search(definition);
      const method = start < 0 ? null : /^[ \t]+(?:override )?async \w+\(.*\{\n/m.exec(text.slice(start));
      return method ? [{ path, text, lines: text.split("\n").length, at: start + method.index + method[0].length }] : [];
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
 * @param {Client} client */
async function chooseFile(client) {
  for (const file of candidatesIn(client.folder)) {
    client.open(file.path, file.text);
    if ((await edit(client, file.path, file.at, file.at, probe)).showsProbe) return file;
    client.tell("didClose", file.path);
  }
  throw new Error(`no Durable Object class was found in ${client.folder}`);
}

/** @param {number[]} values */
const median = (values) => percentile(values, 0.5);

for (const folder of repositories.map((it) => resolve(it))) {
  const client = new Client(binary, folder);
  const began = performance.now();
  await client.initialize();
  // A request is answered once the whole folder has been judged.
  await client.request("textDocument/diagnostic", { textDocument: { uri: client.uri(".") } });
  const whole = [performance.now() - began, processorTime(client)];
  const file = await chooseFile(client);
  console.log(`${basename(folder)}: ${file.path}, ${file.lines} lines\n${row("Milliseconds", "Wall", "CPU")}`);

  const runs = [];
  while (runs.length < starts) runs.push(await timeStart(folder, file));
  console.log(row("Start to the open file's findings", median(runs.map((it) => it.wall)), median(runs.map((it) => it.processor))));
  console.log(row("Start to all findings", ...whole));
  const { walls, processor } = await type(client, file, timedEdits);
  console.log(row("Edit: median wall, mean CPU", median(walls), processor));
  console.log(row("Edit: 95th percentile", percentile(walls, 0.95), ""));

  const sizes = [residentMegabytes(client)];
  while (sizes.length <= 4) {
    await type(client, file, 10 * Math.ceil(longRun / 40));
    sizes.push(residentMegabytes(client));
  }
  console.log(`Resident MB, at each quarter of ${longRun} more edits: ${sizes.map((it) => it.toFixed(1)).join(", ")}\n`);
  await client.stop();
}
