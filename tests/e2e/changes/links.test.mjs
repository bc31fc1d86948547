import assert from "node:assert/strict";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Checkout, cleanWorker, room, wranglerConfig } from "../checkout.mjs";
import { temporaryProject } from "../support.mjs";

const fixable = room(false).replace(
  "console.log(Date.now());",
  'const beat = setInterval(() => console.log(1), 1000);\n    await fetch("https://example.com");\n    clearInterval(beat);',
);
const worker = (specifier) => ({
  "app/wrangler.json": wranglerConfig(),
  "app/src/index.ts": cleanWorker["src/index.ts"].replace("./room", specifier),
});

for (const [kind, specifier, link, target] of [
  ["source", "./room", "app/src/room.ts", "../../shared/room.ts"],
  ["folder", "./linked/room", "app/src/linked", "../../shared"],
])
  test(`a ${kind} that is a link gives one finding, from any folder, and is fixed`, (t) => {
    const checkout = new Checkout(t, { ...worker(specifier), "shared/room.ts": fixable });
    checkout.link(link, target);
    assert.deepEqual(checkout.faults([]), ["uncleared-interval shared/room.ts"]);
    assert.deepEqual(checkout.faults([link]), ["uncleared-interval shared/room.ts"]);
    assert.deepEqual(checkout.faults([], "app"), ["uncleared-interval ../shared/room.ts"]);
    const fixing = checkout.tidy(["--fix", "--unsafe-fixes"]);
    assert.equal(fixing.status, 0, fixing.output);
    assert.match(checkout.read("shared/room.ts"), /finally/);
    assert.ok(lstatSync(join(checkout.folder, link)).isSymbolicLink());
  });

test("a file outside the project goes by the name of the first link to it", (t) => {
  const outside = join(temporaryProject(t, { "room.ts": room(true) }), "room.ts");
  const checkout = new Checkout(t, worker("./room"));
  checkout.link("app/src/room.ts", outside);
  checkout.link("other/room.ts", outside);
  assert.deepEqual(checkout.faults([]), ["uncleared-interval app/src/room.ts"]);
});

test("a project that is reached through a link keeps its paths", (t) => {
  const project = temporaryProject(t, { ...cleanWorker, "src/room.ts": room(true) });
  const checkout = new Checkout(t);
  checkout.link("project", project);
  assert.deepEqual(checkout.faults(["project"]), ["uncleared-interval project/src/room.ts"]);
});

test("a config that is a link to its neighbour is one Worker", (t) => {
  const checkout = new Checkout(t, { "wrangler.live.json": wranglerConfig(), "src/index.ts": "export default {};\n" });
  checkout.link("wrangler.json", "wrangler.live.json");
  assert.deepEqual(checkout.faults([]), ["unexported-class wrangler.live.json"]);
});

test("a baseline that names a link hides the finding in its target", (t) => {
  const checkout = new Checkout(t, { ...cleanWorker, "src/room.ts": room(true) });
  checkout.tidy(["--write-baseline", "base.json"]);
  checkout.write({ "shared/room.ts": room(true) });
  checkout.link("src/room.ts", "../shared/room.ts");
  assert.deepEqual(checkout.faults(["--baseline", "base.json"]), []);
});
