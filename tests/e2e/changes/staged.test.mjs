import assert from "node:assert/strict";
import { rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Checkout, cleanWorker, room, wranglerConfig } from "../checkout.mjs";
import { durableTidy, exportsAll, temporaryProject } from "../support.mjs";

const staged = ["--staged"];
const intervalInRoom = ["uncleared-interval src/room.ts"];

/** A class whose interval is cleared by a helper in another file. */
const withHelper = {
  ...cleanWorker,
  "src/room.ts": `import { DurableObject } from "cloudflare:workers";
import { stop } from "./timers";

export class Room extends DurableObject {
  async join() {
    if (!this.timer) this.timer = setInterval(() => console.log(Date.now()), 1000);
  }
  async leave() {
    stop(this);
  }
}
`,
  "src/timers.ts": "export function stop(room) {\n  clearInterval(room.timer);\n}\n",
};
const brokenHelper = "export function stop(room) {\n  console.log('stopping');\n}\n";

test("a first commit is judged", (t) => {
  const checkout = new Checkout(t, { ...cleanWorker, "src/room.ts": room(true) });
  assert.deepEqual(checkout.faults(staged), []);
  checkout.git("add", ".");
  assert.deepEqual(checkout.faults(staged), intervalInRoom);
});

test("a partly staged file is judged as it is staged, with the staged line numbers", (t) => {
  const checkout = Checkout.of(t, cleanWorker);
  checkout.stage({ "src/room.ts": room(true) });
  checkout.write({ "src/room.ts": "\n\n" + room(false) });
  assert.match(checkout.tidy([...staged, "--format", "concise"]).stdout, /^src\/room\.ts:5:5: /);
  checkout.stage({ "src/room.ts": "// Tidied\n" + room(false) });
  checkout.write({ "src/room.ts": room(true) });
  assert.deepEqual(checkout.faults(staged), []);
});

test("an edit of the same size in the same instant is not taken for the staged text", (t) => {
  const checkout = Checkout.of(t, cleanWorker);
  checkout.stage({ "src/room.ts": room(true) });
  checkout.write({ "src/room.ts": room(true).replace("setInterval", "notInterval") });
  assert.deepEqual(checkout.faults(staged), intervalInRoom);
});

test("files that git does not compare with the disk are read from the index", (t) => {
  for (const flag of ["--assume-unchanged", "--skip-worktree"]) {
    const checkout = Checkout.of(t, cleanWorker);
    checkout.stage({ "src/room.ts": room(true) });
    checkout.git("update-index", flag, "src/room.ts");
    checkout.write({ "src/room.ts": room(false) });
    assert.deepEqual(checkout.faults(staged), intervalInRoom, flag);
  }
});

test("a file that a filter changes on its way into git is judged as git stores it", (t) => {
  const checkout = Checkout.of(t, { ...cleanWorker, ".gitattributes": "src/room.ts filter=expand\n" });
  checkout.git("config", "filter.expand.clean", "sed s/every/setInterval/");
  checkout.stage({ "src/room.ts": room(true).replace("setInterval", "every") });
  assert.deepEqual(checkout.faults(staged), intervalInRoom);
});

test("configs and settings come from the index too", (t) => {
  const checkout = Checkout.of(t, cleanWorker);
  checkout.stage({ "src/room.ts": room(true) });
  checkout.write({ "wrangler.json": "{ broken", "durable-tidy.toml": 'ignore = ["uncleared-interval"]\n' });
  assert.deepEqual(checkout.faults(staged), intervalInRoom);
  checkout.git("add", "durable-tidy.toml");
  assert.deepEqual(checkout.faults(staged), []);
});

test("untracked files, and those only announced to git, are left out", (t) => {
  const checkout = Checkout.of(t, cleanWorker);
  checkout.stage({ "src/room.ts": "// Tidied\n" + room(false) });
  checkout.write({ "src/hall.ts": room(true, "Hall"), "src/lobby.ts": room(true, "Lobby") });
  checkout.git("add", "--intent-to-add", "src/hall.ts");
  assert.deepEqual(checkout.faults(staged), []);
});

