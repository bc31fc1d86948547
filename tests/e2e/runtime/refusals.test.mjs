// What `invalid-config` calls an error about a date or a flag is what workerd refuses to start with.
import assert from "node:assert/strict";
import { test } from "node:test";
import { durableTidy, temporaryProject } from "../support.mjs";
import { Runtime } from "./runtime.mjs";

const settings = [
  ["2026-10-01", []],
  ["2026-02-31", []],
  ["2026-1-1", []],
  ["2026-13-01", []],
  ["2026-10-32", []],
  ["1999-01-01", []],
  ["2999-01-01", []],
  ["2026-10-01", ["durable_object_io_tasks_prevent_eviction"]],
  ["2026-10-01", ["durable_object_io_tasks_prevent_eviction", "durable_object_io_tasks_do_not_prevent_eviction"]],
  ["2026-01-01", ["nodejs_compat", "no_nodejs_compat"]],
  ["2026-01-01", ["nodejs_compat", "nodejs_compat"]],
  ["2026-01-01", ["nodejs-compat"]],
  ["2026-01-01", ["nodejs_compat", "no_nodejs_compat_v2"]],
];

for (const [date, flags] of settings)
  test(`date ${date} with flags [${flags}]`, { timeout: 120_000 }, async (t) => {
    const example = { "wrangler.jsonc": JSON.stringify({ compatibility_date: date, compatibility_flags: flags }) };
    const { status } = durableTidy(["--select", "invalid-config"], { cwd: temporaryProject(t, example) });
    const refusal = await Runtime.refusalOf(t, example);
    assert.equal(status, refusal ? 1 : 0, refusal);
  });
