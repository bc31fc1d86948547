// What a review reports, and where.
import assert from "node:assert/strict";
import { it } from "node:test";
import { durableTidy, writeFiles } from "../support.mjs";
import { onEachForge } from "./support/forges.mjs";
import { config, fixableLeak, leak, lineOf, loop, room } from "./support/project.mjs";
import { commandsIn, parse } from "./support/rendering.mjs";

const places = (forge) => forge.threads.map((it) => `${it.path}:${it.line}`);
const sectionOf = (forge, heading) => forge.summary.split(/^### /m).find((it) => it.startsWith(heading)) ?? "";

/** Does what the forge's button does. */
function applySuggestion(forge, thread) {
  const [first, last] = forge.suggestedRange(thread);
  const { content } = parse(thread.body).fences.find((fence) => fence.info.startsWith("suggestion"));
  const lines = forge.history.read(thread.path).split(/(?<=\n)/);
  lines.splice(first - 1, last - first + 1, content);
  forge.history.commit({ [thread.path]: lines.join("") });
  forge.push();
}

onEachForge((open) => {
  it("comments on the line of a new fault, and not on an old one", async (t) => {
    const source = room(leak("old"), leak("added"));
    const forge = await open(t, { "src/room.ts": room(leak("old")) }, { "src/room.ts": source });
    const { status, stdout } = await forge.review();
    const line = lineOf(source, 'log("added")');
    assert.equal(status, 1);
    assert.deepEqual(places(forge), [`src/room.ts:${line}`]);
    assert.match(forge.threads[0].body, /`uncleared-interval`.*\n\n1\. .*\*\*Help:\*\*/s);
    assert.match(forge.summary, /durable-tidy failed\n\n1 new finding, 0 fixed.* 1 older finding is not shown/);
    assert.match(parse(forge.summary).links[0], new RegExp(`^https://forge.example/team/app/(-/)?blob/${forge.head}/src/room.ts#L${line}$`));
    assert.ok(stdout.includes(`src/room.ts:${line}:`) && !stdout.includes('log("old")'));
  });

  it("passes a change that moves, renames and reformats old faults", async (t) => {
    const forge = await open(t, { "src/room.ts": room(leak("one"), leak("two")) }, {});
    forge.history.git("mv", "src/room.ts", "src/hall.ts");
    forge.history.commit({
      "src/hall.ts": `// A hall.\n${room(leak("one").replace("one()", "first()"), "", leak("two").replace(", 30", ",\n      30"))}`,
      "wrangler.jsonc": config({ main: "src/hall.ts" }),
    });
    forge.push();
    assert.equal((await forge.review()).status, 0);
    assert.deepEqual(forge.threads, []);
    assert.match(forge.summary, /durable-tidy passed\n\nNo new findings, 0 fixed/);
  });

  it("comments on a renamed file, and on the added one of two identical faults", async (t) => {
    const twice = leak().replace("{\n", '{\n    setInterval(() => console.log("watch"), 30_000); // added\n');
    const forge = await open(t, { "src/room.ts": room(leak()) }, {});
    forge.history.git("mv", "src/room.ts", "src/großer raum.ts");
    forge.history.commit({ "src/großer raum.ts": room(twice), "wrangler.jsonc": config({ main: "src/großer raum.ts" }) });
    forge.push();
    await forge.review();
    assert.deepEqual(places(forge), [`src/großer raum.ts:${lineOf(room(twice), "// added")}`]);
  });

  it("comments on an unchanged line that the diff shows", async (t) => {
    const stopped = "  watch() {\n    this.timer ??= setInterval(() => console.log(1), 30_000);\n  }\n  stop() { clearInterval(this.timer); }\n";
    const forge = await open(t, { "src/room.ts": room(stopped) }, { "src/room.ts": `\n${room(stopped.replace(/ {2}stop.*\n/, ""))}` });
    await forge.review();
    assert.deepEqual(places(forge), ["src/room.ts:7"]);
  });

  it("compares with the merge base, and reads commits rather than the disk", async (t) => {
    const forge = await open(t, { "src/room.ts": room(leak()) }, { "notes.md": "words\n" });
    forge.history.commitOnMain({ "src/room.ts": room() });
    forge.push();
    writeFiles(forge.history.folder, { "src/room.ts": room(leak(), leak("uncommitted")) });
    assert.equal((await forge.review()).status, 0);
    assert.match(forge.summary, /No new findings, 0 fixed/);
    assert.equal(sectionOf(forge, "Workers"), "");
  });

  it("lists what was fixed", async (t) => {
    const forge = await open(t, { "src/room.ts": room(leak()) }, { "src/room.ts": room() });
    assert.equal((await forge.review()).status, 0);
    assert.match(sectionOf(forge, "Fixed"), new RegExp(`uncleared-interval.*blob/${forge.mergeBase}/src/room.ts#L6`));
  });

  it("puts what a config change does to an untouched file in the summary", async (t) => {
    const wipe = "  async start() {\n    await this.ctx.storage.setAlarm(Date.now() + 60_000);\n  }\n  alarm() {}\n  async wipe() {\n    await this.ctx.storage.deleteAll();\n  }\n";
    const forge = await open(t, { "src/room.ts": room(wipe) }, { "wrangler.jsonc": config({ compatibility_flags: ["delete_all_preserves_alarm"] }) });
    await forge.review();
    assert.deepEqual(forge.threads, []);
    assert.match(sectionOf(forge, "New findings"), /`orphaned-alarm` at \[`src\/room.ts:10`.*\*\*Help:\*\*/s);
  });

  it("reports an old note that the change makes a warning", async (t) => {
    const job = "  start(items: string[]) {\n    this.ctx.waitUntil(this.run(items));\n  }\n  private async run(items: string[]) {\n    for (const item of items) await this.env.MEDIA.convert(item);\n    await this.ctx.storage.put('status', 'done');\n  }\n";
    const forge = await open(t, { "wrangler.jsonc": config({ compatibility_date: "2026-04-15" }) }, { "src/room.ts": room(job) });
    assert.equal((await forge.review(["--select", "old-compatibility-date"])).status, 1);
    assert.match(sectionOf(forge, "New findings"), /\*\*warning\*\* `old-compatibility-date` at \[`wrangler.jsonc:4`.*durable-tidy --fix/s);
  });

  for (const [name, path, text] of [
    ["source", "src/room.ts", room(fixableLeak)],
    ["a config", "wrangler.jsonc", config({ compatibility_date: "2026-04-15" })],
  ])
    it(`suggests the same edit to ${name} as --fix makes`, async (t) => {
      const forge = await open(t, {}, { [path]: text });
      await forge.review();
      durableTidy(["--fix", "--unsafe-fixes"], { cwd: forge.history.folder });
      const fixed = forge.history.read(path);
      assert.notEqual(fixed, text);
      forge.history.git("checkout", "-q", ".");
      applySuggestion(forge, forge.threads[0]);
      assert.equal(forge.history.read(path), fixed);
      assert.equal((await forge.review(["--fail-on", "note"])).status, 0);
      assert.ok(forge.threads[0].isResolved);
    });

  it("gives the same comment for a file with a BOM and CRLF", async (t) => {
    const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    const plain = await open(t, {}, { "src/room.ts": `// Room\n${room(fixableLeak)}` });
    const saved = await open(t, { "src/room.ts": windows(room()) }, { "src/room.ts": windows(`// Room\n${room(fixableLeak)}`) });
    await Promise.all([plain.review(), saved.review()]);
    assert.deepEqual(places(saved), places(plain));
    assert.equal(saved.threads[0].body.replaceAll(saved.head, plain.head), plain.threads[0].body);
  });

  it("makes no suggestion that would leave its hunk", async (t) => {
    const long = fixableLeak.replace("    await", `${"    this.count += 2;\n".repeat(12)}    await`);
    const forge = await open(t, { "src/room.ts": room(long.replace(/.*Interval.*\n/g, "")) }, { "src/room.ts": room(long) });
    await forge.review();
    assert.deepEqual(parse(forge.threads[0].body).fences, []);
    assert.match(forge.threads[0].body, /durable-tidy --fix/);
  });

  it("prices a new loop, and draws the wake graph only for a new one", async (t) => {
    const forge = await open(t, {}, { "src/room.ts": room(loop) });
    await forge.review();
    const [graph] = parse(forge.summary).fences;
    assert.deepEqual(graph, { info: "mermaid", content: durableTidy(["graph", "--loops", "--detail"], { cwd: forge.history.folder }).stdout });
    assert.match(sectionOf(forge, "Cost"), /8,640 wakes a day/);
    assert.match(forge.threads[0].body, /\*\*Cost:\*\* 8,640 wakes a day/);

    const later = await open(t, { "src/room.ts": room(loop) }, { "wrangler.jsonc": config({ compatibility_date: "2026-04-15" }) });
    assert.equal((await later.review(["--fail-on", "note"])).status, 1);
    assert.deepEqual(parse(later.summary).fences, []);
  });

  it("names the Workers and environments that are reached, and the flags that a date turns on", async (t) => {
    const staged = (date) => config({ env: { staging: { compatibility_date: date }, production: {} } });
    const worker = (name) => ({ [`${name}/wrangler.jsonc`]: config({ name }), [`${name}/src/room.ts`]: `import "../../shared/${name}";\n${room()}`, [`${name}/src/routes.ts`]: "" });
    const forge = await open(
      t,
      { "wrangler.jsonc": staged("2026-02-23"), ...worker("edited"), ...worker("idle") },
      { "wrangler.jsonc": staged("2026-02-24"), "edited/src/routes.ts": "export {};\n" },
    );
    await forge.review();
    assert.deepEqual(sectionOf(forge, "Workers").match(/^- .*/gm), [
      "- `edited` (`edited/wrangler.jsonc`) in `top-level`",
      "- `chat` (`wrangler.jsonc`) in `staging`",
    ]);
    assert.match(sectionOf(forge, "Compatibility"), /in `staging`: from 2026-02-23 to 2026-02-24 turns on .*`delete_all_deletes_alarm`/);
    assert.doesNotMatch(sectionOf(forge, "Compatibility"), /prevent_eviction/);
  });

  for (const merged of [false, true])
    it(`falls back to changed lines in a shallow clone of the ${merged ? "merge commit" : "head"}`, async (t) => {
      const source = room(leak("old"), "", leak("added"));
      const forge = await open(t, { "src/room.ts": room(leak("old")) }, { "src/room.ts": source });
      forge.history.commitOnMain({ "src/room.ts": `// One.\n// Two.\n${room(leak("old"))}` });
      forge.push();
      const { status, stderr } = await forge.review([], { cwd: forge.history.shallowClone({ merged }) });
      assert.equal(status, 1);
      assert.deepEqual(places(forge), [`src/room.ts:${lineOf(source, 'log("added")')}`]);
      for (const text of [stderr, forge.summary]) assert.match(text, /lacks the merge base.*on changed lines count as new/s);
    });

  it("falls back to changed lines if the base cannot be analysed", async (t) => {
    const forge = await open(
      t,
      { "durable-tidy.toml": "nonsense = 1\n", "src/room.ts": room(leak("old")) },
      { "durable-tidy.toml": "", "src/room.ts": room(leak("old"), leak()) },
    );
    assert.match((await forge.review()).stderr, /merge base cannot be analysed.*nonsense/);
    assert.equal(forge.threads.length, 1);
  });

  it("counts everything in a path that the change adds", async (t) => {
    const forge = await open(t, {}, { "app/wrangler.jsonc": config(), "app/src/room.ts": room(leak()) });
    const { status, stderr } = await forge.review([], { cwd: `${forge.history.folder}/app` });
    assert.equal(status, 1);
    assert.deepEqual(places(forge), ["app/src/room.ts:6"]);
    assert.doesNotMatch(stderr, /merge base/);
  });

  it("follows --fail-on and the settings", async (t) => {
    const forge = await open(t, { "durable-tidy.toml": 'fail-on = "never"\n' }, { "src/room.ts": room(leak()) });
    assert.equal((await forge.review()).status, 0);
    assert.match(forge.summary, /passed\n\n1 new finding/);
    assert.equal((await forge.review(["--fail-on", "warning"])).status, 1);
    assert.match(forge.summary, /failed/);
  });

  it("keeps text from the repository as text", async (t) => {
    const hostile = "x` @someone #1 <img src=x> [a](https://evil.example) www.evil.example **b** ``` ##[error]c\n::error::d\n/close --> :+1: $e$";
    const path = "::error::@someone `x` <b>##[group]](www.evil.example).ts";
    const source = room(
      `  constructor(ctx, env) {\n    super(ctx, env);\n    ctx.storage.sql.exec("INSERT INTO events (type) VALUES (?)", ${JSON.stringify(hostile)});\n  }\n${loop}`,
      fixableLeak.replace("send", JSON.stringify(hostile)).replace("url);", 'url); /*\n````\n@someone\n::error::e\n*/'),
      fixableLeak.replace("url);", "url); /*\n/close\n*/"),
    );
    const binding = { durable_objects: { bindings: [{ name: "ROOM", class_name: "Room" }] } };
    const forge = await open(t, {}, { [path]: source, "wrangler.jsonc": config({ name: hostile, main: path, compatibility_date: "2026-04-15", env: { [hostile]: binding } }) });
    const { stdout, stderr } = await forge.review();
    assert.deepEqual(commandsIn(stdout + stderr), []);
    assert.deepEqual(commandsIn((await forge.review(["--dry-run", "--env", hostile])).stdout), []);
    assert.ok(forge.threads.length >= 4);
    assert.match(forge.comments.map((comment) => parse(comment.body).code).join(), /@someone.*<img/);
    for (const { body } of forge.comments) {
      const { text, html, links, fences } = parse(body);
      assert.doesNotMatch(text, /[@#<>*[\]$`]|evil|:\+1:/);
      assert.deepEqual(html, [body.slice(0, body.indexOf("\n") + 1)]);
      for (const link of links) assert.match(link, /^https:\/\/forge\.example\/team\/app\/[\w%./~-]+#L\d+$/);
      for (const { info } of fences) assert.match(info, /^(suggestion|mermaid)/);
    }
    assert.ok(forge.threads.some((thread) => parse(thread.body).fences[0]?.content.includes("````")));
  });

  it("stays within the limits on comments when there are very many findings", async (t) => {
    const leaks = Array.from({ length: 300 }, (_, index) => leak(`watch${index}${"x".repeat(700)}`));
    const forge = await open(t, {}, { "src/room.ts": room(leaks.join("")) });
    const { stdout } = await forge.review(["--format", "json"]);
    assert.equal(JSON.parse(stdout).findings.length, 300);
    assert.equal(forge.threads.length, 30);
    assert.ok(forge.summary.length <= 65536);
    const listed = sectionOf(forge, "New findings");
    assert.equal(listed.match(/^- \*\*/gm).length + Number(/… and (\d+) more/.exec(listed)[1]), 300);
    assert.deepEqual((await forge.review()).writes, []);
  });
});
