// The rules on deploys, through each front end that has a base.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readCases } from "../cases.mjs";
import { Checkout, cleanWorker, room, wranglerConfig } from "../checkout.mjs";
import { Editor, capabilities } from "../lsp/editor.mjs";
import { temporaryProject } from "../support.mjs";

const rules = "destructive-migration,edited-migration,changed-object-name,unmigrated-schema,stranded-state,cost-regression";
const changes = readCases().filter((it) => it.before);
const named = (name) => changes.find((it) => it.name === `deploy/${name}`);

function changed(t, { before, files }) {
  const checkout = Checkout.of(t, before);
  for (const path of Object.keys(before)) rmSync(join(checkout.folder, path));
  checkout.write(files);
  return checkout;
}

function findings(checkout, ...args) {
  const result = checkout.tidy([...args, "--format", "json"]);
  assert.notEqual(result.status, 2, result.output);
  return JSON.parse(result.stdout)
    .findings.filter((it) => rules.split(",").includes(it.rule))
    .map((it) => `${it.path}:${it.line}:${it.column}-${it.endLine}:${it.endColumn} ${it.severity} ${it.rule} ${it.message}`)
    .sort();
}

async function editorIn(t, checkout) {
  const editor = Editor.spawn(t, checkout.folder);
  await editor.initialize({ capabilities });
  return editor;
}

const shownIn = async (editor) =>
  (await editor.findings()).map((it) => it.split("\n")[0]).filter((it) => rules.split(",").includes(it.split(" ")[2]));

test("all four front ends give the same findings for each change", async (t) => {
  const seen = new Set();
  for (const change of changes.filter((it) => !it.name.includes("--ok-")))
    await t.test(change.name, async (t) => {
      const checkout = changed(t, change);
      const since = findings(checkout, "--since", "HEAD");
      for (const it of since) seen.add(it.split(" ")[2]);
      assert.deepEqual(await shownIn(await editorIn(t, checkout)), since);
      checkout.git("add", "--all");
      assert.deepEqual(findings(checkout, "--staged"), since);
      checkout.commitAll();
      assert.deepEqual(findings(checkout, "review", "--dry-run", "--base", "HEAD~"), since);
    });
  assert.deepEqual([...seen].sort(), rules.split(",").sort());
});

test("the editor judges unsaved text against HEAD, and follows a commit", async (t) => {
  const { before, files } = named("stranded-state--key-constant-renamed");
  const checkout = Checkout.of(t, before);
  const editor = await editorIn(t, checkout);
  editor.open("src/keys.ts");
  assert.deepEqual(await editor.faults(), []);
  editor.replace("src/keys.ts", '"bal"', '"wallet:balance"');
  assert.deepEqual(await editor.faults(), ["stranded-state src/keys.ts:2"]);
  checkout.write(files);
  checkout.commitAll();
  await editor.noticeDisk();
  assert.deepEqual(await editor.faults(), []);
  editor.replace("src/keys.ts", '"wallet:balance"', '"bal"');
  assert.deepEqual(await editor.faults(), ["stranded-state src/keys.ts:2"]);
});

test("a Worker that moved is followed when only its new folder is named", (t) => {
  const checkout = changed(t, named("edited-migration--worker-moved"));
  checkout.git("add", "--all");
  assert.deepEqual(checkout.faults(["--staged", "apps/shop"]), ["edited-migration apps/shop/wrangler.jsonc"]);
});

test("the hook stops a retry that is cut from a minute to 100 ms", (t) => {
  const source = `import { DurableObject } from "cloudflare:workers";
import { retryMs } from "./retry";
export class Room extends DurableObject {
  start() { return this.ctx.storage.setAlarm(Date.now()); }
  async alarm() {
    try { await fetch("https://example.com/"); } catch { await this.ctx.storage.setAlarm(Date.now() + retryMs); }
  }
}
`;
  const checkout = Checkout.of(t, { ...cleanWorker, "src/room.ts": source, "src/retry.ts": "export const retryMs = 60_000;\n" });
  checkout.stage({ "src/retry.ts": "export const retryMs = 100;\n" });
  assert.deepEqual(checkout.faults(["--staged"]), ["flat-retry src/room.ts"]);
});

test("the review's summary says what the deploy does", (t) => {
  const summaryOf = (name) => {
    const checkout = changed(t, named(name));
    checkout.commitAll();
    return checkout.tidy(["review", "--dry-run", "--base", "HEAD~"]).output.split("What this deploy does to stored objects")[1];
  };
  assert.match(summaryOf("destructive-migration--ok-acknowledged"), /In `shop`: \*\*Deletes\*\* `Poll` and all its data\. Acknowledged: the votes were exported/);
  assert.match(summaryOf("destructive-migration--ok-renamed-by-a-step"), /Renames `Shifts` to `Rota`, which keeps its data/);
  assert.match(summaryOf("destructive-migration--rename-as-delete-and-create"), /Creates `Notebook`/);
  assert.match(summaryOf("changed-object-name--name-of-another-config"), /In `shop`: Deploys `Cart`, which exists already, from another config/);
  assert.match(summaryOf("unmigrated-schema--ok-new-drizzle-migration"), /The schema of each `Depot` gains `vans.colour`/);
  assert.match(summaryOf("cost-regression--hour-becomes-five-seconds"), /An idle `Feed` cost 24 wakes a day.*now costs 17,280 wakes a day/);
  assert.equal(summaryOf("changed-object-name--ok-same-name-spelled-anew"), undefined);
});

