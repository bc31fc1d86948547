// Runs the examples on the rules' pages in workerd: each fault shows in one and not in the other.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { examplesOf, rulesSaidToBeShown } from "./pages.mjs";
import { Runtime } from "./runtime.mjs";

/** Answers the first request with something that is not JSON, so that reading it rejects. */
const failingOnce = (path, side) => side.requests.length === 1 && { status: 500, body: "broken" };

/** Leaves both objects idle until the corrected one has hibernated, which takes 10 seconds or more. */
async function assertOnlyCorrectedHibernates(runtime) {
  const { faulty, corrected } = runtime;
  // Only a request shows whether it has, and each one starts the idle time again.
  await runtime.until(async () => {
    await sleep(14_000);
    await runtime.both((side) => side.call("pendingAlarm"));
    return corrected.wakes.length > 1;
  });
  assert.equal(faulty.wakes.length, 1);
}

/** The faulty chain gets well past the point where the corrected one has ended. */
async function assertOnlyCorrectedStops(runtime, alarms) {
  const { faulty, corrected } = runtime;
  await runtime.until(() => corrected.alarms.length >= alarms);
  const soFar = faulty.alarms.length;
  await runtime.until(() => faulty.alarms.length >= soFar + 5);
  assert.equal(corrected.alarms.length, alarms);
  assert.equal(await corrected.call("pendingAlarm"), null);
}

/** Kills workerd during a job's third request, starts it again, and sends no request. */
async function killedMidway(start, input) {
  const runtime = await start((path, side) => side.requests.length === 3 && new Promise(() => {}));
  await runtime.both((side) => side.call("submit", input));
  await runtime.both((side) => runtime.until(() => side.requests.length === 3));
  await runtime.kill();
  await runtime.launch();
  return runtime;
}

async function assertOnlyCorrectedSurvivesKill(start, input) {
  const runtime = await killedMidway(start, input);
  const { faulty, corrected } = runtime;
  await runtime.until(() => corrected.hasFetched("/render/4"));
  await runtime.until(async () => !(await corrected.call("stored", "job")));
  // Where the faulty example has a watchdog, it gets its chance.
  await runtime.until(async () => faulty.alarms.length > 0 || !(await faulty.call("pendingAlarm")));
  assert.equal((await faulty.call("stored", "job")).next, 2);
  assert.equal(faulty.requests.length, 3);
}

/** Uses the deployed example, and then runs the faulty and the corrected change, each on the storage that it left. */
async function afterDeploy(test, rule, use) {
  const examples = examplesOf(rule);
  const runtime = await Runtime.start(test, { faulty: examples.deployed, corrected: examples.deployed });
  await runtime.both(use);
  await runtime.kill();
  await runtime.both((side) => (side.example = examples[side.name]));
  await runtime.launch();
  return runtime;
}

/** The method adds a row, and says how many its other statement was billed for. */
async function assertOnlyFaultyBillRises(start, method) {
  const runtime = await start();
  const billed = (text) => runtime.both(async (side) => (await side.call(method, text, text)).billed);
  for (let i = 0; i < 20; ++i) await billed(`earlier ${i}`);
  const [faulty, corrected] = await billed("last");
  assert.ok(faulty >= 20 && corrected <= 2, `${faulty} and ${corrected} rows`);
}

