import assert from "node:assert/strict";
import { test } from "node:test";

import { readCases } from "../cases.mjs";
import { Checkout, cleanWorker, room, wranglerConfig } from "../checkout.mjs";

const report = (checkout, ...args) => JSON.parse(checkout.tidy(["--format", "json", "--select", "all", ...args]).stdout);

const twoClasses = {
  ...cleanWorker,
  "wrangler.json": wranglerConfig(["Room", "Hall"]),
  "src/index.ts": cleanWorker["src/index.ts"] + 'import { Hall } from "./hall";\nexport { Hall };\n',
  "src/hall.ts": 'import type { Room } from "./room";\n' + room(true, "Hall"),
};

test("--staged analyses only the classes that depend on the change", (t) => {
  const checkout = Checkout.of(t, twoClasses);
  checkout.stage({ "src/room.ts": "// Tidied\n" + room(false) });
  assert.equal(report(checkout).summary.classes, 2);
  assert.equal(report(checkout, "--staged").summary.classes, 1);
  checkout.commitAll();
  checkout.stage({ "web/page.ts": "export const title = 'Chat';\n" });
  assert.equal(checkout.tidy(["--staged"]).stdout, "No findings. The staged changes affect no Durable Object.\n");
});

test("an export that is removed is noticed", (t) => {
  const checkout = Checkout.of(t, twoClasses);
  checkout.stage({ "src/index.ts": cleanWorker["src/index.ts"] });
  assert.deepEqual(checkout.faults(["--staged"]), ["unexported-class wrangler.json"]);
});

test("a config's finding is new only if the change brings the first job", (t) => {
  const withJob = (name) =>
    room(false, name).replace("console.log(Date.now());", "this.ctx.waitUntil(work(this));").replace(/^/, 'import { work } from "./work";\n');
  const work = "export async function work() { for (;;) await fetch('https://example.com'); }\n";
  const checkout = Checkout.of(t, {
    ...twoClasses,
    "wrangler.json": wranglerConfig(["Room", "Hall"], "2026-01-01"),
    "src/room.ts": withJob("Room"),
    "src/work.ts": "export async function work() {}\n",
  });
  const staged = ["--staged", "--select", "old-compatibility-date"];
  checkout.stage({ "src/work.ts": work });
  assert.deepEqual(checkout.faults(staged), ["old-compatibility-date wrangler.json"]);
  checkout.commitAll();
  checkout.stage({ "src/hall.ts": room(false, "Hall").replace("console.log(Date.now());", 'await this.env.ROOM.getByName("a").join();') });
  assert.equal(report(checkout, "--staged").summary.classes, 2);
  assert.deepEqual(checkout.faults(staged), []);
});

// --since analyses everything, so it shows what the shortcut must find.
test("--staged finds what --since finds, for a change to each script of each case with several", (t) => {
  const places = ({ findings }) => findings.map((it) => `${it.severity} ${it.rule} ${it.path}:${it.line}`);
  let compared = 0;
  for (const { name, files } of readCases()) {
    const scripts = Object.keys(files).filter((path) => /(?<!\.d)\.[cm]?[jt]sx?$/.test(path));
    if (scripts.length < 2) continue;
    const checkout = Checkout.of(t, files);
    for (const path of scripts) {
      checkout.stage({ [path]: files[path] + "\n// Tidied\n" });
      const expected = places(report(checkout, "--since", "HEAD"));
      assert.deepEqual(places(report(checkout, "--staged")), expected, `${name}: ${path}`);
      compared += expected.length;
      checkout.commitAll();
    }
  }
  assert.ok(compared > 20);
});
