// Each way of getting a new error past the review shows in it.
import assert from "node:assert/strict";
import { it } from "node:test";
import { durableTidy } from "../support.mjs";
import { GitLab } from "./support/gitlab.mjs";
import { History } from "./support/history.mjs";
import { config, leak, room } from "./support/project.mjs";

const settings = "durable-tidy.toml";
const leaking = { "src/room.ts": room(leak()) };
const commented = (comment, name) => leak(name).replace("    setInterval", `    // ${comment}\n$&`);
const directive = "durable-tidy-disable-next-line uncleared-interval";
const wholeFile = "// durable-tidy-disable-file uncleared-interval -- legacy\n";
const race = `  run(work) {\n    return Promise.race([work, new Promise((_, fail) => setTimeout(fail, 600_000))]);\n  }\n`;
const usingKit = `import { tick } from "kit";\n${room("  start() {\n    tick();\n  }\n")}`;
const kit = { "node_modules/kit/index.js": "export function tick() { setInterval(() => {}, 1000); }" };

async function reviewed(t, before, after, { args, prepare } = {}) {
  const history = new History(t, { "wrangler.jsonc": config(), "src/room.ts": room(), ...before });
  for (const [path, text] of Object.entries(after)) if (text === null) history.git("rm", "-q", path);
  history.commit(Object.fromEntries(Object.entries(after).filter(([, text]) => text !== null)));
  prepare?.(history);
  const forge = await GitLab.open(t, history);
  const run = await forge.review(args);
  return { ...run, forge, summary: forge.summary };
}
const sectionOf = (summary, heading) => summary.split("\n### ").find((part) => part.startsWith(heading)) ?? "";

// Each is the base, the branch (null deletes a file), and how the review words it.
const ways = {
  Suppressions: [
    [{}, { "src/room.ts": room(commented(`${directive} -- @all fine`)) }, "says `@all fine`"],
    [{}, { "src/room.ts": room(commented("NOLINTNEXTLINE")) }, "gives no reason"],
    [{}, { "src/room.ts": wholeFile + room(leak()) }, "A new suppression of `uncleared-interval` for the whole file"],
    [{ "src/room.ts": wholeFile + room(leak("old")) }, { "src/room.ts": wholeFile + room(leak("old"), leak()) }, "An older suppression"],
  ],
  "Loosened settings": [
    [{}, { ...leaking, [settings]: 'ignore = ["uncleared-*"]' }, "turns off `uncleared-interval`"],
    [{}, { ...leaking, [settings]: 'select = ["flat-retry"]' }, "turns off `uncleared-interval`"],
    [{}, { ...leaking, "src/durable-tidy.toml": 'ignore = ["all"]' }, "`src/durable-tidy.toml` turns off `uncleared-interval`"],
    [{ [settings]: "select = []", "src/durable-tidy.toml": "" }, { ...leaking, "src/durable-tidy.toml": null }, "`src/durable-tidy.toml` turns off"],
    [{}, { ...leaking, [settings]: 'rules.uncleared-interval.severity = "note"' }, "lowers `uncleared-interval` to note"],
    [{}, { ...leaking, [settings]: 'fail-on = "never"' }, "raises `fail-on` from warning to never"],
    [{}, { ...leaking, [settings]: 'exclude = ["docs/", "src/"]' }, "excludes `src/`"],
    [{}, { "src/room.ts": room(race), [settings]: "rules.stray-timeout.timeout-seconds = 9000" }, "moves `timeout-seconds` of `stray-timeout`"],
    [{ ...kit, [settings]: 'read-packages = ["kit"]' }, { "src/room.ts": usingKit, [settings]: "" }, "drops `kit` from `read-packages`"],
    [{ [settings]: "require-reason = true" }, { "src/room.ts": room(commented(directive)), [settings]: "" }, "turns off `unexplained-suppression`"],
    [
      { "chat/wrangler.jsonc": config(), "chat/src/room.ts": room() },
      { "chat/src/room.ts": room(leak()), ".gitignore": "chat/\n" },
      "`.gitignore` changes what is analysed",
    ],
  ],
};
for (const [heading, rows] of Object.entries(ways))
  for (const [index, [before, after, words]] of rows.entries())
    it(`${heading} ${index + 1}: the summary has "${words}", with the one finding that it hides`, async (t) => {
      const { status, summary, stdout, stderr } = await reviewed(t, before, after);
      assert.equal(status, 0, stdout);
      const [item] = sectionOf(summary, heading).split("\n- ").slice(1);
      assert.ok(item?.includes(words), summary);
      assert.match(item, /It hides:\n {2}- \*\*(error|warning)\*\* `[a-z-]+` at .*\n?$/);
      assert.match(summary, /, 1 (suppressed|silenced by settings) in /);
      assert.match(stdout + stderr, /(error|warning) `[a-z-]+` at \S+ is (suppressed|silenced)/);
    });