const experiments = {
  async "changed-object-name"(start, test) {
    const runtime = await afterDeploy(test, "changed-object-name", (side) => side.call("profile", "first", "ada", "saved"));
    assert.deepEqual(await runtime.both((side) => side.call("profile", "first", "ada")), [undefined, "saved"]);
  },

  async "unmigrated-schema"(start, test) {
    const { faulty, corrected } = await afterDeploy(test, "unmigrated-schema", (side) => side.call("add", "shop"));
    await assert.rejects(faulty.call("add", "cook", 1), /no column named priority/);
    await corrected.call("add", "cook", 1);
    // In a new object, as in a test, the faulty change works.
    await (await start()).faulty.call("add", "cook", 1);
  },

  async "stranded-state"(start, test) {
    const runtime = await afterDeploy(test, "stranded-state", (side) => side.call("credit", 100));
    assert.deepEqual(await runtime.both((side) => side.call("credit", 1)), [1, 101]);
  },

  async "awaited-job"(start) {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const runtime = await start(() => released);
    const { faulty, corrected } = runtime;
    const pagesBeforeAnswer = faulty.call("submit", 3).then(() => faulty.requests.length);
    assert.deepEqual(await corrected.call("submit", 3), { accepted: true });
    await runtime.until(() => faulty.hasFetched("/render/0") && corrected.hasFetched("/render/0"));
    release();
    assert.equal(await pagesBeforeAnswer, 3);
    await runtime.until(() => corrected.hasFetched("/render/2"));
  },

  async "missing-watchdog"(start) {
    await assertOnlyCorrectedSurvivesKill(start, 5);
  },

  async "single-wait-until"(start) {
    const runtime = await killedMidway(start, 5);
    await runtime.both((side) => runtime.until(() => side.hasFetched("/render/4")));
    assert.deepEqual(await runtime.both((side) => side.requests[3].path), ["/render/0", "/render/2"]);
  },

  async "unsafe-replay"(start) {
    const runtime = await killedMidway(start, [10, 20, 30, 40]);
    await runtime.both((side) => runtime.until(() => side.requests.length === 5));
    for (const { requests } of [runtime.faulty, runtime.corrected]) assert.equal(requests[3].body, requests[2].body);
    // A server that honours the key takes requests with the same one as a single charge.
    const charges = ({ requests }) => new Set(requests.map(({ headers }, i) => headers["idempotency-key"] ?? i)).size;
    assert.deepEqual(await runtime.both(charges), [5, 4]);
  },

  async "unpersisted-job"(start) {
    const urls = [0, 1, 2, 3, 4].map((page) => `https://api.example.com/render/${page}`);
    await assertOnlyCorrectedSurvivesKill(start, urls);
  },

  async "uncleared-interval"(start) {
    const runtime = await start(failingOnce);
    await runtime.both((side) => assert.rejects(side.call("report"), /SyntaxError/));
    await assertOnlyCorrectedHibernates(runtime);
  },

  async "stray-timeout"(start) {
    const runtime = await start();
    await runtime.both((side) => side.call("report"));
    await assertOnlyCorrectedHibernates(runtime);
  },

  async "never-settling-promise"(start) {
    const runtime = await start();
    await runtime.both((side) => side.call("track", "home"));
    await assertOnlyCorrectedHibernates(runtime);
  },

  async "blocked-hibernation"(start) {
    const runtime = await start();
    await runtime.both((side) => side.connect());
    await assertOnlyCorrectedHibernates(runtime);
  },

  async "pinned-stub"(start) {
    const runtime = await start();
    await runtime.both((side) => side.callOn("WATCHERS", "subscribe"));
    await assertOnlyCorrectedHibernates(runtime);
  },

  async "cached-stub"(start) {
    const runtime = await start();
    await runtime.both((side) => assert.rejects(side.call("buy", "a reset"), /abort/));
    await assert.rejects(runtime.faulty.call("buy", "a book"), /abort/);
    assert.equal(await runtime.corrected.call("buy", "a book"), "reserved");
  },

  async "overridden-alarm"(start) {
    const runtime = await start();
    await runtime.both((side) => side.call("schedule", 1, "broadcast", "some text"));
    await runtime.both((side) => runtime.until(() => side.alarms.length > 0));
    await runtime.until(async () => (await runtime.corrected.call("getSchedules")).length === 0);
    assert.equal((await runtime.faulty.call("getSchedules")).length, 1);
  },

  async "invalid-config"(start, t) {
    const { faulty, corrected } = examplesOf("invalid-config");
    assert.match(await Runtime.refusalOf(t, faulty), /No such compatibility flag/);
    assert.equal(await Runtime.refusalOf(t, corrected), undefined);
  },

  async "stuck-busy-flag"(start) {
    const runtime = await start(failingOnce);
    await runtime.both((side) => assert.rejects(side.call("refresh"), /SyntaxError/));
    assert.deepEqual(await runtime.both((side) => side.call("refresh")), ["busy", "refreshed"]);
  },

  async "endless-alarm"(start) {
    const runtime = await start();
    await runtime.both((side) => side.call("add", "a line"));
    await assertOnlyCorrectedStops(runtime, 2);
  },

  async "flat-retry"(start) {
    const runtime = await start(() => ({ status: 403 }));
    await runtime.both((side) => side.call("post", "an event"));
    await assertOnlyCorrectedStops(runtime, 4);
    assert.equal(runtime.corrected.requests.length, 4);
  },

  async "wake-cycle"(start) {
    const runtime = await start();
    await runtime.both((side) => side.call("write", "some text"));
    await assertOnlyCorrectedStops(runtime, 3);
  },

  async "eager-backoff-reset"(start) {
    const runtime = await start((path) => path === "/upload" && { status: 403 });
    const { faulty, corrected } = runtime;
    await runtime.both((side) => side.call("report", "a reading"));
    await runtime.until(() => faulty.alarms.length >= 5 && corrected.alarms.length >= 5);
    assert.ok(faulty.alarms.every(({ nextIn }) => nextIn <= 1_000));
    assert.ok(corrected.alarms[4].nextIn > 8_000);
  },

  async "deploy-resets-backoff"(start) {
    // There is no GATEWAY binding, so every upload fails.
    const runtime = await start();
    const firstDelay = async (side) => {
      const before = side.alarms.length;
      await side.call("report", "a reading");
      await runtime.until(() => side.alarms.length > before);
      return side.alarms[before].nextIn;
    };
    for (let deploys = 0; deploys < 3; deploys++) {
      await runtime.both(firstDelay);
      await runtime.kill();
      await runtime.launch();
    }
    const [faulty, corrected] = await runtime.both(firstDelay);
    assert.ok(faulty <= 20_000);
    assert.ok(corrected > 20_000);
  },

  async "missing-timeout"(start) {
    const runtime = await start((path, side) => side.requests.length === 1 && new Promise(() => {}));
    const { faulty, corrected } = runtime;
    await runtime.both((side) => side.call("submit", 2));
    await runtime.until(() => corrected.hasFetched("/render/1") && faulty.alarms.length > 0);
    assert.equal(faulty.requests.length, 1);
  },

  async "unexported-class"(start) {
    const { faulty, corrected } = await start();
    await assert.rejects(faulty.call("read"));
    assert.equal(await corrected.call("read"), 0);
  },

  async "startup-alarm"(start) {
    const runtime = await start();
    const { faulty, corrected } = runtime;
    await runtime.both((side) => side.call("save", "a draft"));
    await runtime.until(() => corrected.alarms.length > 0 && faulty.events.length >= 3);
    assert.deepEqual(faulty.alarms, []);
    assert.deepEqual(await runtime.both((side) => side.call("stored", "text")), ["a draft", undefined]);
  },

  async "unconditional-wake-append"(start) {
    const runtime = await start();
    const { faulty, corrected } = runtime;
    await runtime.both((side) => side.call("append", "message"));
    await runtime.until(() => corrected.alarms.length > 0 && faulty.wakes.length >= 4);
    assert.equal(corrected.wakes.length, 2);
    assert.equal(await corrected.call("pendingAlarm"), null);
  },

  async "alarm-without-handler"(start) {
    const { faulty, corrected } = await start();
    await assert.rejects(faulty.call("open", "ada"), /TypeError.*alarm\(\) handler/);
    await corrected.call("open", "ada");
    assert.ok(await corrected.call("pendingAlarm"));
  },

  async "alarm-in-the-past"(start) {
    const runtime = await start();
    await runtime.both((side) => side.call("open", "ada"));
    await runtime.until(() => runtime.faulty.alarms.length > 0);
    assert.deepEqual(await runtime.both((side) => side.call("stored", "user")), [undefined, "ada"]);
    assert.ok((await runtime.corrected.call("pendingAlarm")) > Date.now());
  },

  async "orphaned-alarm"(start) {
    const runtime = await start();
    await runtime.both((side) => side.call("start", "ada@example.com"));
    await runtime.both((side) => side.call("cancel"));
    assert.ok(await runtime.faulty.call("pendingAlarm"));
    assert.equal(await runtime.corrected.call("pendingAlarm"), null);
  },

  async "state-lost-on-wake"(start) {
    const runtime = await start();
    await runtime.both((side) => side.call("set", "water the plants"));
    await runtime.both((side) => runtime.until(() => side.hasFetched("/remind")));
    assert.deepEqual(await runtime.both((side) => side.requests[0].body), ["", "water the plants"]);
  },

  async "slow-startup-gate"(start) {
    const { faulty, corrected } = await start(() => ({ status: 503 }));
    assert.equal(await corrected.call("status"), "starting");
    await assert.rejects(faulty.call("status"), /blockConcurrencyWhile.*too long/);
  },

  async "race-across-await"(start) {
    // Neither price is given until both charges have asked for theirs.
    const runtime = await start(async (path, side) => {
      await runtime.until(() => side.requests.length === 2);
      return { body: "5" };
    });
    await runtime.both((side) => Promise.all([side.call("charge", "tea"), side.call("charge", "cake")]));
    assert.deepEqual(await runtime.both((side) => side.call("stored", "spent")), [5, 10]);
  },

  async "displaced-alarm"(start) {
    const runtime = await start();
    const { faulty, corrected } = runtime;
    const nextWeek = Date.now() + 7 * 86_400_000;
    await runtime.both(async (side) => {
      await side.call("remind", "tea", Date.now() + 10_000);
      await side.call("remind", "bins", nextWeek);
    });
    await runtime.until(() => corrected.alarms.length > 0);
    assert.deepEqual([faulty.hasFetched("/ring/tea"), corrected.hasFetched("/ring/tea")], [false, true]);
    assert.deepEqual(await runtime.both((side) => side.call("pendingAlarm")), [nextWeek, nextWeek]);
  },

  async "broken-alarm-chain"(start) {
    const runtime = await start(failingOnce);
    const { faulty, corrected } = runtime;
    await runtime.both((side) => side.call("load", [1, 2]));
    await runtime.until(() => corrected.hasFetched("/narrate/2") && faulty.alarms.length > 0);
    assert.deepEqual([await faulty.call("stored", "chapter:1"), await faulty.call("pendingAlarm")], [1, null]);
  },

  async "early-dequeue"(start) {
    const runtime = await start(failingOnce);
    await runtime.both((side) => side.call("sell", "a receipt"));
    // Only the platform's retry finishes, and so is reported.
    await runtime.both((side) => runtime.until(() => side.alarms.length > 0));
    assert.deepEqual(await runtime.both((side) => side.requests.length), [1, 2]);
  },

  async "memory-only-state"(start) {
    const runtime = await start();
    await runtime.both((side) => side.call("choose", "a book"));
    await runtime.until(async () => {
      await sleep(14_000);
      await runtime.both((side) => side.call("pendingAlarm"));
      return runtime.faulty.wakes.length > 1 && runtime.corrected.wakes.length > 1;
    });
    assert.deepEqual(await runtime.both((side) => side.call("chosen")), [null, "a book"]);
  },

  async "shared-module-state"(start) {
    const runtime = await start();
    const titles = async (side) => {
      for (const shop of ["bakery", "florist"]) await side.callOn(`?name=${shop}`, "open", shop);
      return [await side.callOn("?name=bakery", "title"), await side.callOn("?name=florist", "title")];
    };
    assert.deepEqual(await runtime.both(titles), [
      ["bakery", "bakery"],
      ["bakery", "florist"],
    ]);
  },

  async "non-hibernating-socket"(start) {
    const runtime = await start();
    await runtime.both((side) => side.connect());
    await assertOnlyCorrectedHibernates(runtime);
  },

  async "dead-socket-listener"(start) {
    const runtime = await start();
    await runtime.both((side) => side.sendAndClose("a note"));
    await runtime.both((side) => runtime.until(() => side.call("stored", "closed")));
    assert.deepEqual(await runtime.both((side) => side.call("stored", "note")), [undefined, "a note"]);
  },

  async "invalid-sql"(start) {
    const { faulty, corrected } = await start();
    await assert.rejects(faulty.call("ownedBy", "ada"), /no such column/);
    assert.deepEqual(await corrected.call("ownedBy", "ada"), []);
  },

  async "misread-cursor"(start) {
    const { faulty, corrected } = await start();
    await assert.rejects(faulty.call("sizeOf", "A1"), /exactly one result/);
    assert.equal(await corrected.call("sizeOf", "A1"), "unknown");
  },

  async "too-many-bindings"(start) {
    const { faulty, corrected } = await start();
    const ids = [...Array(101).keys()];
    await faulty.call("markRead", ids.slice(1));
    await assert.rejects(faulty.call("markRead", ids), /too many SQL variables/);
    await corrected.call("markRead", ids);
  },

  "unindexed-scan": (start) => assertOnlyFaultyBillRises(start, "post"),
  "unbounded-read": (start) => assertOnlyFaultyBillRises(start, "hit"),
  "write-amplification": (start) => assertOnlyFaultyBillRises(start, "save"),

  async "sql-on-kv-class"(start) {
    const { faulty, corrected } = await start();
    await assert.rejects(faulty.call("count"), /SQL/);
    assert.equal(await corrected.call("count"), 0);
  },
};

// Most of the time goes in waiting for alarms and hibernation, so all run at once.
describe("on workerd, only the faulty example shows the fault", { concurrency: true }, () => {
  for (const [rule, experiment] of Object.entries(experiments))
    test(rule, { timeout: 240_000 }, (t) => experiment((answer) => Runtime.start(t, examplesOf(rule), answer), t));
});

test("the pages that say they are shown on the runtime are those that are", () => {
  assert.deepEqual(rulesSaidToBeShown().sort(), Object.keys(experiments).sort());
});
