import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { cleanWorker, room } from "../checkout.mjs";
import { randomFor } from "../random.mjs";
import { binary, temporaryProject } from "../support.mjs";
import { assertSameAsCold, cachedCheckout } from "./support.mjs";

const faulty = { ...cleanWorker, "src/room.ts": room(true) };

/** A checkout that was checked once, its cache file and its output. */
function checkedOnce(test, checkout = cachedCheckout(test, faulty)) {
  const { output } = checkout.tidy([]);
  assert.match(output, /uncleared-interval/);
  const [name, ...others] = fs.readdirSync(checkout.cache);
  assert.deepEqual(others, []);
  return { checkout, file: join(checkout.cache, name), output };
}

/** The same, once its files are old enough for the cache to know them by their times. */
async function settledAndChecked(test) {
  const checkout = cachedCheckout(test, faulty);
  fs.utimesSync(join(checkout.folder, "src/room.ts"), 1000, 1000);
  await setTimeout(2100);
  return checkedOnce(test, checkout);
}

test("an edit that keeps a file's size and time of modification is seen", async (t) => {
  const { checkout, output } = await settledAndChecked(t);
  const path = join(checkout.folder, "src/room.ts");
  // The second is so soon after the first that even the time of change may be the same.
  for (const text of [room(true).replace("setInterval", "notInterval"), room(true)]) {
    fs.writeFileSync(path, text);
    fs.utimesSync(path, 1000, 1000);
    assert.equal(checkout.tidy([]).output === output, text === room(true));
  }
});

test("a second run has nothing to add, and the repository is left alone", async (t) => {
  const { checkout, file, output } = await settledAndChecked(t);
  fs.utimesSync(file, 1000, 1000);
  assert.equal(checkout.tidy([]).output, output);
  assert.equal(fs.statSync(file).mtimeMs, 1_000_000);
  assert.equal(checkout.git("status", "--porcelain", "--ignored"), "");
  assert.deepEqual([checkout.cache, file].map((path) => fs.statSync(path).mode & 0o077), [0, 0]);
});

test("--no-cache keeps nothing", (t) => {
  const checkout = cachedCheckout(t, faulty);
  assert.equal(checkout.tidy(["--no-cache"]).status, 1);
  assert.deepEqual(fs.readdirSync(checkout.env.XDG_CACHE_HOME), []);
});

test("without an absolute XDG_CACHE_HOME it is in the home folder, or nowhere", (t) => {
  const checkout = cachedCheckout(t, faulty);
  Object.assign(checkout.env, { XDG_CACHE_HOME: "relative", HOME: temporaryProject(t) });
  assertSameAsCold(checkout, []);
  assert.equal(fs.readdirSync(join(checkout.env.HOME, ".cache/durable-tidy")).length, 1);
  delete checkout.env.HOME;
  assertSameAsCold(checkout, []);
  assert.equal(checkout.git("status", "--porcelain", "--ignored"), "");
});

test("a damaged file gives the cold result", (t) => {
  const { checkout, file, output } = checkedOnce(t);
  const random = randomFor("damage");
  const whole = fs.readFileSync(file);
  const inMessage = whole.indexOf("hibernate");
  assert.notEqual(inMessage, -1);
  const flipped = (at) => whole.map((byte, i) => (i === at ? byte ^ (1 << random.below(8)) : byte));
  const damaged = [Buffer.alloc(0), Buffer.alloc(whole.length), Buffer.alloc(whole.length, 255), flipped(inMessage)];
  for (let i = 0; i < 20; i++) damaged.push(flipped(random.below(whole.length)), whole.subarray(0, random.below(whole.length)));
  for (const bytes of damaged) {
    fs.writeFileSync(file, bytes);
    assert.equal(checkout.tidy([]).output, output);
  }
});

test("a cache that cannot be written gives the cold result", (t) => {
  const { checkout, file, output } = checkedOnce(t);
  fs.rmSync(file);
  assert.equal(checkout.run("sh", ["-c", 'ulimit -f 0; exec "$0"', binary]).output, output);
  assert.deepEqual(fs.readdirSync(checkout.cache), []);
  fs.mkdirSync(join(file, "folder"), { recursive: true });
  assert.equal(checkout.tidy([]).output, output);
  fs.rmSync(checkout.cache, { recursive: true });
  fs.writeFileSync(checkout.cache, "");
  assert.equal(checkout.tidy([]).output, output);
});

test("runs at once each give the cold result, and leave one file", async (t) => {
  const checkout = cachedCheckout(t, faulty);
  const commands = [[], ["src"], ["--select", "all"], ["--ignore", "uncleared-interval"]];
  const start = (args) =>
    new Promise((resolve) =>
      execFile(binary, args, { cwd: checkout.folder, env: checkout.env }, (_, stdout, stderr) => resolve(stdout + stderr)),
    );
  const cold = commands.map((args) => checkout.tidy([...args, "--no-cache"]).output);
  for (let round = 0; round < 3; round++)
    assert.deepEqual(await Promise.all([...commands, ...commands].map(start)), [...cold, ...cold]);
  assert.equal(fs.readdirSync(checkout.cache).length, 1);
});

test("another build shares nothing", (t) => {
  const { checkout, output } = checkedOnce(t);
  const other = join(temporaryProject(t), "durable-tidy");
  fs.copyFileSync(binary, other);
  assert.equal(checkout.run(other, []).output, output);
  assert.equal(fs.readdirSync(checkout.cache).length, 2);
  // In its place, with the same size.
  fs.writeFileSync(other, fs.readFileSync(binary));
  assert.equal(checkout.run(other, []).output, output);
  assert.equal(fs.readdirSync(checkout.cache).length, 3);
});

test("the oldest files go when the folder passes its limit", (t) => {
  const { checkout, file } = checkedOnce(t);
  const names = ["1.cache", "2.cache", "3.cache", "notes.txt"];
  for (const [i, name] of names.entries()) {
    const path = join(checkout.cache, name);
    fs.writeFileSync(path, "");
    fs.truncateSync(path, 100 * 2 ** 20);
    fs.utimesSync(path, i + 1, i + 1);
  }
  checkout.write({ "src/room.ts": room(false) });
  checkout.tidy([]);
  assert.deepEqual(names.filter((name) => fs.existsSync(join(checkout.cache, name))), names.slice(1));
  assert.ok(fs.existsSync(file));
});

test("what is no longer used leaves the file", async (t) => {
  const { checkout, file } = await settledAndChecked(t);
  const sizes = Array.from({ length: 20 }, (_, i) => {
    checkout.write({ "src/room.ts": `${room(true)}// ${10 + i}\n` });
    checkout.tidy([]);
    return fs.statSync(file).size;
  });
  assert.ok(sizes[19] < sizes[9] * 1.05, sizes.join(" "));
});