test("an old fault stops only a commit that touches it", (t) => {
  const checkout = Checkout.of(t, { ...cleanWorker, "src/room.ts": room(true) });
  checkout.stage({ "src/hall.ts": room(false, "Hall") });
  assert.deepEqual(checkout.faults(staged), []);
  checkout.stage({ "src/room.ts": "// Tidied\n" + room(true) });
  assert.deepEqual(checkout.faults(staged), intervalInRoom);
});

test("a change to a helper reports what it breaks in an untouched file", (t) => {
  const checkout = Checkout.of(t, withHelper);
  assert.deepEqual(checkout.faults([]), []);
  checkout.stage({ "src/timers.ts": brokenHelper });
  assert.deepEqual(checkout.faults(staged), intervalInRoom);
});

for (const [route, specifier, files] of [
  ["a barrel", "./lib", { "src/lib/index.ts": 'export * from "../../shared/timers.js";\n' }],
  ["a tsconfig path", "@/clock", { "tsconfig.json": '{"compilerOptions":{"paths":{"@/clock":["./shared/timers.ts"]}}}' }],
  ["a workspace package", "@acme/kit", { "shared/package.json": '{"name":"@acme/kit","main":"timers.ts"}' }],
  ["a folder that is skipped by default", "../tests/kit", { "tests/kit.ts": 'export { stop } from "../shared/timers";\n' }],
])
  test(`a changed helper is followed through ${route}`, (t) => {
    const checkout = Checkout.of(t, {
      ...cleanWorker,
      ...files,
      "src/room.ts": withHelper["src/room.ts"].replace("./timers", specifier),
      "shared/timers.ts": withHelper["src/timers.ts"],
    });
    assert.deepEqual(checkout.faults([]), []);
    checkout.stage({ "shared/timers.ts": brokenHelper });
    assert.deepEqual(checkout.faults(staged), intervalInRoom);
  });

test("a change to a config reports what it breaks, and so does a change to the code under it", (t) => {
  const job = room(false).replace(
    "console.log(Date.now());",
    `await this.ctx.storage.setAlarm(Date.now() + 60_000);
    this.ctx.waitUntil((async () => {
      for (const id of this.ids) await this.ctx.storage.put(id, await this.env.MEDIA.convert(id));
    })());`,
  );
  const rule = [...staged, "--select", "old-compatibility-date"];
  const old = wranglerConfig(["Room"], "2025-01-01");
  for (const [before, after] of [
    [{ "src/room.ts": job }, { "wrangler.json": old }],
    [{ "wrangler.json": old }, { "src/room.ts": job }],
  ]) {
    const checkout = Checkout.of(t, { ...cleanWorker, ...before });
    checkout.stage(after);
    assert.deepEqual(checkout.faults(rule), ["old-compatibility-date wrangler.json"]);
  }
});

test("a deletion reports what it breaks", (t) => {
  const checkout = Checkout.of(t, { ...withHelper, "src/timers/index.ts": brokenHelper });
  checkout.git("rm", "--cached", "src/timers.ts");
  assert.deepEqual(checkout.faults(staged), intervalInRoom);
});

test("deleting a faulty class passes", (t) => {
  const checkout = Checkout.of(t, { ...cleanWorker, "src/hall.ts": room(true, "Hall") });
  checkout.git("rm", "src/hall.ts");
  assert.deepEqual(checkout.faults(staged), []);
});

test("a renamed file is reported under its new name, spaces and accents included", (t) => {
  const checkout = Checkout.of(t, { ...cleanWorker, ...exportsAll, "src/hall.ts": room(true, "Hall") });
  checkout.git("mv", "src/hall.ts", 'src/salle à "manger".ts');
  assert.deepEqual(checkout.faults(staged), ['uncleared-interval src/salle à "manger".ts']);
});

test("a subfolder can be the working folder, and limits the report", (t) => {
  const checkout = Checkout.of(t, { ...cleanWorker, ...exportsAll });
  checkout.stage({ "src/room.ts": room(true), "other/hall.ts": room(true, "Hall") });
  assert.deepEqual(checkout.faults(staged, "src"), ["uncleared-interval room.ts"]);
  assert.deepEqual(checkout.faults([...staged, "../other"], "src"), ["uncleared-interval ../other/hall.ts"]);
});

