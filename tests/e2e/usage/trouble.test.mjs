// Whatever goes wrong, the answer is never a false "No runaway".
import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../review/support/forge.mjs";
import { chat, oneRoom, runawaysIn, unwrapped, working } from "./support/accounts.mjs";
import { accountId, Cloudflare, namespace, token } from "./support/cloudflare.mjs";
import { invocations, periodic, sqlStorage } from "./support/schema.mjs";

const rowsOf = (dataset) => new RegExp(`${dataset}\\(`);
const error = (message, code) => ({ data: null, errors: [{ message, extensions: { code } }] });
const withRows = (dataset, change) => (body) => {
  const [account] = body.data.viewer.accounts;
  account[dataset] = change(account[dataset]);
  return { body };
};
const budget = () => ({ headers: { "retry-after": "0" }, body: error("rate limiter budget depleted, try again after 5 minutes", "budget") });
const smallPages = { limits: { ...new Cloudflare().limits, maxPageSize: 7 } };

for (const [name, { settings, fault, env }, message] of [
  ["an error under status 200", { fault: [rowsOf(periodic), () => ({ body: error("internal server error") })] }, /internal server error/],
  ["an error that comes with rows", { fault: [rowsOf(periodic), (body) => ({ body: { ...body, errors: [{ message: "partial" }] } })] }, /partial/],
  ["an empty list of accounts", { env: { CLOUDFLARE_ACCOUNT_ID: "f".repeat(32) } }, /no account f{32}.*Account Analytics: Read/],
  ["a token that is refused", { env: { CLOUDFLARE_API_TOKEN: "expired-0123456789" } }, /401.*Authentication error/],
  ["no permission for analytics", { settings: { permissions: ["scripts"] } }, /not authorized.*Account Analytics: Read/],
  ["no permission for scripts", { settings: { permissions: ["analytics"] } }, /namespaces could not be listed.*Workers Scripts: Read/],
  ["a dataset that is not enabled", { settings: { disabled: [periodic] } }, /do not offer durableObjectsPeriodicGroups/],
  ["a schema without active time", { settings: { lacks: ["activeTime"] } }, /unknown field "activeTime"/],
  ["requests that cannot be read", { settings: { lacks: [invocations] } }, /requests could not be read/],
  ["a page of HTML", { fault: [/settings/, () => ({ body: "<html>" })] }, /did not answer with JSON/],
  ["JSON of another shape", { fault: [/settings/, () => ({ body: [1] })] }, /no account/],
  ["an answer without its list", { fault: [rowsOf(periodic), withRows(periodic, () => null)] }, /without the list/],
  ["a row without its figures", { fault: [rowsOf(periodic), withRows(periodic, (rows) => rows.map((it) => ({ ...it, sum: null })))] }, /without a usable activeTime/],
  ["requests with no duration", { fault: [rowsOf(periodic), withRows(periodic, () => [])] }, /requests but no duration/],
  ["pages out of order", { settings: smallPages, fault: [rowsOf(periodic), withRows(periodic, (rows) => rows.toReversed())] }, /may be cut/],
  ["a list of namespaces that is cut", { fault: [/namespaces\?/, (body) => ({ body: { ...body, result_info: { total_count: 5 } } })] }, /only 1 of 5/],
  ["a list that failed under status 200", { fault: [/scripts$/, () => ({ body: { success: false, errors: [{ message: "busy" }], result: [] } })] }, /Workers could not be listed.*busy/],
  ["an account with no namespace", { settings: { namespaces: [] } }, /may be the wrong one/],
  ["a period that is not kept", { settings: { limits: { ...smallPages.limits, notOlderThan: 6 * 3600 } } }, /reach back only 5 hours/],
  ["a rate limit that lasts", { fault: [rowsOf(periodic), budget] }, /rate limit did not end/],
  ["a rate limit of an hour", { fault: [/settings/, () => ({ status: 429, headers: { "retry-after": "3600" }, body: {} })] }, /3600 s/],
  ["an error that quotes the token", { fault: [/settings/, () => ({ body: error(`bad ${token}`) })] }, /bad \*\*\*/],
])
  test(`${name} is exit 2`, async (t) => {
    const account = await Cloudflare.open(t, { ...oneRoom(), ...settings });
    if (fault) account.fail(...fault);
    const { status, stdout, stderr } = await account.tidy(chat(t), ["usage"], env);
    assert.equal(status, 2, stdout + stderr);
    assert.match(stderr, message);
    assert.doesNotMatch(stdout, /No runaway|No threshold/);
    assert.ok(account.requests.length < 12);
  });

