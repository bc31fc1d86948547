import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { json, text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { temporaryProject, writeFiles } from "../support.mjs";
import { workerdProject } from "./config.mjs";

const { default: workerd } = createRequire(import.meta.url)("workerd");

/** One example as it runs, and the loopback server that stands in for everything it fetches. */
class Side {
  /** The reports of observer.mjs. */
  events = [];
  /** What the example has fetched, as `{ path, headers, body }`. */
  requests = [];
  port = 0;

  constructor(name, example, answer) {
    this.name = name;
    this.example = example;
    this.upstream = createServer(async (incoming, response) => {
      this.requests.push({ path: incoming.url, headers: incoming.headers, body: await text(incoming) });
      const { status = 200, body = "{}" } = (await answer(incoming.url, this)) || {};
      response.writeHead(status, { Connection: "close" }).end(body);
    });
  }

  get upstreamPort() {
    return this.upstream.address().port;
  }

  get wakes() {
    return this.events.filter(({ type }) => type === "wake");
  }

  get alarms() {
    return this.events.filter(({ type }) => type === "alarm");
  }

  hasFetched(path) {
    return this.requests.some((it) => it.path === path);
  }

  #request(options) {
    return request({ host: "127.0.0.1", port: this.port, agent: false, ...options });
  }

  /** Calls a method of the example's first class, and throws what it throws. */
  call(method, ...args) {
    return this.callOn("", method, ...args);
  }

  async callOn(binding, method, ...args) {
    const sent = this.#request({ method: "POST", path: `/${binding}` }).end(JSON.stringify({ method, args }));
    const [response] = await once(sent, "response");
    const { result, error } = await json(response);
    if (error) throw new Error(error);
    return result;
  }

  /** Opens a WebSocket, which stays idle until workerd ends. */
  async connect() {
    const headers = {
      Connection: "Upgrade",
      Upgrade: "websocket",
      "Sec-WebSocket-Version": "13",
      "Sec-WebSocket-Key": Buffer.alloc(16).toString("base64"),
    };
    const [, socket] = await once(this.#request({ headers }).end(), "upgrade");
    socket.on("error", () => socket.destroy()).resume();
    return socket;
  }

  /** Sends a short text over a new WebSocket, and closes that. A mask of zeros leaves a frame's bytes as they are. */
  async sendAndClose(message) {
    const frame = (kind, payload) => Buffer.from([0x80 | kind, 0x80 | payload.length, 0, 0, 0, 0, ...payload]);
    (await this.connect()).write(Buffer.concat([frame(1, Buffer.from(message)), frame(8, [3, 232])]));
  }
}

/** The faulty and the corrected example of a rule's page, side by side in one workerd, until the test ends. */
export class Runtime {
  #test;
  #folder;
  #process;
  #closed;
  #log = "";
  #version = 0;

  /** `answer(path, side)` may give the `{ status, body }` for a request that an example makes. */
  static async start(test, examples, answer = () => {}) {
    const runtime = new Runtime(test, examples, answer);
    await runtime.both((side) => once(side.upstream.listen(0, "127.0.0.1"), "listening"));
    await runtime.launch();
    return runtime;
  }

  /** What workerd says as it refuses to serve the example. Undefined if it does serve it. */
  static refusalOf(test, example) {
    return Runtime.start(test, { faulty: example, corrected: example })
      .then((runtime) => runtime.faulty.call("reserve"))
      .then(
        () => undefined,
        (error) => error.message,
      );
  }

  constructor(test, examples, answer) {
    this.faulty = new Side("faulty", examples.faulty, answer);
    this.corrected = new Side("corrected", examples.corrected, answer);
    this.#test = test;
    // Hooks run in order, so workerd is gone before its folder is removed.
    test.after(async () => {
      await this.kill();
      await this.both((side) => side.upstream.close().closeAllConnections());
    });
    this.#folder = temporaryProject(test);
  }

  both(action) {
    return Promise.all([action(this.faulty), action(this.corrected)]);
  }

  /** Waits for a condition, however slow the machine. Only the test's own timeout gives up. */
  async until(condition) {
    while (!(await condition())) {
      if (this.#process.exitCode !== null) await this.#closed.then(() => assert.fail(`workerd ended:\n${this.#log}`));
      await sleep(100, undefined, { signal: this.#test.signal });
    }
  }

  /** With work pending, workerd outlives SIGTERM. */
  async kill() {
    this.#process?.kill("SIGKILL");
    await this.#closed;
  }

  /** Starts workerd with a new version id, as a deploy does. After `kill`, it finds the storage as that left it. */
  async launch() {
    writeFiles(this.#folder, workerdProject([this.faulty, this.corrected], this.#folder, ++this.#version));
    await this.both((side) => (side.port = 0));
    this.#process = spawn(workerd, ["serve", "config.capnp", "--control-fd=3"], {
      cwd: this.#folder,
      stdio: ["ignore", "pipe", "pipe", "pipe"],
    });
    this.#closed = once(this.#process, "close");
    const [, output, errors, control] = this.#process.stdio;
    errors.on("data", (chunk) => (this.#log += chunk));
    createInterface(output).on("line", (line) => {
      if (!line.startsWith("event ")) return;
      const event = JSON.parse(line.slice("event ".length));
      this[event.side].events.push(event);
    });
    createInterface(control).on("line", (line) => {
      const { event, socket, port } = JSON.parse(line);
      if (event === "listen") this[socket].port = port;
    });
    await this.until(() => this.faulty.port && this.corrected.port);
  }
}