test("links are followed, to the checkout and inside it", (t) => {
  const checkout = Checkout.of(t, { ...withHelper, "shared/timers.ts": withHelper["src/timers.ts"] });
  rmSync(join(checkout.folder, "src/timers.ts"));
  symlinkSync("../shared/timers.ts", join(checkout.folder, "src/timers.ts"));
  checkout.commitAll();
  checkout.stage({ "shared/timers.ts": brokenHelper });
  const link = join(temporaryProject(t), "link");
  symlinkSync(checkout.folder, link);
  assert.deepEqual(checkout.faults([...staged, link]), intervalInRoom);
});

test("a commit that touches nothing relevant passes, whatever old faults there are", (t) => {
  const checkout = Checkout.of(t, { ...cleanWorker, "src/room.ts": room(true) });
  checkout.stage({ "README.md": "Chat\n" });
  assert.deepEqual(checkout.faults(staged), []);
});

test("a path that is not in the index gives an empty patch and an empty export", (t) => {
  const checkout = Checkout.of(t, cleanWorker);
  checkout.write({ "src/hall.ts": room(true, "Hall") });
  assert.match(checkout.tidy([...staged, "src/hall.ts"]).stdout, /nothing was analysed/);
  checkout.write({ "fixes.yaml": "---\nMainSourceFile: Outdated\nReplacements: []\n" });
  assert.equal(checkout.tidy([...staged, "src/hall.ts", "--diff", "--export-fixes", "fixes.yaml"]).stdout, "");
  assert.doesNotMatch(checkout.read("fixes.yaml"), /Outdated/);
});

test("an export that is removed is noticed", (t) => {
  const checkout = Checkout.of(t, cleanWorker);
  checkout.stage({ "src/index.ts": "export default {};\n" });
  assert.deepEqual(checkout.faults(staged), ["unexported-class wrangler.json"]);
});