test("a runaway is still reported when the rest fails", async (t) => {
  const account = await Cloudflare.open(t, { ...oneRoom(() => working(600)), permissions: ["analytics"] });
  account.fail(rowsOf(invocations), budget);
  const report = await account.report(chat(t));
  assert.deepEqual([report.status, report.runaways.map((it) => it.kind)], [1, ["object-hours"]]);
  assert.match(report.summary, new RegExp(`Runaway in namespace \`${account.namespaces[0].id}\``));
  assert.match(report.failures.join(), /namespaces could not be listed.*requests could not be read/);
});

test("rate limits and a server's error are waited out", async (t) => {
  const account = await Cloudflare.open(t, oneRoom());
  account.fail(rowsOf(periodic), budget, 2);
  account.fail(/scripts$/, () => ({ status: 429, headers: { "retry-after": "0" }, body: {} }), 1);
  account.fail(rowsOf(sqlStorage), () => ({ status: 502, body: "" }), 1);
  const report = await account.report(chat(t));
  assert.deepEqual([report.verdict, report.classes[0].usage.objectHours], ["clear", 24]);
  assert.equal(report.stderr.match(/waiting 0 s for a rate limit/g).length, 3);
});

for (const [listsFields, status] of [[true, 200], [false, 200], [false, 400]])
  test(`it goes on without fields that ${listsFields ? "the settings leave out" : `are refused with status ${status}`}`, async (t) => {
    const lacks = ["type", "sampleInterval", "duration", "rowsRead", sqlStorage];
    const account = await Cloudflare.open(t, { ...oneRoom(() => working(10)), lacks, listsFields });
    account.fail(/viewer/, (body) => ({ status: body.errors ? status : 200, body }));
    const report = await account.report(chat(t));
    assert.deepEqual([report.status, report.verdict], [0, "partial"]);
    assert.deepEqual([report.classes[0].usage.requests, report.classes[0].dollars.duration], [{ unknown: 864_000 }, 1.3824]);
    const text = unwrapped((await account.tidy(chat(t), ["usage"])).stdout);
    assert.doesNotMatch(text, /No runaway/);
    assert.match(text, /Alarms without traffic could not be looked for without the field `type`/);
    assert.match(text, /leave out `rowsRead` and `storedBytes`/);
  });

test("sampled figures are said to be, and are not scaled again", async (t) => {
  const account = await Cloudflare.open(t, oneRoom(() => working(1, { sampleInterval: 10 })));
  const report = await account.report(chat(t));
  assert.deepEqual([report.sampled, report.classes[0].usage.objectHours], [true, 24]);
  assert.match((await account.tidy(chat(t), ["usage"])).stdout, /Cloudflare sampled these figures/);
});

for (const [name, settings, doubt] of [
  ["a last hour with no figures", oneRoom((hour) => (hour < -1 ? working(1) : undefined)), /analytics are late/],
  ["an account with none of our classes", { namespaces: [namespace("other", "Thing", () => working(1))] }, /may be the wrong one/],
])
  test(`${name} is said plainly`, async (t) => {
    const report = await (await Cloudflare.open(t, settings)).report(chat(t));
    assert.deepEqual([report.status, report.verdict], [0, "partial"]);
    assert.match(report.unjudged.join(), doubt);
  });

test("small pages and short periods give the same report", async (t) => {
  const usage = (i) => (hour) => ((hour + i) % 5 ? working(i + 1, { requests: { http: 4000 * (i + 1), alarm: 200 + hour, jsrpc: i } }) : undefined);
  const namespaces = Array.from({ length: 9 }, (_, i) => namespace("chat", "Room", (hour) => (hour > -12 ? usage(i)(hour) : undefined), { preview: `p${i}`, storedBytes: i * 1e6 }));
  const whole = await Cloudflare.open(t, { namespaces });
  const paged = await Cloudflare.open(t, { namespaces, listPageSize: 2, limits: { ...smallPages.limits, maxDuration: 5 * 3600, notOlderThan: 20 * 3600 } });
  const project = chat(t);
  assert.deepEqual(await paged.report(project, ["--hours", "8"]), await whole.report(project, ["--hours", "8"]));
  assert.ok(paged.queries > 50 && whole.queries < 8);
});

