// A project whose findings hang on every kind of input. Each file has its variants; null is no file.
import { room } from "../checkout.mjs";

const json = JSON.stringify;
const object = (name, imports, members) =>
  `import { DurableObject } from "cloudflare:workers";\n${imports}\nexport class ${name} extends DurableObject {\n${members}\n}\n`;
const leaks = (ms) => `export function start() { setInterval(() => console.log(1), ${ms}); }\n`;
const harmless = "export function start() {}\n";
const starts = (name, specifier) => object(name, `import { start } from "${specifier}";`, "  join() { start(); }");
const classes = ["Room", "Aliased", "Shadowed", "Packaged", "Installed", "Linked", "Timed", "Ledger", "Job", "Ping", "Pong", "Chat", "Keeper"];

const config = (settings) =>
  json({
    name: "chat",
    main: "src/index.ts",
    compatibility_date: "2026-10-15",
    observability: { enabled: true },
    durable_objects: { bindings: classes.map((name) => ({ name: name.toUpperCase(), class_name: name })) },
    migrations: [{ tag: "v1", new_sqlite_classes: classes }],
    ...settings,
  });

const calls = (name, other, guard, more = "") =>
  object(
    name,
    'import { RpcTarget } from "cloudflare:workers";',
    `  async poke() { await this.ctx.storage.setAlarm(Date.now() + 5000); }
  async alarm() { ${guard} await this.env.${other}.getByName("one").poke(); }
  ${more}`,
  );
const ifWork = 'if (await this.ctx.storage.get("work"))';
const work = 'for (const id of ids) await this.env.PING.getByName(id).poke();';
const job = (call) => `  async run(ids) { await this.ctx.storage.put("status", "running"); ${call}; }
  async work(ids) { ${work} await this.ctx.storage.put("status", "done"); }
  status() { return this.ctx.storage.get("status"); }`;

export const variants = {
  "app/wrangler.json": [
    config(),
    config({ compatibility_date: "2025-01-01", observability: undefined }),
    config({ migrations: [{ tag: "v1", new_classes: classes }] }),
    config({ alias: { "@acme/timers": "./src/leaks.ts" } }),
  ],
  "app/src/index.ts": [
    classes.map((name) => `export { ${name} } from "./${name.toLowerCase()}";\n`).join(""),
    classes.slice(1).map((name) => `export * from "./${name.toLowerCase()}";\n`).join(""),
  ],
  "app/src/room.ts": [
    room(true),
    room(false),
    // The same size.
    room(true).replace("setInterval", "notInterval"),
    room(true).replace("1000);", "1000); // durable-tidy-disable-line uncleared-interval"),
    `${room(true)}\nfunction (`,
    null,
  ],
  "app/src/leaks.ts": [leaks(1000)],
  "app/src/harmless.ts": [harmless, leaks(2000), `${harmless}\nlet = = 1;`],

  "app/src/aliased.ts": [starts("Aliased", "~/timers")],
  "app/tsconfig.json": [json({ extends: "./base.json" }), null],
  "app/base.json": ["harmless", "leaks"].map((name) => json({ compilerOptions: { paths: { "~/timers": [`./src/${name}.ts`] } } })),

  // The search for scripts skips these, so only the import shows that they come and go.
  "app/src/shadowed.ts": [starts("Shadowed", "./__generated__/timers")],
  "app/src/__generated__/timers.ts": [null, leaks(3000)],
  "app/src/__generated__/timers/index.ts": [harmless, null],

  "app/src/packaged.ts": [starts("Packaged", "@acme/timers")],
  "package.json": [json({ workspaces: ["app", "timers"] })],
  "timers/package.json": ["harmless", "leaks"].map((name) => json({ name: "@acme/timers", exports: `./${name}.ts` })),
  "timers/harmless.ts": [harmless],
  "timers/leaks.ts": [leaks(4000)],

  "app/src/installed.ts": [starts("Installed", "ticker")],
  "node_modules/ticker/package.json": [json({ name: "ticker", main: "index.js" })],
  "node_modules/ticker/index.js": [leaks(5000), harmless],

  "app/src/linked.ts": [starts("Linked", "./__linked__/timers")],
  "app/src/__linked__/timers.ts": [{ link: "../harmless.ts" }, { link: "../../../timers/leaks.ts" }],

  "app/src/timed.ts": [
    object("Timed", 'import delays from "./delays.json";', '  async join() { await fetch("https://example.com", { signal: AbortSignal.timeout(delays.idle) }); }'),
  ],
  "app/src/delays.json": [json({ idle: 600_000 }), json({ idle: 10 })],

  "app/src/ledger.ts": [
    object(
      "Ledger",
      'import schema from "./schema.sql";',
      `  constructor(ctx, env) { super(ctx, env); ctx.storage.sql.exec(schema); }
  total() { return this.ctx.storage.sql.exec("SELECT amount FROM entries WHERE id = 1").toArray(); }`,
    ),
  ],
  "app/src/schema.sql": ["amount", "sum"].map((name) => `CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, ${name} REAL);\n`),

  "app/src/job.ts": ["await this.work(ids)", "this.ctx.waitUntil(this.work(ids))"].map((call) => object("Job", "", job(call))),
  "app/src/caller.ts": [
    'export const ask = (env) => env.ROOM.getByName("lobby").join();\n',
    "export const ask = (env, name) => env.ROOM.getByName(name).join();\n",
    "export const ask = (env) => env.ROOM.get(env.ROOM.newUniqueId()).join();\n",
    null,
  ],

  "app/src/starter.ts": ["await", "void"].map((how) => `export async function begin(stub, ids) { ${how} stub.run(ids); }\n`),
  // The search for callers passes over the first, which does not name the method.
  "app/src/newcomer.ts": ["rest", "run"].map((method) => `export function begin(stub, ids) { void stub.${method}(ids); }\n`),

  "app/src/ping.ts": [calls("Ping", "PONG", ""), calls("Ping", "PONG", ifWork)],
  "app/src/pong.ts": [
    calls("Pong", "PING", ""),
    calls("Pong", "PING", ifWork),
    calls("Pong", "PING", "", "open() { return new (class extends RpcTarget {})(); }"),
  ],
  "app/src/keeper.ts": [object("Keeper", "", '  async join() { this.session = await this.env.PONG.getByName("one").open(); }')],

  "app/src/chat.ts": [
    `import { Agent } from "agents";
export class Chat extends Agent {
  async onStart() { await this.schedule("0 * * * *", "sweep"); }
  sweep() {}
}
`,
  ],
  "app/package.json": ["9.0.0", "0.0.50"].map((agents) => json({ name: "app", dependencies: { agents } })),

  "durable-tidy.toml": [
    'read-packages = ["ticker"]\n',
    'read-packages = ["ticker"]\n[rules.stray-timeout]\ntimeout-seconds = 6000\n',
    'read-packages = ["ticker"]\n[rules.uncleared-interval]\nseverity = "note"\n',
    'read-packages = ["ticker"]\nexclude = ["room.ts"]\n',
    null,
  ],
};