test("a fault that replaces an identical one in an untouched file is new", (t) => {
  const timer = (name) => `    if (!this.${name}) this.${name} = setInterval(() => console.log(1), 1000);\n`;
  const stopping = (name) => ({ "src/timers.ts": withHelper["src/timers.ts"].replace("room.timer", `room.${name}`) });
  const source = withHelper["src/room.ts"].replace(/ +if \(.*\n/, timer("one") + timer("two"));
  const checkout = Checkout.of(t, { ...withHelper, "src/room.ts": source, ...stopping("one") });
  checkout.stage(stopping("two"));
  assert.deepEqual(checkout.faults(staged), intervalInRoom);
});

test("a submodule is judged at its staged commit in a hook, and a commit that it lacks is named", (t) => {
  const checkout = new Checkout(t, { ...withHelper, "src/room.ts": withHelper["src/room.ts"].replace("./timers", "../kit/timers") });
  const kit = checkout.addSubmodule(t, "kit", { "timers.ts": withHelper["src/timers.ts"] });
  checkout.commitAll();
  kit.write({ "timers.ts": brokenHelper });
  kit.commitAll();
  assert.deepEqual(checkout.faults(staged), []);
  writeFileSync(join(checkout.folder, ".git/hooks/pre-commit"), "#!/bin/sh\ndurable-tidy --staged\n", { mode: 0o755 });
  const refused = checkout.commit("--all");
  assert.equal(refused.status, 1);
  assert.match(refused.output, /uncleared-interval/);
  checkout.git("update-index", "--cacheinfo", `160000,${"1".repeat(40)},kit`);
  assert.match(checkout.tidy(staged).stderr, /the submodule `kit` was not analysed at 1{40}/);
});

test("a link that leads out of the repository is followed", (t) => {
  const checkout = Checkout.of(t, { ...cleanWorker, ...exportsAll });
  checkout.link("src/hall.ts", join(temporaryProject(t, { "hall.ts": room(true, "Hall") }), "hall.ts"));
  checkout.git("add", ".");
  assert.deepEqual(checkout.faults(staged), ["uncleared-interval src/hall.ts"]);
});

test("a file with unstaged changes is spared while another is fixed, and one that was only touched is not", (t) => {
  const old = wranglerConfig(["Room"], "2025-01-01");
  const below = (folder) => Object.entries(cleanWorker).map(([path, text]) => [`${folder}/${path}`, text]);
  const checkout = Checkout.of(t, Object.fromEntries([...below("a"), ...below("b")]));
  checkout.stage({ "a/wrangler.json": old, "b/wrangler.json": old });
  utimesSync(join(checkout.folder, "a/wrangler.json"), 1, 1);
  checkout.write({ "b/wrangler.json": old + "\n" });
  checkout.tidy([...staged, "--unsafe-fixes"]);
  assert.match(checkout.read("a/wrangler.json"), /compatibility_flags/);
  assert.equal(checkout.read("b/wrangler.json"), old + "\n");
});

test("fixes go to the disk, leave the index alone, and spare a file with unstaged changes", (t) => {
  const checkout = Checkout.of(t, cleanWorker);
  const old = wranglerConfig(["Room"], "2025-01-01");
  const fix = () => checkout.tidy([...staged, "--unsafe-fixes", "--fail-on", "note"]);
  checkout.stage({ "wrangler.json": old });
  checkout.write({ "wrangler.json": old + "\n" });
  assert.match(fix().stderr, /wrangler\.json has unstaged changes/);
  assert.equal(checkout.read("wrangler.json"), old + "\n");

  checkout.stage({ "wrangler.json": old });
  const result = fix();
  assert.equal(result.status, 1);
  assert.match(result.stderr, /The fixes are not staged/);
  assert.match(checkout.read("wrangler.json"), /compatibility_flags/);
  assert.equal(checkout.git("show", ":wrangler.json"), old);
});

test("--since judges the branch, the disk and untracked files against the merge base", (t) => {
  const checkout = Checkout.of(t, { ...withHelper, ...exportsAll, "src/old.ts": room(true, "Old") });
  checkout.git("branch", "topic");
  checkout.write({ "src/old.ts": room(false, "Old") });
  checkout.commitAll();
  checkout.git("switch", "topic");
  assert.deepEqual(checkout.faults(["--since", "main"]), []);
  checkout.write({ "src/timers.ts": brokenHelper });
  checkout.commitAll();
  checkout.write({ "src/hall.ts": room(true, "Hall") });
  assert.deepEqual(checkout.faults(["--since", "main"]), ["uncleared-interval src/hall.ts", ...intervalInRoom]);
  assert.deepEqual(checkout.faults(["--since", "main", "--staged"]), intervalInRoom);
});

test("what keeps the run from starting is named", (t) => {
  const refusal = (result, pattern) => {
    assert.equal(result.status, 2);
    assert.match(result.stderr, pattern);
  };
  refusal(durableTidy(staged, { cwd: temporaryProject(t) }), /is not in a checkout/);
  const checkout = Checkout.of(t, cleanWorker);
  refusal(checkout.tidy(["--since", "nowhere"]), /`nowhere` is not a commit/);
  refusal(checkout.tidy(["--since=--output=x"]), /is not a commit/);
  refusal(checkout.tidy([...staged, "--select", "no-such-rule"]), /unknown rule/);
  checkout.stage({ "src/hall.ts": room(false, "Hall") });
  refusal(checkout.tidy([...staged, "missing.ts"]), /`missing.ts` does not exist/);
  checkout.git("branch", "topic");
  for (const branch of ["main", "topic"]) {
    checkout.git("switch", branch);
    checkout.write({ "src/room.ts": `// ${branch}\n` });
    checkout.commitAll();
  }
  checkout.run("git", ["merge", "main"]);
  refusal(checkout.tidy(staged), /`src\/room.ts` has a merge conflict/);
});

test("a workflow that starts to deploy a placeholder environment brings its fault", (t) => {
  const workflow = (flags) => ({ ".github/workflows/ship.yml": `jobs:\n  ship:\n    steps:\n      - run: npx wrangler deploy ${flags}\n` });
  const checkout = Checkout.of(t, {
    ...workflow(""),
    "wrangler.toml": `main = "index.js"
compatibility_date = "2026-11-03"
durable_objects.bindings = [{ name = "ROOM", class_name = "Room" }]
[env.live]
`,
    "index.js": 'export class Room {}\nexport default { fetch: (request, env) => env.ROOM.getByName("a").fetch(request) };\n',
  });
  checkout.stage(workflow("--env live"));
  for (const args of [staged, ["--since", "HEAD"]]) assert.deepEqual(checkout.faults(args), ["missing-env-binding wrangler.toml"]);
});
