// What a review makes of a baseline, and of a finding that changes without being new.
import assert from "node:assert/strict";
import { it } from "node:test";
import { durableTidy } from "../support.mjs";
import { GitLab } from "./support/gitlab.mjs";
import { config, leak, loop, room } from "./support/project.mjs";
import { History } from "./support/history.mjs";

const waking = (period) => `const period = ${period};\n${room(loop.replaceAll("10_000", "period"))}`;

function baselineAll(history) {
  durableTidy(["--write-baseline", "known.json"], { cwd: history.folder });
  history.commit({ "durable-tidy.toml": 'baseline = "known.json"\n' });
}

/** A forge whose topic branch is yet to differ from a main branch with the files. */
function openOn(t, files, isBaselined) {
  const history = new History(t, { "wrangler.jsonc": config(), "src/room.ts": room(), ...files });
  if (isBaselined) baselineAll(history);
  history.git("branch", "--force", "main", "topic");
  return GitLab.open(t, history);
}

async function reviewWith(forge, files, args) {
  forge.history.commit(files);
  forge.push();
  return (await forge.review(args)).status;
}

it("lists a finding that a branch only baselines as baselined, not as fixed", async (t) => {
  const forge = await openOn(t, { "src/room.ts": room(leak()) });
  baselineAll(forge.history);
  assert.equal(await reviewWith(forge, {}), 0);
  assert.match(forge.summary, /No new findings, 0 fixed, 1 baselined/);
  assert.match(forge.summary, /### Added to the baseline\n\n- \*\*error\*\* `uncleared-interval` at \[`src\/room.ts:6`/);
});

it("says so in the thread of a finding that is then baselined", async (t) => {
  const forge = await openOn(t, {});
  assert.equal(await reviewWith(forge, { "src/room.ts": room(leak()) }), 1);
  baselineAll(forge.history);
  assert.equal(await reviewWith(forge, {}), 0);
  assert.match(forge.threads[0].body, /Baselined.*adds this finding to the baseline/);
});

it("does not call a finding fixed that a syntax error hides", async (t) => {
  const forge = await openOn(t, { "src/room.ts": room(leak()) });
  await reviewWith(forge, { "src/room.ts": room(leak().replace("setInterval(() =>", "setInterval)) => => {")) });
  assert.match(forge.summary, / 0 fixed/);
});

for (const isBaselined of [false, true]) {
  const which = isBaselined ? "a baselined finding" : "an old finding";

  it(`passes ${which} whose date moves, or whose class and file are renamed`, async (t) => {
    const forge = await openOn(t, { "wrangler.jsonc": config({ compatibility_date: "2026-04-15" }), "src/room.ts": room(leak()) }, isBaselined);
    forge.history.git("mv", "src/room.ts", "src/hall.ts");
    const renamed = {
      durable_objects: { bindings: [{ name: "ROOM", class_name: "Hall" }] },
      migrations: [...JSON.parse(config()).migrations, { tag: "v2", renamed_classes: [{ from: "Room", to: "Hall" }] }],
    };
    const files = {
      "wrangler.jsonc": config({ compatibility_date: "2026-06-01", main: "src/hall.ts", ...renamed }),
      "src/hall.ts": room(leak()).replace("Room", "Hall"),
    };
    assert.equal(await reviewWith(forge, files, ["--fail-on", "note"]), 0);
    assert.match(forge.summary, /No new findings, 0 fixed in/);
  });

  it(`passes ${which} whose function is renamed, along with its mention in the faulty line`, async (t) => {
    const calling = (name) => room(`  ${name}() {\n    setInterval(this.${name}Tick, 30_000);\n  }\n  ${name}Tick() {}\n`);
    const forge = await openOn(t, { "src/room.ts": calling("watch") }, isBaselined);
    assert.equal(await reviewWith(forge, { "src/room.ts": calling("observe") }), 0);
    assert.match(forge.summary, isBaselined ? /No new findings, 0 fixed in/ : /0 fixed in.*1 older finding/);
  });

  it(`fails ${which} whose cost has grown tenfold, and says why`, async (t) => {
    const forge = await openOn(t, { "src/room.ts": waking(30_000) }, isBaselined);
    assert.equal(await reviewWith(forge, { "src/room.ts": waking(5000) }), 0);
    assert.equal(await reviewWith(forge, { "src/room.ts": waking(10) }), 1);
    assert.match(forge.summary, /1 new finding, 0 fixed in.*its cost has grown from 2,880 to 8,640,000 wakes a day/s);
  });
}
