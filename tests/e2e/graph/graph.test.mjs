import assert from "node:assert/strict";
import { test } from "node:test";
import { readCases } from "../cases.mjs";
import { durableTidy, temporaryProject } from "../support.mjs";

const cases = Object.fromEntries(readCases().map(({ name, files }) => [name, files]));

function graph(t, files, ...options) {
  return durableTidy(["graph", ...options], { cwd: temporaryProject(t, files) });
}

function edges(t, files, ...options) {
  return JSON.parse(graph(t, files, "--format", "json", ...options).stdout).workers.flatMap((worker) => {
    const name = (id) => worker.nodes.filter((node) => node.id === id).map((it) => `${it.class}.${it.name}`)[0];
    return worker.edges.map((edge) => ({ ...edge, route: `${name(edge.from)} > ${name(edge.to)}` }));
  });
}

const worker = (name, className, guard) => ({
  [`${name}/wrangler.json`]: JSON.stringify({
    name,
    main: "index.js",
    compatibility_date: "2026-10-01",
    durable_objects: { bindings: [{ name: "OBJECTS", class_name: className }] },
  }),
  [`${name}/index.js`]: `import { DurableObject } from "cloudflare:workers";
export class ${className} extends DurableObject {
  async alarm() {
    if (${guard}) await this.ctx.storage.setAlarm(Date.now() + 30_000);
  }
}`,
});
const twoWorkers = { ...worker("chat", "Room", "this.ctx.getWebSockets().length"), ...worker("feed", "Clock", "true") };

test("the incident's loop through start-up is marked, and the work that decays is not", (t) => {
  const all = edges(t, cases["wake/incident"]);
  const marked = (wanted) => [...new Set(all.filter((it) => it.neverDecays === wanted).map((it) => it.route))].sort();
  assert.deepEqual(marked(true), ["Topic.alarm > Topic.alarm", "Topic.alarm > Topic.start-up", "Topic.start-up > Topic.alarm"]);
  assert.ok(marked(false).includes("Topic.publish > Topic.alarm"));
  assert.ok(marked(false).includes("Topic.alarm > Consumer.receive"));
});

test("loops are marked by the project's thresholds", (t) => {
  const files = cases["wake/flat-retry--dash-in-a-key"];
  assert.match(graph(t, files).stdout, /flat-retry/);
  assert.doesNotMatch(graph(t, { ...files, "durable-tidy.toml": "[rules.flat-retry]\nreprobe-seconds = 1" }).stdout, /flat-retry/);
});

test("an edge has its period, its guards and its place", (t) => {
  const [edge] = edges(t, worker("chat", "Room", "this.ctx.getWebSockets().length"));
  assert.deepEqual(
    [edge.kind, edge.periodMs, edge.guards, edge.path, edge.line, edge.neverDecays],
    ["alarm", 30_000, ["if this.ctx.getWebSockets().length"], "chat/index.js", 4, false],
  );
});

test("a cycle between two classes is marked on every edge", (t) => {
  const cycle = edges(t, cases["wake/wake-cycle--through-a-helper-and-exports"]);
  assert.deepEqual(cycle.map((it) => it.rules), Array(4).fill(["wake-cycle"]));
});

test("each Worker gets its own diagram, and --class picks one", (t) => {
  assert.match(graph(t, twoWorkers).stdout, /^## chat\n\n```mermaid\n[^`]*Room[^`]*```\n\n## feed\n\n```mermaid\n[^`]*NEVER DECAYS/);
  assert.deepEqual(edges(t, twoWorkers, "--class", "Clock").map((it) => it.route), ["Clock.alarm > Clock.alarm"]);
});

const nodesIn = ({ stdout }) => [...stdout.matchAll(/^ +n\d+\["([^"<]*)/gm)].map(([, name]) => name);

test("a class is one node, unless detail is asked for", (t) => {
  assert.deepEqual(nodesIn(graph(t, cases["wake/incident"])).sort(), ["Consumer", "Topic"]);
  const detailed = nodesIn(graph(t, cases["wake/incident"], "--detail"));
  for (const name of ["alarm", "start-up", "publish"]) assert.ok(detailed.includes(name), name);
});

test("--loops leaves out what decays", (t) => {
  assert.deepEqual(nodesIn(graph(t, twoWorkers, "--loops")), ["Clock"]);
  assert.deepEqual(nodesIn(graph(t, cases["wake/incident"], "--loops", "--detail")).sort(), ["alarm", "start-up"]);
});

test("a diagram stays within Mermaid's limits, keeps its loops, and says what it left out", (t) => {
  const files = worker("feed", "Clock", "true");
  const methods = Array.from({ length: 520 }, (_, i) => `m${i}() { this.ctx.storage.setAlarm(Date.now() + 60_000); }\n`);
  files["feed/index.js"] = files["feed/index.js"].replace("async alarm", `${methods.join("")}async alarm`);
  const { stdout } = graph(t, files, "--detail");
  assert.ok(stdout.length < 50_000 && stdout.match(/>\|"/g).length < 500);
  assert.match(stdout, /arrows are left out[^]*NEVER DECAYS/);
});

test("a mistyped class gets a suggestion", (t) => {
  const run = graph(t, twoWorkers, "--class", "Clok");
  assert.equal(run.status, 2);
  assert.match(run.stderr, /Clock/);
});

test("text from the code stays text in Mermaid and DOT", (t) => {
  const files = worker("chat", "Room", '(await this.ctx.storage.get("x")) === "\\"]<b>|`"');
  const [, label] = /-->\|"(.*)"\| /.exec(graph(t, files, "--detail").stdout);
  assert.doesNotMatch(label.replaceAll("<br>", ""), /["<>|`\]]/);
  assert.match(graph(t, files, "--detail", "--format", "dot").stdout, /n0 -> n0 \[label="(\\.|[^"\\])*<b>(\\.|[^"\\])*"\];/);
});

test("a finding's cost names what multiplies it", (t) => {
  const run = durableTidy(["--format", "json"], { cwd: temporaryProject(t, cases["wake/incident"]) });
  const { cost } = JSON.parse(run.stdout).findings.find((it) => it.rule === "unconditional-wake-append");
  assert.equal(cost.wakesPerDay, 8640);
  assert.deepEqual(cost.multipliers, ["the number of objects (one per key)"]);
});
