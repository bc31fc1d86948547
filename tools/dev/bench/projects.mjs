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
