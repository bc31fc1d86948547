// What later runs do with the comments of earlier ones.
import assert from "node:assert/strict";
import { it } from "node:test";
import { onEachForge } from "./support/forges.mjs";
import { config, fixableLeak, leak, room } from "./support/project.mjs";
import { parse } from "./support/rendering.mjs";

const resolved = (forge) => forge.threads.map((it) => it.isResolved);

async function pushAndReview(forge, source) {
  forge.history.commit({ "src/room.ts": source });
  forge.push();
  return forge.review();
}

onEachForge((open) => {
  it("open, rerun, rebase, fix, and a relapse", async (t) => {
    const forge = await open(t, {}, { "src/room.ts": room("", leak(), fixableLeak) });
    assert.equal((await forge.review()).status, 1);
    assert.deepEqual(resolved(forge), [false, false]);
    const summary = forge.summaries[0];

    const rerun = await forge.review();
    assert.equal(rerun.status, 1);
    assert.deepEqual(rerun.writes, []);

    const lines = forge.threads.map((it) => it.line);
    forge.history.commitOnMain({ "src/room.ts": `// Rooms.\n${room()}` });
    forge.history.git("rebase", "-q", "main");
    forge.push();
    await forge.review();
    assert.deepEqual(forge.threads.map((it) => it.line - 1), lines);
    assert.equal(parse(forge.threads[1].body).fences.length, 1);
    assert.ok(forge.summary.includes(forge.head.slice(0, 7)));

    assert.equal((await pushAndReview(forge, room("", "", fixableLeak))).status, 1);
    assert.deepEqual(resolved(forge), [true, false]);
    assert.equal((await pushAndReview(forge, room())).status, 0);
    assert.deepEqual(resolved(forge), [true, true]);
    assert.match(forge.threads[1].body, /Resolved.*uncleared-interval/s);
    assert.deepEqual(parse(forge.threads[1].body).fences, []);
    assert.match(forge.summary, /durable-tidy passed/);
    assert.deepEqual((await forge.review()).writes, []);

    await pushAndReview(forge, room("", leak()));
    assert.deepEqual(resolved(forge), [true, true, false]);
    assert.deepEqual(forge.summaries, [summary]);
  });

  it("keeps an outdated comment whose finding stands, without its suggestion", async (t) => {
    const forge = await open(t, {}, { "src/room.ts": room(fixableLeak) });
    await forge.review();
    await pushAndReview(forge, room(fixableLeak.replaceAll("    ", "\t")));
    assert.deepEqual(forge.threads.map((it) => [it.line, it.isResolved]), [[undefined, false]]);
    assert.deepEqual(parse(forge.threads[0].body).fences, []);
  });

  it("resolves the right one of two identical faults", async (t) => {
    const timer = (remark) => `    setInterval(() => console.log(1), 30_000); // ${remark}\n`;
    const forge = await open(t, {}, { "src/room.ts": room(`  watch() {\n${timer("first")}${timer("second")}  }\n`) });
    await forge.review();
    await pushAndReview(forge, room(`  watch() {\n${timer("second")}  }\n`));
    assert.deepEqual(resolved(forge), [true, false]);
  });

  it("does not bring back a thread that a person resolved", async (t) => {
    const forge = await open(t, {}, { "src/room.ts": room(leak()) });
    await forge.review();
    forge.threads[0].isResolved = true;
    assert.deepEqual((await forge.review()).writes, []);
  });

  it("ignores other people's comments that carry its marker, and its account's other comments", async (t) => {
    const forge = await open(t, {}, { "src/room.ts": room(leak()) }, { pageSize: 2 });
    await forge.review();
    for (const comment of forge.comments) comment.author = "someone";
    const [copy, summary] = forge.comments;
    const unrelated = [
      forge.add({ ...copy, id: 1, author: forge.account, body: `> ${copy.body}` }),
      forge.add({ ...copy, id: 2, author: forge.account, replyTo: copy.id }),
      forge.add({ ...copy, id: 3, author: forge.account, body: copy.body.replace(" v1 ", " v2 ") }),
    ];
    const before = unrelated.map((it) => it.body);

    await forge.review();
    assert.equal(forge.summary, summary.body);
    assert.equal((await pushAndReview(forge, room())).status, 0);
    assert.deepEqual(resolved(forge), [false, false, false, true]);
    assert.deepEqual(unrelated.map((it) => it.body), before);
  });

  it("knows the comments of version 0.1, even by their line alone", async (t) => {
    const forge = await open(t, {}, { "src/room.ts": room(leak()) });
    forge.add({ body: "<!-- durable-tidy v1 all summary -->\nold" });
    forge.add({ path: "src/room.ts", line: 6, body: "<!-- durable-tidy v1 all finding uncleared-interval 0123456789abcdef -->\nold" });
    await forge.review();
    assert.equal(forge.comments.length, 2);
    for (const { body } of forge.comments) assert.match(body, /is never cleared/);
    assert.deepEqual(resolved(forge), [false]);
  });

  it("keeps the comments of jobs for different folders apart", async (t) => {
    const worker = (name) => ({ [`${name}/wrangler.jsonc`]: config({ name }), [`${name}/src/room.ts`]: room(leak()) });
    const forge = await open(t, {}, { ...worker("one"), ...worker("two") });
    await forge.review(["one"]);
    await forge.review(["two"]);
    assert.deepEqual(resolved(forge), [false, false]);
    assert.deepEqual(forge.summaries.map((it) => /failed for (.*)/.exec(it.body)[1]), ["`one`", "`two`"]);
    assert.deepEqual((await forge.review([`${forge.history.folder}/one`])).writes, []);
  });

  it("resolves nothing that a shallow clone merely cannot see as new", async (t) => {
    const stopped = "  watch() {\n    this.timer ??= setInterval(() => console.log(1), 30_000);\n  }\n  stop() { clearInterval(this.timer); }\n";
    const forge = await open(t, { "src/room.ts": room(stopped) }, { "src/room.ts": room(stopped.replace(/ {2}stop.*\n/, "")) });
    await forge.review();
    await forge.review([], { cwd: forge.history.shallowClone() });
    assert.deepEqual(resolved(forge), [false]);
  });

  it("posts nothing from a run that a newer push overtook", async (t) => {
    const forge = await open(t, {}, { "src/room.ts": room(leak()) });
    const overtaken = forge.head;
    await pushAndReview(forge, room());
    const { status, stderr, writes } = await forge.review(["--head", overtaken]);
    assert.deepEqual([status, writes], [1, []]);
    assert.match(stderr, /nothing is posted, since the \w+ request is at/);
  });

  it("marks a fixed thread that it may not resolve", async (t) => {
    const forge = await open(t, {}, { "src/room.ts": room(leak()) }, { mayResolve: false });
    await forge.review();
    assert.match((await pushAndReview(forge, room())).stderr, /marked but stay open, since resolving them needs/);
    assert.match(forge.threads[0].body, /Resolved/);
    assert.match(forge.summary, /passed/);
  });

  it("--dry-run shows what would change, and changes nothing", async (t) => {
    const forge = await open(t, {}, { "src/room.ts": room(leak()) });
    await forge.review();
    forge.history.commit({ "src/room.ts": room("", leak("other")) });
    forge.push();
    const { status, stdout, writes } = await forge.review(["--dry-run"]);
    assert.deepEqual([status, writes], [1, []]);
    assert.deepEqual(stdout.match(/(?<=^=== Would ).*/gm), [
      "comment on src/room.ts:14",
      "edit comment 1001",
      "resolve the thread of comment 1000",
      "edit comment 1000",
    ]);
    await forge.review();
    for (const { body } of forge.comments) assert.ok(stdout.includes(body));
  });
});