test("without a base, it is said once that these rules did not run", (t) => {
  const count = ({ output }) => output.match(/rules on deploys did not run/g)?.length ?? 0;
  const checkout = new Checkout(t, cleanWorker);
  checkout.git("add", "--all");
  assert.equal(count(checkout.tidy([])), 1);
  assert.equal(count(checkout.tidy(["--staged"])), 1);
  assert.equal(count(checkout.tidy(["--quiet"])), 0);
  assert.equal(count(checkout.tidy(["--ignore", rules])), 0);
  checkout.commitAll();
  assert.equal(count(checkout.tidy(["--staged"])), 0);
});

/** A snapshot of an account with these Workers, each with its applied tag. */
function snapshot(t, tags) {
  const scripts = Object.entries(tags).map(([name, migrationTag]) => ({ name, migrationTag, compatibilityDate: "2026-10-15", compatibilityFlags: [], logs: true }));
  const rest = { account: "1", start: "2026-12-01T00:00:00Z", hours: 1, firstExactHour: 0, sampled: false, missingFields: [], failures: [], namespaces: [] };
  return join(temporaryProject(t, { "usage.json": JSON.stringify({ format: "durable-tidy-usage", version: 1, ...rest, scripts }) }), "usage.json");
}

function worker(bound, ...migrations) {
  return {
    "wrangler.json": JSON.stringify({ ...JSON.parse(wranglerConfig(bound)), migrations }),
    "src/index.ts": bound.map((name) => `export { ${name} } from "./${name}";\n`).join(""),
    ...Object.fromEntries(bound.map((name) => [`src/${name}.ts`, room(false, name)])),
  };
}
const creating = (tag, ...classes) => ({ tag, new_sqlite_classes: classes });

test("a snapshot says which steps are applied", (t) => {
  const checkout = Checkout.of(t, worker(["Room", "Hall"], creating("v1", "Room"), creating("v2", "Hall")));
  checkout.write(worker(["Room", "Hall", "Desk"], creating("v1", "Room"), creating("v2", "Hall", "Desk")));
  const faults = (tags) => checkout.faults(["--since", "HEAD", "--usage", snapshot(t, tags)]);
  assert.deepEqual(faults({ chat: "v2" }), ["edited-migration wrangler.json"]);
  assert.deepEqual(faults({ chat: "v1" }), []);
  assert.deepEqual(faults({ chat: "" }), []);
  // Another account's snapshot leaves it to the base.
  assert.deepEqual(faults({ other: "v1" }), ["edited-migration wrangler.json"]);
  checkout.commitAll();
  assert.deepEqual(findings(checkout, "review", "--dry-run", "--base", "HEAD~", "--usage", snapshot(t, { chat: "v1" })), []);
});

test("with a snapshot, a plain check finds a lost tag and a deletion that is still to be deployed", (t) => {
  const checkout = Checkout.of(t, worker(["Room"], creating("v1", "Room", "Hall"), { tag: "v2", deleted_classes: ["Hall"] }));
  const faults = (tag) => checkout.faults(["--usage", snapshot(t, { chat: tag })]);
  assert.deepEqual(faults("v2"), []);
  assert.deepEqual(faults("v1"), ["destructive-migration wrangler.json"]);
  assert.deepEqual(faults("v3"), ["edited-migration wrangler.json"]);
});

test("the fixes write the step in the config's own style", (t) => {
  const fixed = (name, path) => {
    const checkout = changed(t, named(name));
    assert.equal(checkout.tidy(["--since", "HEAD", "--fix", "--unsafe-fixes", "--select", rules]).status, 0);
    return checkout.read(path);
  };
  const rename = '[[migrations]]\ntag = "v1"\nnew_sqlite_classes = ["Cart"]\n\n[[migrations]]\ntag = "v2"\nrenamed_classes = [{ from = "Cart", to = "Basket" }]\n';
  for (const name of ["edited-migration--renamed-by-search-and-replace", "destructive-migration--renamed-with-no-step"])
    assert.equal(fixed(name, "wrangler.toml").slice(-rename.length), rename);
  assert.match(fixed("destructive-migration--rename-as-delete-and-create", "wrangler.toml"), /\n {2}\{ tag = "v2", renamed_classes = \[\{ from = "Notes", to = "Notebook" \}\] \},\n/);
  assert.match(
    fixed("edited-migration--class-added-to-applied-step", "wrangler.jsonc"),
    /\[\{ "tag": "v1", "new_sqlite_classes": \["Team"\] \}, \{ "tag": "v2", "new_sqlite_classes": \["Fixture"\] \}\],\n/,
  );
  assert.match(fixed("destructive-migration--new-class-and-no-deletion", "wrangler.jsonc"), /"tag": "v2", "renamed_classes": \[\{ "from": "Cart", "to": "Basket" \}\]/);
  assert.match(fixed("edited-migration--last-tag-renamed", "wrangler.jsonc"), /"tag": "v1"/);
});
