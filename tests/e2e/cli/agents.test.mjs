// What a coding agent's hook relies on.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Checkout, cleanWorker, room } from "../checkout.mjs";
import { binary, durableTidy, readFiles, repository, temporaryProject, writeFiles } from "../support.mjs";

function placesWith(cwd, path, input, ...args) {
  const { stdout, stderr } = durableTidy(["--stdin-filename", path, "--format", "json", "--quiet", ...args], { cwd, input });
  assert.equal(stderr, "");
  return JSON.parse(stdout).findings.map((it) => `${it.rule} ${it.path}`);
}

test("standard input takes the place of a file, and the disk is left alone", (t) => {
  const cwd = temporaryProject(t, cleanWorker);
  assert.deepEqual(placesWith(cwd, "src/room.ts", room(true), "-"), ["uncleared-interval src/room.ts"]);
  assert.deepEqual(readFiles(cwd), cleanWorker);
  writeFiles(cwd, { "src/room.ts": room(true) });
  assert.deepEqual(placesWith(cwd, "src/room.ts", room(false)), []);
});

test("the file may be new, behind a link, a config or too long", (t) => {
  const cwd = temporaryProject(t, cleanWorker);
  symlinkSync("src", join(cwd, "linked"));
  assert.deepEqual(placesWith(cwd, "src/new/hall.ts", room(true)), ["uncleared-interval src/new/hall.ts"]);
  assert.deepEqual(placesWith(cwd, "linked/room.ts", room(true)), ["uncleared-interval src/room.ts"]);
  assert.deepEqual(placesWith(cwd, "other/wrangler.json", "{"), ["invalid-config other/wrangler.json"]);
  assert.deepEqual(placesWith(cwd, "src/room.ts", " ".repeat(5_000_000)), ["not-analyzed src/room.ts"]);
  assert.match(durableTidy(["--stdin-filename", "src"], { cwd, input: "" }).stderr, /`src` is a folder/);
});

test("the manual's hook is silent on a clean change, and hands findings back once", (t) => {
  const [, script] = /```sh\n(#![^`]*)```/.exec(readFileSync(join(repository, "docs/agents.md"), "utf8"));
  const { folder } = Checkout.of(t, { ...cleanWorker, "package.json": "{}" });
  // The real npx, which takes for itself the options that no `--` shields.
  mkdirSync(join(folder, "node_modules/.bin"), { recursive: true });
  symlinkSync(binary, join(folder, "node_modules/.bin/durable-tidy"));
  const run = (isRepeated) =>
    spawnSync("sh", ["-c", script], {
      encoding: "utf8",
      input: JSON.stringify({ stop_hook_active: isRepeated }),
      env: { ...process.env, CLAUDE_PROJECT_DIR: folder, npm_config_offline: "true", npm_config_update_notifier: "false" },
    });
  const clean = run(false);
  assert.deepEqual([clean.status, clean.stdout, clean.stderr], [0, "", ""]);
  writeFiles(folder, { "src/room.ts": room(true) });
  const faulty = run(false);
  assert.equal(faulty.status, 2);
  assert.match(faulty.stderr, /error\[uncleared-interval]/);
  assert.equal(run(true).status, 0);
});