// The worst case, `BUSY_HOURS=192`, has over 100,000 rows and is too slow for every run.
test("2,000 busy namespaces take at most 20 queries, and the last is not missed", async (t) => {
  const busy = { objects: 0.1, requests: { http: 100, jsrpc: 100, alarm: 100, hibernation: 100 }, millisecondsEach: 900 };
  const hours = Number(process.env.BUSY_HOURS ?? 2);
  // Its first hour is one of those that are read in total.
  const usage = (hour) => (hour >= -hours ? busy : hour === -24 ? { requests: { http: 1800 } } : undefined);
  const namespaces = Array.from({ length: 2000 }, (_, i) => namespace(`app-${i}`, "Thing", usage, { storedBytes: 1e6, isKeyValue: i === 0 }));
  const looping = (hour) => (hour === -1 ? { objects: 0.1, requests: { alarm: 20_000 } } : busy);
  namespaces[1999] = namespace("chat", "Room", looping, { id: "f".repeat(32) });
  const account = await Cloudflare.open(t, { namespaces });
  const report = await account.report(chat(t));
  t.diagnostic(`${account.queries} queries`);
  assert.ok(account.queries <= 20, `${account.queries} queries`);
  assert.deepEqual([report.classes.length, runawaysIn(report)], [2000, ["alarms-without-traffic Room"]]);
  const totals = report.classes.filter((it) => it.name === "Thing").map(({ usage }) => `${usage.objectHours} ${usage.requests.http}`);
  assert.deepEqual([...new Set(totals)], [hours < 24 ? `${hours / 10} ${hours * 100 + 1800}` : "2.4 2400"]);
  assert.match(report.unjudged.join(), /before 2026-12-29 08:00 UTC were judged by object-hours alone/);
});

test("it only reads, and the token goes to no other host", async (t) => {
  let visits = 0;
  const elsewhere = await serve(t, (_, response) => response.end(`${++visits}`));
  const account = await Cloudflare.open(t, oneRoom());
  await account.report(chat(t));
  assert.ok(account.requests.every((it) => it.method === "GET" || it.query.startsWith("query(")));
  account.fail(/settings/, () => ({ status: 307, headers: { location: `${elsewhere}/graphql` }, body: "" }));
  const { status, stderr } = await account.tidy(chat(t), ["usage"]);
  assert.deepEqual([status, visits], [2, 0]);
  assert.match(stderr, /where the token is not sent/);
});

test("the account is the variable's, or else the config's", async (t) => {
  const account = await Cloudflare.open(t, oneRoom());
  const other = "f".repeat(32);
  const unset = { CLOUDFLARE_ACCOUNT_ID: undefined };
  assert.equal((await account.report(chat(t, ["Room"], { account_id: other }))).account, accountId);
  assert.equal((await account.report(chat(t, ["Room"], { account_id: accountId }), [], unset)).status, 0);
  const { stderr } = await account.tidy(chat(t, ["Room"], { account_id: accountId, env: { eu: { account_id: other } } }), ["usage"], unset);
  assert.match(stderr, /name the accounts 0123\w+ and f{32}: set CLOUDFLARE_ACCOUNT_ID/);
});

test("a mistake in the options or variables is refused before any request", async (t) => {
  const account = await Cloudflare.open(t, oneRoom());
  const project = chat(t, ["Room"], { account_id: "<YOUR_ACCOUNT_ID>" });
  for (const [args, env, message] of [
    [[], { CLOUDFLARE_API_TOKEN: undefined }, /CLOUDFLARE_API_TOKEN is not set/],
    [[], { CLOUDFLARE_API_TOKEN: "a\nX-Other: b" }, /a character that no token has/],
    [[], { CLOUDFLARE_ACCOUNT_ID: undefined }, /the account is not known/],
    [[], { CLOUDFLARE_ACCOUNT_ID: token }, /not an account's id/],
    [[], { CLOUDFLARE_API_BASE_URL: account.url.replace("http://", "") }, /does not start with https/],
    ...["0", "745", "1.5", "day", ""].map((it) => [["--hours", it], {}, /--hours needs a whole number from 1 to 744/]),
    ...["-1", "nan", "1e999", "1,000", "1.2.3", "."].map((it) => [[`--max-rise=${it}`], {}, /--max-rise needs a number/]),
    ...["--max-alarms", "--save", "--from"].map((it) => [[it, ""], {}, /the value is empty/]),
    [["--format", "sarif"], {}, /no choice `sarif`/],
    [["--from", "a.json", "--hours", "3"], {}, /cannot be used with --hours/],
    [["--from", "a.json", "--save", "b.json"], {}, /cannot be used with --save/],
  ]) {
    const { status, stderr } = await account.tidy(project, ["usage", ...args], env);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
  assert.deepEqual(account.requests, []);
});
