// Warm equals cold after any edits. SEED picks other edits, and EDITS sets how many.
import assert from "node:assert/strict";
import { test } from "node:test";
import { readCases } from "../cases.mjs";
import { randomFor, seed } from "../random.mjs";
import { assertSameAsCold, cachedCheckout, put } from "./support.mjs";
import { variants } from "./variants.mjs";

const edits = Number(process.env.EDITS ?? 60);
const check = ["--select", "all", "--format", "json"];
const firstVariants = Object.fromEntries(Object.entries(variants).map(([path, [first]]) => [path, first]));

/** Mostly the plain check or the hook's. */
function checkSomehow(checkout, random, folders, story) {
  const others = [["--since", "HEAD"], ["--ignore", "uncleared-interval"], [random.pick(folders)], ["--threads", "1"]];
  const args = random.pick([[], [], ["--staged"], random.pick(others)]);
  if (args[0] === "--staged") checkout.git("add", "--all");
  assertSameAsCold(checkout, [...check, ...args], `with SEED=${seed}, after:\n${story.join("\n")}`);
  if (random.below(5) === 0) checkout.commitAll();
}

test("each kind of input changes the findings, and the cache sees it", (t) => {
  const checkout = cachedCheckout(t, firstVariants);
  const start = assertSameAsCold(checkout, check);
  const idle = [];
  for (const [path, [first, ...others]] of Object.entries(variants)) {
    for (const [i, other] of others.entries()) {
      put(checkout, path, other);
      if (assertSameAsCold(checkout, check, `with variant ${i + 1} of ${path}`) === start) idle.push(`${path} ${i + 1}`);
    }
    put(checkout, path, first);
    if (others.length > 0) assert.equal(checkout.tidy(check).stdout, start, `after ${path} was restored`);
  }
  assert.deepEqual(idle, []);
});

test("warm equals cold after any mix of those changes", (t) => {
  const random = randomFor("variants");
  const checkout = cachedCheckout(t, firstVariants);
  const paths = Object.keys(variants).filter((path) => variants[path].length > 1);
  const story = [];
  for (let i = 0; i < edits; i++) {
    const path = random.pick(paths);
    const choice = random.below(variants[path].length);
    put(checkout, path, variants[path][choice]);
    story.push(`variant ${choice} of ${path}`);
    if (random.below(4) > 0) checkSomehow(checkout, random, ["app", "timers", "app/src/job.ts"], story);
  }
});

/** Each gives the files that it changes. */
const changes = {
  "lose a line": ({ path, lines, line }) => ({ [path]: lines.toSpliced(line, 1).join("\n") }),
  "gain a line": ({ path, lines, line }) => ({ [path]: lines.toSpliced(line, 0, "").join("\n") }),
  "change a number": ({ path, text, random }) => ({ [path]: text.replace(/\b\d(?=[\d_]{2})/g, () => 1 + random.below(9)) }),
  "lose an await": ({ path, text, random }) => ({ [path]: text.replace(/\bawait /g, (it) => (random.flip() ? it : "")) }),
  suppress: ({ path, text }) => ({ [path]: `${path.endsWith(".toml") ? "#" : "//"} NOLINTNEXTLINE(durable-*)\n${text}` }),
  "take another's text": ({ path, alike }) => ({ [path]: alike }),
  "be removed": ({ path }) => ({ [path]: null }),
  "be renamed": ({ path, text }) => ({ [path]: null, [path.replace(/(\.\w+)$/, "/index$1")]: text }),
  "be copied": ({ path, text }) => ({ [path.replace(/(\.\w+)$/, "-copy$1")]: text }),
  "be restored": ({ path, original }) => ({ [path]: original }),
};

test("warm equals cold after random edits to the cases", (t) => {
  const random = randomFor("cases");
  const cases = readCases();
  const everyFile = cases.flatMap((it) => Object.entries(it.files));
  const editsInProject = 15;
  for (let done = 0; done < edits; done += editsInProject) {
    const chosen = Array.from({ length: 5 }, () => random.pick(cases));
    const folders = chosen.map((it) => it.name);
    const originals = Object.fromEntries(
      chosen.flatMap(({ name, files }) => Object.entries(files).map(([path, text]) => [`${name}/${path}`, text])),
    );
    const files = { ...originals };
    const checkout = cachedCheckout(t, files);
    const story = [];
    assertSameAsCold(checkout, check);
    for (let i = 0; i < editsInProject; i++) {
      const path = random.pick(Object.keys(files));
      const text = files[path] ?? "";
      const lines = text.split("\n");
      const extension = path.slice(path.lastIndexOf("."));
      const [, alike] = random.pick(everyFile.filter(([other]) => other.endsWith(extension))) ?? [];
      const [name, change] = random.pick(Object.entries(changes));
      const changed = change({ path, text, lines, line: random.below(lines.length), alike, original: originals[path], random });
      for (const [where, content] of Object.entries(changed)) put(checkout, where, content ?? null);
      Object.assign(files, changed);
      story.push(`${path}: ${name}`);
      checkSomehow(checkout, random, folders, story);
    }
  }
});
