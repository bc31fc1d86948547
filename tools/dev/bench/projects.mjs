// Generated projects, each as its files by path.

/** @param {number} count @param {(index: number) => string} make */
const lines = (count, make) => Array.from({ length: count }, (_, i) => make(i)).join("\n");

/** @param {string} members @param {string} [helpers] @returns {Record<string, string>} */
const worker = (members, helpers = "") => ({
  "wrangler.toml": `name = "room"
main = "index.ts"
compatibility_date = "2026-10-01"
durable_objects.bindings = [{ name = "ROOM", class_name = "Room" }]
migrations = [{ tag = "v1", new_sqlite_classes = ["Room"] }]
`,
  "index.ts": `import { DurableObject } from "cloudflare:workers";
export class Room extends DurableObject {
${members}
}
${helpers}
export default { fetch: (request, env) => env.ROOM.getByName("lobby").fetch(request) };
`,
});

/** @param {number} i */
const method = (i) => `  async update${i}(id: string) {
    const count = (await this.ctx.storage.get<number>("count${i}")) ?? 0;
    const response = await fetch("https://example.com/" + id, { signal: AbortSignal.timeout(5000) });
    if (response.ok) await this.ctx.storage.put("count${i}", count + 1);
    else await this.ctx.storage.setAlarm(Date.now() + 60_000);
  }`;

/** @param {number} count */
export const withMethods = (count) =>
  worker(`${lines(count, method)}\n  async alarm() { await this.update0("again"); }`);

/** @param {number} count @returns {Record<string, string>} */
export function withWorkers(count) {
  const files = Object.entries(withMethods(10));
  const copies = Array.from({ length: count }, (_, i) => files.map(([path, text]) => [`worker${i}/${path}`, text]));
  return Object.fromEntries(copies.flat());
}

/** @param {number} depth */
export const withCallDepth = (depth) =>
  worker(
    "  start(id: string) { this.ctx.waitUntil(step0(this.ctx.storage, id)); }",
    `${lines(depth, (i) => `async function step${i}(storage, id) { await storage.put("at${i}", id); await step${i + 1}(storage, id); }`)}
async function step${depth}(storage, id) { await fetch("https://example.com/" + id); }`,
  );

/** The alarm calls them all. @param {number} count */
export const withArmingMethods = (count) =>
  worker(`${lines(count, (i) => `  async arm${i}() { await this.ctx.storage.setAlarm(Date.now() + ${i + 1}_000); }`)}
  async alarm() {
${lines(count, (i) => `    await this.arm${i}();`)}
  }`);

/**
 * All inherit an old date and keep no logs, and every second one lacks the binding.
 * @param {number} count @returns {Record<string, string>}
 */
export function withEnvironments(count) {
  const files = worker(`  start(ids: string[]) { this.ctx.waitUntil(this.work(ids)); }
  async work(ids: string[]) { for (const id of ids) await fetch("https://example.com/" + id); }
  async alarm() { await this.ctx.storage.setAlarm(Date.now() + 1000); }
  async call() { await this.env.ROOM.getByName("lobby").call(); }`);
  const binding = 'durable_objects.bindings = [{ name = "ROOM", class_name = "Room" }]';
  const environments = lines(count, (i) => `[env.e${i}]\n${i % 2 ? "" : binding}`);
  return { ...files, "wrangler.toml": files["wrangler.toml"].replace("2026-10-01", "2025-01-01") + environments };
}

/** The class uses every name of the barrel, and only the last starts a timer. @param {number} count @returns {Record<string, string>} */
export function withBarrel(count) {
  const body = (/** @type {number} */ i) => (i === count - 1 ? "setInterval(() => {}, 1000);" : `return ${i};`);
  const parts = Array.from({ length: count }, (_, i) => [`parts/part${i}.ts`, `export function part${i}() { ${body(i)} }\n`]);
  return {
    ...worker(`  run() {\n${lines(count, (i) => `    parts.part${i}();`)}\n  }`, 'import * as parts from "./barrel";'),
    "barrel.ts": lines(count, (i) => `export * from "./parts/part${i}";`),
    ...Object.fromEntries(parts),
  };
}

/** Each method leaks an interval, and every second one is suppressed. @param {number} count */
export const withFindings = (count) =>
  worker(lines(count, (i) => `  tick${i}() { setInterval(() => {}, 1000); }${i % 2 ? " // durable-tidy-disable-line uncleared-interval" : ""}`));

/** @param {string} schema @param {string} members */
const withSchema = (schema, members) =>
  worker(`  constructor(ctx, env) {\n    super(ctx, env);\n${schema}\n  }\n${members}`);

/** @param {number} i */
const table = (i) =>
  `    ctx.storage.sql.exec("CREATE TABLE IF NOT EXISTS t${i} (id INTEGER PRIMARY KEY, owner TEXT, size INTEGER)");`;

/** @param {number} i @param {string} name @param {string} [column] */
const queries = (i, name, column = "id") => `  save${i}(owner: string) {
    this.ctx.storage.sql.exec("INSERT INTO ${name} (owner, size) VALUES (?, ${i})", owner);
    return this.ctx.storage.sql.exec("SELECT id FROM ${name} WHERE ${column} = ? AND size > ${i}", owner).toArray();
  }`;

/** Each is written and read by one method. @param {number} count */
export const withTables = (count) => withSchema(lines(count, table), lines(count, (i) => queries(i, `t${i}`)));

/** The same, where each read is a scan that needs an index. @param {number} count */
export const withScannedTables = (count) => withSchema(lines(count, table), lines(count, (i) => queries(i, `t${i}`, "owner")));

/** All differ, and are on one table. @param {number} count */
export const withStatements = (count) => withSchema(table(0), lines(count / 2, (i) => queries(i, "t0")));

/**
 * Shaped like a bundle that holds a framework's source: layers of helpers that call one another, and that all start
 * and clear timers whose handles are kept under one name.
 * @param {number} count The helpers.
 */
export function withBundledFramework(count) {
  const helper = (/** @type {number} */ i) => `async function helper${i}(state, request) {
  clearTimeout(state.timer);
${[1, 2, 3].map((next) => (i + next < count ? `  if (request.kind${next}) await helper${i + next}(state, request);` : "")).join("\n")}
  state.timer = setTimeout(() => state.abort(${i}), 120_000);
}`;
  const methods = lines(count / 10, (i) => `  async handle${i}(request) { await helper${10 * i}(this, request); }`);
  return worker(methods, lines(count, helper));
}
