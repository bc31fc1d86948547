// What durable-tidy reads from a config script without running it is what the format's own package makes of it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { durableTidy, temporaryProject } from "../support.mjs";

const here = fileURLToPath(new URL(".", import.meta.url));

// The job makes the date, the flags and the logs matter, and the SQL makes the backend matter.
const sources = {
  "package.json": '{ "type": "module" }',
  "src/index.js": `
    import { DurableObject } from "cloudflare:workers";
    export class Room extends DurableObject {
      submit(urls) { this.ctx.waitUntil(this.run(urls)); }
      async run(urls) { for (const url of urls) await fetch(url); }
    }
    export class Ledger extends DurableObject {
      total() { return this.ctx.storage.sql.exec("SELECT 1").one(); }
    }
    export default { fetch: () => new Response() };`,
  "src/front.js": "export default { fetch: () => new Response() };",
  "shared.ts": 'export const DATE: string = "2026-03-01"; export const FLAGS = ["nodejs_compat"] as const;',
};

const vite = (options) => `
  import { cloudflare } from "@cloudflare/vite-plugin";
  import { DATE } from "./shared.ts";
  export default { plugins: [cloudflare(${options})] };`;

const room = {
  name: "rooms",
  main: "src/index.js",
  compatibility_date: "2026-01-01",
  compatibility_flags: ["nodejs_compat"],
  observability: { enabled: true },
  durable_objects: { bindings: [{ name: "ROOM", class_name: "Room" }] },
  migrations: [{ tag: "v1", new_sqlite_classes: ["Room"] }],
};

const projects = {
  "cloudflare.config.ts with constants and an imported entry point": {
    "cloudflare.config.ts": `
      import { bindings, defineConfig, exports } from "@cloudflare/config/public";
      import * as entrypoint from "./src/index.js" with { type: "cf-worker" };
      import { DATE, FLAGS } from "./shared.ts";
      const name = "rooms";
      export default defineConfig({ worker: {
        name, entrypoint, compatibilityDate: DATE, compatibilityFlags: [...FLAGS, "no_nodejs_compat_v2"],
        observability: { enabled: true, logs: { enabled: false } },
        exports: {
          Room: exports.durableObject({ storage: "sqlite" }),
          Ledger: exports.durableObject({ storage: "legacy-kv" }),
          Gone: exports.durableObject({ state: "deleted" }),
        },
        env: {
          ROOM: bindings.durableObject({ worker: name, exportName: "Room" }),
          FAR: bindings.durableObject({ worker: "elsewhere", exportName: "Far" }),
        },
      } });`,
  },
  "cloudflare.config.ts as functions": {
    "cloudflare.config.ts": `
      import { defineConfig, defineWorker } from "@cloudflare/config/public";
      const worker = defineWorker(() => ({
        name: "rooms", entrypoint: "./src/index.js", compatibilityDate: "2026-10-01",
        compatibilityFlags: ["durable_object_io_tasks_do_not_prevent_eviction"],
        exports: { Room: { type: "durable-object", storage: "sqlite" } },
      }));
      export default defineConfig(async () => ({ worker }));`,
  },
  "Alchemy with a preset, both backends and a class of another Worker": {
    "alchemy.run.ts": `
      import path from "node:path";
      import { DurableObjectNamespace, Worker } from "alchemy/cloudflare";
      import { DATE, FLAGS } from "./shared.ts";
      const project = "chat";
      const ROOM = DurableObjectNamespace("room", { className: "Room", scriptName: \`\${project}-rooms\`, sqlite: true });
      const rooms = await Worker("rooms", {
        name: project + "-rooms", cwd: "src", entrypoint: "index.js",
        compatibility: "node", compatibilityDate: DATE, compatibilityFlags: [...FLAGS],
        bindings: { ROOM, LEDGER: DurableObjectNamespace("ledger", { className: "Ledger" }) },
      });
      await Worker("front", {
        name: "front", entrypoint: path.join(import.meta.dirname, "src", "front.js"), compatibilityDate: "2025-01-01",
        bindings: { ROOM, LEDGER: DurableObjectNamespace("ledger", { className: "Ledger", scriptName: rooms.name }) },
      });`,
  },
  "the Vite plugin with no Wrangler config": {
    "vite.config.ts": vite(`{
      config: { name: "front", main: "./src/front.js", compatibility_date: DATE },
      auxiliaryWorkers: [{ config: () => (${JSON.stringify({ ...room, observability: undefined })}) }] }`),
  },
  "the Vite plugin adding to a Wrangler config": {
    "wrangler.jsonc": JSON.stringify(room),
    "vite.config.ts": vite(`{ config: {
      compatibility_date: DATE, compatibility_flags: ["durable_object_io_tasks_prevent_eviction"],
      observability: { logs: { enabled: false } },
      durable_objects: { bindings: [{ name: "LEDGER", class_name: "Ledger" }] },
      migrations: [{ tag: "v0", new_classes: ["Ledger"] }] } }`),
  },
  "the Vite plugin changing a Wrangler config in place": {
    "wrangler.rooms.jsonc": JSON.stringify(room),
    "vite.config.ts": vite(`{ configPath: "./wrangler.rooms.jsonc", config(worker) {
      worker.compatibility_date = DATE;
      worker.compatibility_flags = ["durable_object_io_tasks_do_not_prevent_eviction"]; } }`),
  },
};

/** All that the audit takes from the configs, without the places. */
function readingOf(folder) {
  const { workers, findings } = JSON.parse(durableTidy(["audit", "--format", "json"], { cwd: folder }).stdout);
  const settings = ({ date, keepAlive, flagsTurningOn, classes, unreadClasses }) => {
    return { date, keepAlive, flagsTurningOn, classes: classes.sort(), unreadClasses };
  };
  return {
    workers: Object.fromEntries(workers.map(({ name, environments }) => [name, environments.map(settings)])),
    findings: findings.map(({ severity, rule }) => `${severity} ${rule}`).sort(),
  };
}

// A script's keys for these products are not read, so the audit must take it to use them all.
const otherProducts = { assets: {}, queues: {}, containers: [], workflows: [] };

for (const [title, files] of Object.entries(projects))
  test(title, (t) => {
    const folder = temporaryProject(t, { ...sources, ...files });
    const read = readingOf(folder);
    assert.ok(Object.values(read.workers).some(([environment]) => environment?.classes.includes("Room")));

    symlinkSync(join(here, "node_modules"), join(folder, "node_modules"));
    const script = Object.keys(files).find((name) => name.endsWith(".ts"));
    const env = { ...process.env, DO_NOT_TRACK: "1", WRANGLER_SEND_METRICS: "false", XDG_CONFIG_HOME: folder };
    execFileSync(process.execPath, [join(here, "oracles.mjs"), script], { cwd: folder, env, stdio: "pipe" });
    const deployed = JSON.parse(readFileSync(join(folder, "oracle.json"), "utf8"));
    const configs = deployed.map((config) => [`wrangler.${config.name}.json`, JSON.stringify({ ...otherProducts, ...config })]);
    assert.deepEqual(read, readingOf(temporaryProject(t, { ...sources, ...Object.fromEntries(configs) })));
  });
