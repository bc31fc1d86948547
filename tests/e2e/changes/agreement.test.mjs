// `--staged` and `--since` against two whole checks of the disk, one before the change and one after it.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Checkout, cleanWorker, room } from "../checkout.mjs";
import { randomFor, seed } from "../random.mjs";

const roomWith = (members) =>
  `import { DurableObject } from "cloudflare:workers";\nimport * as part from "SPECIFIER";\n\nexport class Room extends DurableObject {\n${members}}\n`;
const caller = (call) => `export async function send(stub, ctx) {\n  ${call};\n}\n`;

/** In each, changing one small file from `good` to `bad` harms a class in another. */
const harms = {
  "a safeguard goes": () => ({
    source: roomWith(`  join() { if (!this.timer) this.timer = setInterval(() => console.log(1), 1000); }
  leave() { part.stop(this); }\n`),
    good: "export function stop(room) { clearInterval(room.timer); }\n",
    bad: "export function stop(room) {}\n",
  }),
  "a cost grows": (random) => ({
    source: roomWith(`  start() { return this.ctx.storage.setAlarm(Date.now() + part.period); }
  async alarm() { await this.ctx.storage.setAlarm(Date.now() + part.period); }\n`),
    good: "export const period = 30_000;\n",
    bad: `export const period = ${random.pick([10, 500, 3000])};\n`,
  }),
  "a caller that never names the binding starts to wait": () => ({
    source: roomWith(`  async submit(pages) {
    await this.ctx.storage.put("job", { pages, next: 0 });
    await this.run();
    return { accepted: true };
  }
  async run() {
    const job = await this.ctx.storage.get("job");
    while (job.next < job.pages) {
      await fetch("https://example.com/" + job.next);
      job.next += 1;
      await this.ctx.storage.put("job", job);
    }
  }\n`),
    good: caller("ctx.waitUntil(stub.submit(9))"),
    bad: caller("await stub.submit(9)"),
  }),
};

function inSubmodule(holder, path) {
  return (text) => {
    holder.write({ [path]: text });
    holder.commitAll();
  };
}

/** Each lays out a way to the small file, and gives its specifier and a function that sets its text. */
const routes = {
  "an import": (checkout) => ["./part", (text) => checkout.write({ "src/part.ts": text })],
  "a link to a file": (checkout, random) => {
    const name = random.pick(["part.ts", "part.txt"]);
    checkout.link("src/part.ts", `../shared/${name}`);
    return ["./part", (text) => checkout.write({ [`shared/${name}`]: text })];
  },
  "a link to a folder": (checkout) => {
    checkout.link("src/linked", "../shared");
    return ["./linked/part", (text) => checkout.write({ "shared/part.ts": text })];
  },
  "a link that is turned": (checkout, random, { good, bad }) => {
    checkout.write({ ".versions/good.ts": good, ".versions/bad.ts": bad });
    return ["./part", (text) => checkout.link("src/part.ts", `../.versions/${text === good ? "good" : "bad"}.ts`)];
  },
  "a submodule": (checkout, random, harm, t) => {
    const kit = checkout.addSubmodule(t, "vendor/kit", { "README.md": "Kit\n" });
    if (random.flip()) checkout.git("config", "diff.ignoreSubmodules", "all");
    return ["../vendor/kit/part", inSubmodule(kit, "part.ts")];
  },
  "a link into a submodule's submodule": (checkout, random, harm, t) => {
    const kit = checkout.addSubmodule(t, "kit", { "README.md": "Kit\n" });
    const set = inSubmodule(kit.addSubmodule(t, "inner", { "README.md": "Inner\n" }), "part.ts");
    checkout.link("src/linked", "../kit/inner");
    return [
      "./linked/part",
      (text) => {
        set(text);
        kit.commitAll();
      },
    ];
  },
  "a package that is linked into node_modules": (checkout) => {
    checkout.link("node_modules/kit", "../packages/kit");
    return ["../node_modules/kit/part", (text) => checkout.write({ "packages/kit/part.ts": text })];
  },
};

function faults(checkout, ...args) {
  const result = checkout.tidy(["--format", "json", ...args]);
  assert.notEqual(result.status, 2, result.output);
  const found = JSON.parse(result.stdout).findings.filter((it) => it.severity !== "note");
  assert.equal(result.status, found.length > 0 ? 1 : 0);
  return found;
}

const wakes = (finding) => finding.cost?.wakesPerDay ?? 1;
const isCoveredBy = (earlier, finding) =>
  earlier.some((it) => it.fingerprint === finding.fingerprint && it.severity === finding.severity && wakes(finding) < 10 * wakes(it));
const places = (findings) => findings.map((it) => `${it.rule} ${it.path}:${it.line}`);

for (const [routeName, route] of Object.entries(routes))
  for (const [harmName, makeHarm] of Object.entries(harms))
    test(`${harmName}, behind ${routeName} (SEED=${seed})`, (t) => {
      const random = randomFor(`${harmName} ${routeName}`);
      const harm = makeHarm(random);
      const checkout = new Checkout(t, { ...cleanWorker, "src/hall.ts": room(random.flip(), "Hall") });
      const [specifier, set] = route(checkout, random, harm, t);
      checkout.write({ "src/room.ts": harm.source.replace("SPECIFIER", specifier) });
      set(harm.good);
      if (random.flip()) {
        checkout.tidy(["--write-baseline", "known"]);
        checkout.write({ "durable-tidy.toml": 'baseline = "known"\n' });
      }
      checkout.commitAll();
      const before = faults(checkout);

      set(harm.bad);
      if (random.flip()) checkout.write({ "src/lobby.ts": room(random.flip(), "Lobby") });
      const expected = places(faults(checkout).filter((it) => !isCoveredBy(before, it)));
      assert.ok(expected.some((it) => it.includes("src/room.ts")), "the change does no harm");
      assert.deepEqual(places(faults(checkout, "--since", "HEAD")), expected);
      checkout.git("add", "--all");
      // What is not staged does not count.
      if (random.flip()) set(harm.good);
      assert.deepEqual(places(faults(checkout, "--staged")), expected);
    });
