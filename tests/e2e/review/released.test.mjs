// The comments in testdata/released were posted by the first release, on a branch that adds its project.
import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";
import { readFiles, repository } from "../support.mjs";
import { onEachForge } from "./support/forges.mjs";

const released = readFiles(join(repository, "testdata/released"));
const project = { "wrangler.jsonc": released["project/wrangler.jsonc"], "src/room.ts": released["project/src/room.ts"] };

onEachForge((open) => {
  for (const isOutdated of [false, true])
    it(`takes over the first release's comments${isOutdated ? ", by their fingerprints alone" : ""}`, async (t) => {
      const forge = await open(t, {}, project);
      const comments = JSON.parse(released[`comments-${forge.constructor.name.toLowerCase()}.json`]);
      for (const comment of comments) forge.add(isOutdated ? { ...comment, line: undefined, startLine: undefined } : comment);
      assert.equal((await forge.review()).status, 1);
      assert.equal(forge.comments.length, comments.length);
      assert.deepEqual(forge.threads.map((it) => it.isResolved), [false, false, false]);
      assert.ok(forge.summary.includes(forge.head.slice(0, 7)));

      forge.history.git("revert", "--no-edit", "HEAD");
      forge.push();
      assert.equal((await forge.review()).status, 0);
      assert.deepEqual(forge.threads.map((it) => it.isResolved), [true, true, true]);
    });
});
