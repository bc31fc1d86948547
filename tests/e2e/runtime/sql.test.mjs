// Puts the same statements through workerd and through the analysis.
import assert from "node:assert/strict";
import { test } from "node:test";
import { durableTidy, exportsAll, temporaryProject } from "../support.mjs";
import { Runtime } from "./runtime.mjs";
import { filling, rows, schema, statements } from "./statements.mjs";

const probe = `
import { DurableObject } from "cloudflare:workers";
export class Probe extends DurableObject {
  run(...statement) {
    return this.ctx.storage.sql.exec(...statement).toArray();
  }
  drop(statement) {
    this.ctx.storage.sql.exec(statement);
  }
  attempt(...statement) {
    const undo = new Error();
    let outcome;
    try {
      this.ctx.storage.transactionSync(() => {
        const cursor = this.ctx.storage.sql.exec(...statement);
        cursor.toArray();
        outcome = { rowsRead: cursor.rowsRead };
        throw undo;
      });
    } catch (error) {
      return error === undo ? outcome : { refusal: error.message };
    }
  }
}`;

async function filledObject(t) {
  const example = { "src/index.js": probe };
  const { faulty: object } = await Runtime.start(t, { faulty: example, corrected: example });
  for (const statement of [...schema, ...filling]) await object.call("run", statement);
  return object;
}

/** For each statement, the findings about it in a class of its own, in which both tables grow. */
function findingsFor(t) {
  const exec = (...args) => `this.ctx.storage.sql.exec(${args.map((it) => JSON.stringify(it))});`;
  const classes = statements.map(
    (statement, i) =>
      `export class C${i} extends DurableObject { constructor(c, e) { super(c, e); ${schema.map((it) => exec(it)).join(" ")} } ` +
      `run() { ${exec("INSERT INTO events DEFAULT VALUES")} ${exec("INSERT INTO notes DEFAULT VALUES")}\n${exec(...statement)} } }`,
  );
  // A file each, since one class's changes of schema cast doubt on the others in its file.
  const files = classes.map((text, i) => [`${i}.js`, `import { DurableObject } from "cloudflare:workers"; ${text}`]);
  const cwd = temporaryProject(t, { ...exportsAll, ...Object.fromEntries(files) });
  const { findings } = JSON.parse(durableTidy(["--format", "json"], { cwd, maxBuffer: 1 << 26 }).stdout);
  return statements.map((_, i) => findings.filter(({ path, line }) => path === `${i}.js` && line === 2));
}

test("the analysis agrees with workerd on which statements are refused, and which read every row", { timeout: 240_000 }, async (t) => {
  const object = await filledObject(t);
  const found = findingsFor(t);
  const results = [];
  for (const [i, statement] of statements.entries()) {
    const has = (...rules) => found[i].some(({ rule }) => rules.includes(rule));
    const index = found[i].map(({ help }) => /`(CREATE INDEX[^`]*)`/.exec(help)?.[1]).find(Boolean);
    const outcome = await object.call("attempt", ...statement);
    results.push({ statement, index, isInvalid: has("invalid-sql"), scans: has("unindexed-scan", "unbounded-read"), ...outcome });
  }
  const textsOf = (wanted) => results.filter(wanted).map(({ statement }) => statement[0]);
  const counts = [textsOf((it) => it.refusal), textsOf((it) => it.scans), textsOf((it) => it.index)].map(({ length }) => length);
  t.diagnostic(`${results.length} statements; refused, scans, indexes: ${counts}`);
  assert.ok(results.length >= 200 && counts.every((count) => count >= 15));

  await t.test("none that it accepts is called invalid", () => assert.deepEqual(textsOf((it) => it.isInvalid && !it.refusal), []));
  await t.test("those that it refuses are", () => assert.deepEqual(textsOf((it) => it.refusal && !it.isInvalid), []));
  await t.test("each scan reads every row", () => assert.deepEqual(textsOf((it) => it.scans && !(it.rowsRead >= rows)), []));
  await t.test("each index that is offered ends the scan", async () => {
    for (const { statement, index } of results.filter((it) => it.index)) {
      await object.call("run", index);
      const { rowsRead } = await object.call("attempt", ...statement);
      assert.ok(rowsRead < rows / 10, `${statement[0]} reads ${rowsRead} rows after ${index}`);
      await object.call("run", `DROP INDEX ${index.split(" ")[5]}`);
    }
  });
});

test("a write whose returned row is not read is lost", { timeout: 120_000 }, async (t) => {
  const object = await filledObject(t);
  await assert.rejects(object.call("drop", "INSERT INTO notes (tag) VALUES ('lost') RETURNING id"));
  assert.deepEqual(await object.call("run", "SELECT id FROM notes WHERE tag = 'lost'"), []);
});
