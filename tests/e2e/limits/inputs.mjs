// Projects that no one should write. `passedOver` is what the finding must say, if there has to be one.
// With `isRead`, the script is well formed and must not be refused.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { symlinkSync } from "node:fs";
import { join } from "node:path";

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const lines = (count, make) => times(count, make).join("\n");
const importsBase = 'import { DurableObject } from "cloudflare:workers";\n';
const object = (body, rest = "") => `${importsBase}export class Bad extends DurableObject {\n${body}\n}\n${rest}`;
const running = (code, rest) => object(`async run(a) { ${code} }`, rest);
const script = (text) => ({ "bad.ts": text });
const nested = (open, close = "", inside = "1") => open.repeat(100_000) + inside + close.repeat(100_000);
const noise = createHash("shake256", { outputLength: 300_000 }).update("noise").digest();
const tooDeep = /nests deeper than the limit of \d+/;

const executing = (...statements) => script(running(statements.map((it) => `this.ctx.storage.sql.exec(${JSON.stringify(it)});`).join("\n")));
const pastSqlite = /SQL of `Bad` was not checked.*steps and memory/;
const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";
const doubling = times(40, (i) => `c${i + 1} AS (SELECT 1 FROM c${i} a, c${i} b)`).join(", ");

export const inputs = {
  "SQL that recurs for ever": { files: executing(`CREATE TABLE t AS ${endless} SELECT count(*) FROM n`), passedOver: pastSqlite },
  "1,000 statements that recur for ever": {
    files: executing(...times(1000, (i) => `CREATE TABLE t${i} AS ${endless} SELECT count(*) FROM n`)),
    passedOver: pastSqlite,
  },
  "SQL that makes a huge blob": { files: executing("CREATE TABLE t AS SELECT zeroblob(2000000000)"), passedOver: pastSqlite },
  "SQL that sorts blobs without end": {
    files: executing(`CREATE TABLE t AS ${endless} SELECT randomblob(200000) FROM n ORDER BY 1`),
    passedOver: pastSqlite,
  },
  "SQL that doubles 40 times as it is compiled": { files: executing(`WITH c0 AS (SELECT 1), ${doubling} SELECT * FROM c40`), passedOver: pastSqlite },
  "SQL that attaches a file": { files: executing("ATTACH 'bad/made.db' AS other", "CREATE TABLE other.t (a)", "VACUUM INTO 'bad/made.db'"), isRead: true },
  "SQL with 40,000 nested brackets": { files: executing(`SELECT 1 FROM t WHERE ${"(".repeat(40_000)}1${")".repeat(40_000)}`) },
  "10,000 tables": { files: executing(...times(10_000, (i) => `CREATE TABLE t${i} (a)`)), passedOver: /limit of 5,000 statements/ },
  "10,000 tables in one script": { files: executing(lines(10_000, (i) => `CREATE TABLE t${i} (a);`)), passedOver: /limit of 5,000 statements/ },
  "10,000 tables in one list": {
    files: script(running("for (const it of all) this.ctx.storage.sql.exec(it);", `const all = ${JSON.stringify(times(10_000, (i) => `CREATE TABLE t${i} (a)`))};`)),
    passedOver: /1,000 in one list/,
  },
  "2,000 tables that are altered": { files: executing(...times(2000, (i) => [`CREATE TABLE t${i} (a)`, `ALTER TABLE t${i} RENAME a TO b`]).flat()), passedOver: pastSqlite },
  "2,000 tables that are misspelled": { files: executing(...times(2000, (i) => [`CREATE TABLE t${i} (a)`, `SELECT b FROM t${i}`]).flat()) },
  "SQL that is added to in 2,000 branches": { files: script(running(`let q = "SELECT 1"; ${lines(2000, (i) => `if (a) q += " + ${i}";`)} this.ctx.storage.sql.exec(q);`)) },
  "100,000 nested brackets": { files: script(running(`return ${nested("[", "]")}`)), passedOver: tooDeep },
  "100,000 nested parentheses": { files: script(running(`return ${nested("(", ")")}`)), passedOver: tooDeep },
  "100,000 nested blocks": { files: script(running(nested("{", "}"))), passedOver: tooDeep },
  "100,000 nested templates": { files: script(running(nested("`${", "}`"))), passedOver: tooDeep },
  "100,000 nested closures": { files: script(running(nested("() => "))), passedOver: tooDeep },
  "100,000 nested type arguments": { files: script(running(`let b: ${nested("A<", ">")}`)), isRead: true },
  "100,000 unclosed brackets": { files: script(running(nested("(["))), passedOver: /syntax error|limit of/ },
  "100 nested defaults that might be parameters": { files: script(running("(a = ".repeat(100) + "1" + ")".repeat(100))) },
  "100,000 nested elements": { files: { "bad.tsx": running(nested("<a>", "</a>")) }, passedOver: tooDeep },
  "100,000 chained calls": { files: script(running(`a${nested(".b()", "", "")}`)), passedOver: tooDeep },
  "100,000 nested brackets in JSON": { files: { "wrangler.json": `{"a":${nested("[", "]")}}` }, passedOver: tooDeep },
  "100,000 unclosed brackets in JSON": { files: { "wrangler.json": nested('{"a":[') }, passedOver: tooDeep },
  "100,000 nested brackets in TOML": { files: { "wrangler.toml": `a = ${nested("[", "]")}` }, passedOver: tooDeep },
  "100,000 dotted keys in TOML": { files: { "wrangler.toml": `${nested("a.")} = 1` }, passedOver: tooDeep },
  "100,000 nested brackets in tsconfig.json": {
    files: { "bad.ts": running("f()", 'import { f } from "f";'), "tsconfig.json": nested("[", "]") },
  },
  "a 50,000-link chain of functions": {
    files: script(running("await f0(this.ctx)", lines(50_000, (i) => `async function f${i}(c) { await f${i + 1}(c); }`))),
    passedOver: /limit of [\d,]+ nested calls/,
  },
  "a 50,000-link chain of methods": {
    files: script(object(lines(50_000, (i) => `async m${i}() { await this.m${i + 1}(); }`))),
    passedOver: /limit of [\d,]+ members/,
  },
  "a 50,000-link chain of constants": {
    files: script(running("setInterval(a, c0)", lines(50_000, (i) => `const c${i} = c${i + 1} + 1;`))),
    passedOver: /limit of/,
  },
  "a 50,000-link chain of bases": {
    files: script(`${importsBase}class C0 extends DurableObject {}\n${lines(50_000, (i) => `class C${i + 1} extends C${i} {}`)}`),
    passedOver: /limit of \d+ classes/,
  },
  "10,000 methods": { files: script(object(lines(10_000, (i) => `async m${i}() { await this.ctx.storage.put("k${i}", 1); }`))) },
  "50,000 statements": { files: script(running(lines(50_000, (i) => `if (a > ${i}) await this.ctx.storage.put("k${i}", a);`))) },
  "2^60 call paths": {
    files: script(
      object(
        `constructor(ctx, env) { super(ctx, env); f0(ctx, 0); }
         async alarm() { await f0(this.ctx, 1); }
         run() { this.ctx.waitUntil(f0(this.ctx, 2)); }`,
        `${lines(60, (i) => `async function f${i}(c, n) { if (await c.storage.get("a")) await f${i + 1}(c, 2 * n); await f${i + 1}(c, 2 * n + 1); }`)}
         async function f60(c, n) { await fetch("/" + n); await c.storage.put("k" + Date.now(), n); await c.storage.setAlarm(Date.now() + n); }`,
      ),
    ),
  },
  "a string that doubles 60 times": {
    files: script(running("this.ctx.storage.sql.exec(s60)", `const s0 = "ab";\n${lines(60, (i) => `const s${i + 1} = s${i} + s${i};`)}`)),
  },
  "cyclic imports": {
    files: {
      "bad.ts": running("f(); g(); h()", 'import { f, g, h } from "./a";'),
      "a.ts": 'export * from "./b"; export { f } from "./b"; export { g as h } from "./b";',
      "b.ts": 'export * from "./a"; export { f } from "./a"; export { h as g } from "./a";',
    },
  },
  "cyclic bases": {
    files: {
      "wrangler.toml": "main = 'a.ts'\ndurable_objects.bindings = [{ name = 'A', class_name = 'A' }]",
      "a.ts": `${importsBase}import { B } from "./b"; export class A extends B { run() { super.run(); } } class C extends C {}`,
      "b.ts": 'import { A } from "./a"; export class B extends A { run() { super.run(); } }',
    },
  },
  "cyclic constants": {
    files: script(running("const p = q, q = p; setTimeout(a, x + y.y.y + p)", "const x = z * 2, z = x + 1, y = { y, ...y };")),
  },
  "cyclic tsconfig extends": {
    files: {
      "bad.ts": running("f()", 'import { f } from "@/f";'),
      "tsconfig.json": JSON.stringify({ extends: times(100, () => "./other") }),
      "other.json": JSON.stringify({ extends: times(100, () => "./tsconfig") }),
    },
  },
  "a minified bundle": {
    files: {
      "bad.js": running(
        times(2000, (i) => `setInterval(f${i},1e3)`).join(),
        times(40_000, (i) => `var f${i}=function(e,t){return e>t?new C${i}(e):[t,"é"]};`).join(""),
      ).replaceAll("\n", ""),
    },
  },
  "a 2.2 MB bundle": {
    files: { "bad.js": running("", times(43_000, (i) => `var f${i}=function(e,t){return e>t?[e(t),"é"]:{e}};`).join("")) },
    isRead: true,
  },
  "100,000 comments inside an expression": {
    files: script(running(`a\n${"// b\n".repeat(100_000)}.c()`)),
    passedOver: /limit of/,
  },
  "a million comments that end in CR": { files: script(running("", "//\r".repeat(1_000_000))) },
  "a 40 MB file": { files: script(running("", "// padding\n".repeat(4_000_000))), passedOver: /limit of \d+ MB/ },
  "a binary file": { files: script(Buffer.concat([Buffer.alloc(2), noise])), passedOver: /not UTF-8/ },
  "a class followed by binary": { files: script(Buffer.concat([Buffer.from(running("")), noise])), passedOver: /syntax error|limit of/ },
  "a class followed by 3 MB of prose": {
    files: script(running("", "It was the best of times, it was the worst of times.\n".repeat(60_000))),
    passedOver: /syntax error|limit of/,
  },
  "a binary config": { files: { "wrangler.json": noise, "wrangler.toml": noise }, passedOver: /invalid-config/ },
  "UTF-16": { files: script(Buffer.from(`\uFEFF${running("")}`, "utf16le")), passedOver: /UTF-16/ },
  "invalid UTF-8": { files: script(Buffer.from(running('setInterval(() => "caf\xE9\xF0\x80", 1) /* \xFF */'), "latin1")) },
  "a pattern of many ** in .gitignore": {
    files: { ".gitignore": `${"**/a/".repeat(30)}b\n${"*a".repeat(30)}b`, [`${"a/".repeat(60)}${"a".repeat(100)}.ts`]: "" },
  },
  "symlink loops": {
    files: script(running("f()", 'import { f } from "./up/up/bad"; export * from "./up/bad";')),
    prepare(folder) {
      symlinkSync(".", join(folder, "up"));
      symlinkSync("self.ts", join(folder, "self.ts"));
    },
    passedOver: /symbolic links/,
  },
  "a link to a file that is gone": {
    prepare: (folder) => symlinkSync("gone.ts", join(folder, "bad.ts")),
    passedOver: /No such file/,
  },
  "named pipes": {
    files: script(running("f(); g()", 'import { f } from "./pipe"; import { g } from "g";')),
    prepare: (cwd) => execFileSync("mkfifo", ["pipe.ts", "wrangler.toml", "package.json", "tsconfig.json", ".gitignore"], { cwd }),
    stallsGit: true,
    passedOver: /not a regular file/,
  },
};
