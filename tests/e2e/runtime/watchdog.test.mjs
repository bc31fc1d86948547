// Runs the watchdog that `--unsafe-fixes` writes in workerd.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { durableTidy, readFiles, temporaryProject } from "../support.mjs";
import { Runtime } from "./runtime.mjs";

const render = (page) => `await (await fetch(\`https://api.example.com/\${${page}}\`)).json();`;

/** Bodies of `run`, by how they save their progress. */
const jobs = {
  "a cursor": `for (let page = (await this.ctx.storage.get("next")) ?? 0; page < pages; page++) {
      ${render("page")}
      await this.ctx.storage.put("next", page + 1);
    }`,
  "a key for each step": `for (let page = 0; page < pages; page++) {
      if (await this.ctx.storage.get(\`page:\${page}\`)) continue;
      ${render("page")}
      await this.ctx.storage.put(\`page:\${page}\`, true);
    }`,
  "keys that it never reads": `for (let page = 0; page < pages; page++) {
      ${render("page")}
      await this.ctx.storage.put(\`page:\${page}\`, true);
    }`,
  "a record that is new in every run": `for (let page = 0; page < pages; page++) {
      ${render("page")}
      await this.ctx.storage.put("last", { page, id: crypto.randomUUID() });
    }`,
  nothing: `for (let page = 0; page < pages; page++) ${render("page")}`,
};

const exporter = (job) => `import { DurableObject } from "cloudflare:workers";

export class Exporter extends DurableObject {
  async submit(pages) {
    await this.ctx.storage.put({ pages, status: "running" });
    this.ctx.waitUntil(this.run(pages));
    return { accepted: true };
  }

  async run(pages) {
    ${jobs[job]}
    await this.ctx.storage.put("status", "done");
  }
}
`;

/** Starts the fixed class, with the minute between its alarms cut to 20 ms. */
async function start(t, job, answer) {
  const faulty = { "src/index.js": exporter(job) };
  const cwd = temporaryProject(t, faulty);
  durableTidy(["--unsafe-fixes", "--select", "missing-watchdog"], { cwd });
  const fixed = readFiles(cwd)["src/index.js"];
  assert.match(fixed, /60_000/);
  const runtime = await Runtime.start(t, { faulty, corrected: { "src/index.js": fixed.replaceAll("60_000", "20") } }, answer);
  const object = runtime.corrected;
  const status = () => object.call("stored", "status");
  /** The status once the watchdog has stopped setting alarms. */
  const outcome = async () => {
    await runtime.until(() => object.alarms.at(-1)?.nextIn === null);
    return status();
  };
  return { runtime, object, status, outcome };
}

const broken = { body: "not JSON" };
const never = new Promise(() => {});
const timesFetched = (object, path) => object.requests.filter((it) => it.path === path).length;

describe("the generated watchdog", { concurrency: true, timeout: 240_000 }, () => {
  test("leaves a live job alone, though the run of a second `submit` has ended", async (t) => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const { runtime, object, status, outcome } = await start(t, "a cursor", (path, side) =>
      side.requests.length === 1 ? released : broken,
    );
    await object.call("submit", 1);
    await runtime.until(() => object.requests.length === 1);
    await object.call("submit", 1);
    await runtime.until(() => object.requests.length === 2);
    const soFar = object.alarms.length;
    await runtime.until(async () => object.alarms.length > soFar + 10 || (await status()) !== "running");
    assert.deepEqual([await status(), object.requests.length], ["running", 2]);
    release();
    assert.equal(await outcome(), "done");
  });

  test("takes a job that advances through seven deploys", async (t) => {
    // Each page hangs the first time, and so takes a deploy.
    const { runtime, object, outcome } = await start(t, "a cursor", (path, side) => timesFetched(side, path) === 1 && never);
    await object.call("submit", 7);
    for (let page = 0; page < 7; page++) {
      await runtime.until(() => object.hasFetched(`/${page}`) || object.alarms.at(-1)?.nextIn === null);
      await runtime.kill();
      await runtime.launch();
    }
    assert.equal(await outcome(), "done");
    assert.equal(object.requests.length, 14);
  });

  for (const job of ["a cursor", "a key for each step"])
    test(`counts afresh whenever a job that saves ${job} advances`, async (t) => {
      const { object, outcome } = await start(t, job, (path, side) => timesFetched(side, path) <= 4 && broken);
      await object.call("submit", 3);
      assert.equal(await outcome(), "done");
      assert.equal(object.requests.length, 15);
    });

  for (const [job, runs] of [["a cursor", 6], ["keys that it never reads", 6], ["nothing", 6], ["a record that is new in every run", 101]])
    test(`parks a job that saves ${job} and always fails at its second step`, async (t) => {
      const { object, outcome } = await start(t, job, (path) => path === "/1" && broken);
      await object.call("submit", 3);
      assert.equal(await outcome(), "failed");
      assert.equal(timesFetched(object, "/1"), runs);
      assert.equal(await object.call("pendingAlarm"), null);
    });
});
