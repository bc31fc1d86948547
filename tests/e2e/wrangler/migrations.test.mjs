// Compares `invalid-migration` with what Wrangler itself refuses.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { randomFor, seed } from "../random.mjs";
import { durableTidy, temporaryProject } from "../support.mjs";
import { asJsonc, asToml } from "./configs.mjs";

Object.assign(process.env, { WRANGLER_SEND_METRICS: "false", WRANGLER_LOG: "none", WRANGLER_WRITE_LOGS: "false" });
const wrangler = await import("wrangler");

const classes = ["Room", "Hall", "Lobby", "Desk", "Door"];

function randomStep(random, index) {
  const name = () => random.pick(classes);
  const operations = [
    () => ["new_classes", [name()]],
    () => ["new_sqlite_classes", [name(), name()].slice(random.below(2))],
    () => ["deleted_classes", [name()]],
    () => ["renamed_classes", [{ from: name(), to: name() }]],
    () => ["transferred_classes", [{ from: name(), from_script: "other", to: name() }]],
  ];
  const entries = Array.from({ length: 1 + random.below(2) }, () => random.pick(index === 0 ? operations.slice(0, 2) : operations)());
  return Object.fromEntries(random.below(40) === 0 ? entries : [["tag", `v${index + 1}`], ...entries]);
}

/** It binds nothing and repeats no tag, since Wrangler leaves those faults to the API. */
function randomConfig(random) {
  const list = () => Array.from({ length: 1 + random.below(3) }, (_, index) => randomStep(random, index));
  const config = { name: "one", compatibility_date: "2026-10-01", migrations: list(), env: { staging: random.flip() ? { migrations: list() } : {} } };
  return random.below(30) === 0 ? { ...config, exports: { Room: { type: "durable-object", storage: "sqlite" } } } : config;
}

function isRefused(path, env) {
  try {
    const config = wrangler.unstable_readConfig({ config: path, env }, { hideWarnings: true });
    wrangler.unstable_getDurableObjectClassNameToUseSQLiteMap(config.migrations, config.exports);
    return false;
  } catch (error) {
    assert.match(error.message, /migration/);
    return true;
  }
}

test(`random lists are refused exactly when Wrangler refuses them (SEED=${seed})`, (t) => {
  const random = randomFor("migrations");
  const files = Object.fromEntries(
    Array.from({ length: 400 }, (_, i) => {
      const config = randomConfig(random);
      return random.flip() ? [`${i}/wrangler.toml`, asToml(config, random)] : [`${i}/wrangler.jsonc`, asJsonc(config)];
    }),
  );
  const folder = temporaryProject(t, files);
  const { stdout } = durableTidy(["--select", "invalid-migration", "--format", "json"], { cwd: folder, maxBuffer: 1e8 });
  const { findings } = JSON.parse(stdout);
  const counts = { true: 0, false: 0 };
  for (const [path, text] of Object.entries(files))
    for (const env of [undefined, "staging"]) {
      const own = findings.filter((it) => it.path === path && it.severity === "error");
      // Wrangler validates the top level's shape whichever environment it is asked for.
      const spoilsAll = (it) => /no `tag`|both `migrations`/.test(it.message) && it.environments.includes("top-level");
      const ours = own.some((it) => it.environments.includes(env ?? "top-level") || spoilsAll(it));
      assert.equal(ours, isRefused(join(folder, path), env), `${env ?? "top-level"} of\n${text}`);
      counts[ours]++;
    }
  assert.ok(counts.true > 100 && counts.false > 100, JSON.stringify(counts));
  t.diagnostic(`${counts.true} refused and ${counts.false} accepted by both`);
});