it("lists a new error that goes straight into a baseline, and an entry that hides nothing yet", async (t) => {
  const prepare = (history) => {
    durableTidy(["--write-baseline", "known.json"], { cwd: history.folder });
    history.commit({ ...leaking, [settings]: 'baseline = "known.json"' });
  };
  const { status, summary } = await reviewed(t, {}, { "src/room.ts": room(leak(), leak("later")) }, { prepare });
  assert.equal(status, 0);
  assert.match(sectionOf(summary, "Added to the baseline"), /\*\*error\*\* `uncleared-interval` at .*\n- An entry for .*hides nothing yet/);
});

it("does not call an old finding fixed that is only hidden", async (t) => {
  for (const after of [{ "src/room.ts": room(commented(directive)) }, { [settings]: 'exclude = ["src/"]' }])
    assert.match((await reviewed(t, leaking, after)).summary, /No new findings, 0 fixed, 1 s/);
});

it("lists a loosened setting that hides nothing yet", async (t) => {
  const { summary } = await reviewed(t, {}, { [settings]: 'ignore = ["flat-retry"]' });
  assert.match(summary, /turns off `flat-retry`\. It hides nothing yet/);
});

it("lists neither what only moves nor what is tightened", async (t) => {
  const files = { "wrangler.jsonc": config(), "src/room.ts": room(commented(directive)), [settings]: 'ignore = ["flat-retry"]' };
  const before = Object.fromEntries(Object.entries(files).map(([path, text]) => [`old/${path}`, text]));
  const after = { [settings]: 'fail-on = "note"\nextend-select = ["missing-timeout"]', ".gitignore": "*.log\n" };
  const prepare = (history) => {
    history.git("mv", "old", "new");
    history.commit({ "new/src/room.ts": `\n\n${files["src/room.ts"]}` });
  };
  const { summary } = await reviewed(t, before, after, { prepare });
  assert.match(summary, /No new findings, 0 fixed in/);
  assert.doesNotMatch(summary, /### (Loosened|Suppressions)/);
});

it("lists what the settings of a new package hide, in a job for that package", async (t) => {
  const added = { "chat/wrangler.jsonc": config(), "chat/src/room.ts": room(leak()), "chat/durable-tidy.toml": 'fail-on = "never"' };
  assert.match((await reviewed(t, {}, added, { args: ["chat"] })).summary, /raises `fail-on`.*It hides:/);
});

it("says in a finding's thread that it was hidden, not resolved", async (t) => {
  for (const [files, word] of [
    [{ "src/room.ts": room(commented(directive)) }, /Suppressed/],
    [{ [settings]: "select = []" }, /Silenced/],
  ]) {
    const { forge } = await reviewed(t, {}, leaking);
    forge.history.commit(files);
    forge.push();
    await forge.review();
    assert.match(forge.threads[0].body, word);
  }
});
