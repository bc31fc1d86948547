// What a review does when the forge is slow, limited or broken.
import assert from "node:assert/strict";
import { it } from "node:test";
import { serve, token } from "./support/forge.mjs";
import { onEachForge } from "./support/forges.mjs";
import { config, leak, room } from "./support/project.mjs";

const faulty = { "src/room.ts": room(leak()) };
const second = { "z/wrangler.jsonc": config({ name: "z" }), "z/src/room.ts": room(leak()) };
const matching = (requests, pattern) => requests.filter((it) => pattern.test(it.line));

function assertPostedOnce(forge) {
  assert.deepEqual([forge.threads.length, forge.summaries.length], [1, 1]);
}

function assertStatedAndPrinted({ status, stdout, stderr }, statement) {
  assert.equal(status, 1);
  assert.match(stderr, statement);
  assert.match(stdout, /error\[uncleared-interval\]/);
}

onEachForge((open) => {
  it("gives up after three retries, and still prints the findings", async (t) => {
    const forge = await open(t, {}, faulty);
    forge.fail(/./, { status: 500, times: Infinity });
    const result = await forge.review();
    assertStatedAndPrinted(result, /nothing is posted.* 500/);
    assert.equal(result.requests.length, 4);
  });

  it("still posts the summary, with the whole finding, when line comments keep failing", async (t) => {
    const forge = await open(t, {}, faulty);
    forge.fail(forge.postsThread, { status: 502, times: Infinity });
    assertStatedAndPrinted(await forge.review(), /the line comments were not posted.* 502/);
    assert.match(forge.summary, /\*\*Help:\*\*/);
  });

  for (const [name, fault] of [
    ["a 500 that posted nothing", { status: 500 }],
    ["a 502 that did post", { status: 502, lands: true }],
    ["a dropped connection that did post", { lands: true }],
  ])
    it(`posts once after ${name}`, async (t) => {
      const forge = await open(t, {}, faulty);
      forge.fail(forge.postsThread, fault);
      forge.fail(forge.postsSummary, fault);
      assert.doesNotMatch((await forge.review()).stderr, /not posted/);
      assertPostedOnce(forge);
    });

  it("posts nothing if it cannot read the earlier comments", async (t) => {
    const forge = await open(t, {}, faulty);
    forge.fail(forge.listsComments, { status: 410 });
    const result = await forge.review();
    assertStatedAndPrinted(result, /nothing was posted/);
    assert.deepEqual(result.writes, []);
  });

  it("resolves a thread on the next run if that failed", async (t) => {
    const forge = await open(t, {}, faulty, { account: "someone" });
    await forge.review();
    forge.history.commit({ "src/room.ts": room() });
    forge.push();
    forge.fail(forge.resolvesThread, { status: 410 });
    assert.match((await forge.review()).stderr, /not all fixed threads were closed/);
    await forge.review();
    assert.ok(forge.threads[0].isResolved);
  });

  for (const status of [403, 429])
    it(`waits as long as a ${status} with Retry-After asks`, async (t) => {
      const forge = await open(t, {}, faulty);
      forge.fail(forge.postsThread, { status, headers: { "Retry-After": "2" } });
      const [refused, accepted] = matching((await forge.review()).requests, forge.postsThread);
      assert.ok(accepted.time - refused.time >= 1900);
      assertPostedOnce(forge);
    });

  it("waits for the reset of a used-up limit", async (t) => {
    const forge = await open(t, {}, faulty);
    forge.fail(forge.postsSummary, { status: 403, headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": Math.floor(Date.now() / 1000) } });
    assert.match((await forge.review()).stderr, /waiting 1 s for a rate limit/);
    assertPostedOnce(forge);
  });

  for (const types of [["RATE_LIMITED"], ["RATE_LIMIT"], ["OTHER", "RATE_LIMIT"]])
    it(`waits out GraphQL's ${types.join(" and ")}, which comes with status 200`, async (t) => {
      const forge = await open(t, {}, faulty);
      forge.fail(/./, { status: 200, headers: { "Retry-After": "0" }, body: { errors: types.map((type) => ({ type })) } });
      assert.match((await forge.review()).stderr, /waiting 0 s for a rate limit/);
      assertPostedOnce(forge);
    });

  for (const status of [422, 404, 200])
    it(`posts by the diff from git when the list of files is a ${status} with no list`, async (t) => {
      const forge = await open(t, {}, faulty);
      forge.fail(forge.listsFiles, { status, times: 2 });
      assertStatedAndPrinted(await forge.review(), /the changed files of the \w+ request could not be read/);
      assertPostedOnce(forge);
      assert.match(forge.summary, /durable-tidy failed/);
      assert.deepEqual((await forge.review()).writes, []);
    });

  it("posts the summary with neither a list of files nor a merge base", async (t) => {
    const forge = await open(t, {}, faulty);
    forge.fail(forge.listsFiles, { status: 422 });
    await forge.review([], { cwd: forge.history.shallowClone() });
    assert.match(forge.summary, /every finding counts as new.*\*\*Help:\*\*/s);
  });

  it("stops asking when a limit lasts too long", async (t) => {
    const forge = await open(t, {}, faulty);
    forge.fail(forge.postsThread, { status: 429, headers: { "Retry-After": "3600" } });
    const result = await forge.review();
    assertStatedAndPrinted(result, /rate limit did not end in time/);
    assert.equal(result.writes.length, 1);
  });

  it("reads every page of files and of comments", async (t) => {
    const filler = Object.fromEntries(Array.from({ length: 130 }, (_, index) => [`docs/${index}.md`, `${index}\n`]));
    const forge = await open(t, {}, { ...filler, ...faulty });
    for (let index = 0; index < 120; index++) {
      forge.add({ author: "someone", body: "hello" });
      forge.add({ author: "someone", body: "hello", path: "docs/0.md", line: 1 });
    }
    await forge.review();
    assert.deepEqual((await forge.review()).writes, []);
    forge.history.commit({ "src/room.ts": room() });
    forge.push();
    await forge.review();
    assert.deepEqual(forge.threads.slice(120).map((it) => [it.path, it.isResolved]), [["src/room.ts", true]]);
    assert.match(forge.summary, /passed/);
  });

  for (const [name, settings] of [
    ["whose patch is missing", { tooLarge: ["src/room.ts"] }],
    ["on which a comment is rejected", { rejected: ["src/room.ts"] }],
  ])
    it(`puts a finding in a file ${name} in the summary, and posts the others`, async (t) => {
      const forge = await open(t, {}, { ...faulty, ...second }, settings);
      await forge.review();
      assert.deepEqual(forge.threads.map((it) => it.path), ["z/src/room.ts"]);
      assert.match(forge.summary, /at \[`src\/room.ts:6`.*\*\*Help:\*\*.*at \[`z\/src\/room.ts:6`/s);
      await forge.review();
      assertPostedOnce(forge);
    });

  it("takes a file without a patch as changed in a shallow clone", async (t) => {
    const forge = await open(t, {}, faulty, { tooLarge: ["src/room.ts"] });
    assert.equal((await forge.review([], { cwd: forge.history.shallowClone() })).status, 1);
  });

  it("says that a token is read-only, missing or wrong", async (t) => {
    const forge = await open(t, {}, faulty, { isReadOnly: true });
    const refused = await forge.review();
    assertStatedAndPrinted(refused, /_TOKEN may not write/);
    assert.equal(refused.writes.length, 1);
    assertStatedAndPrinted(await forge.review([], { env: { [forge.tokenVariable]: "" } }), /_TOKEN is not set/);
    assertStatedAndPrinted(await forge.review([], { env: { [forge.tokenVariable]: "expired" } }), /could not be read.* 401/);
    assert.deepEqual(forge.comments, []);
  });

  it("passes a clean change although it cannot post", async (t) => {
    const forge = await open(t, faulty, { "notes.md": "words\n" }, { isReadOnly: true });
    const { status, stderr } = await forge.review();
    assert.equal(status, 0);
    assert.match(stderr, /the summary was not posted/);
  });

  it("does not print the token when the forge or the code holds it", async (t) => {
    const forge = await open(t, {}, { "src/room.ts": room(leak().replace('"watch"', `"${token}"`)) });
    forge.fail(forge.postsThread, { status: 401, message: `${token} is wrong` });
    const { stdout, stderr } = await forge.review();
    assert.match(stdout, /log\("\*\*\*"\)/);
    assert.match(stderr, /\*\*\* is wrong/);
  });

  it("follows a redirect on the same host, and sends nothing to another", async (t) => {
    const reached = [];
    const other = await serve(t, (request, response) => response.end(String(reached.push(request.url))));
    const forge = await open(t, {}, { ...faulty, "a.md": "a\n" }, { pageSize: 1, pagesOrigin: other });
    forge.fail(/./, { status: 301, headers: { location: `${other}/moved` } });
    const refused = await forge.review();
    assertStatedAndPrinted(refused, /where the token is not sent/);

    forge.fail(/./, { status: 301, headers: { location: refused.requests[0].url.href } });
    await forge.review();
    assertPostedOnce(forge);
    assert.deepEqual(reached, []);
  });
});
