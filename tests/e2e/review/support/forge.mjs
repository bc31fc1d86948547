import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { binary } from "../../support.mjs";
import { bareEnvironment, follow } from "./history.mjs";

export const token = "stand-in-token-0123456789";

export async function serve(test, handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  test.after(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

export function run(program, args, options) {
  return new Promise((resolve) => {
    const env = { ...bareEnvironment, ...options.env };
    execFile(program, args, { ...options, env, maxBuffer: 1 << 26 }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? error?.signal ?? 0, stdout, stderr }),
    );
  });
}

/** What the stand-ins share: one pull request from `topic` into `main`, its comments, and trouble to order. */
export class Forge {
  /** A line comment has a `path`, and a `line` unless it is outdated. */
  comments = [];
  requests = [];
  /** Requests that break the forge's published description. */
  violations = [];
  pageSize = 100;
  isReadOnly = false;
  mayResolve = true;
  /** Paths whose patch the forge leaves out. */
  tooLarge = [];
  /** Paths on which the forge takes no comment, although it shows their patch. */
  rejected = [];
  #faults = [];

  static async open(test, history, settings = {}) {
    const forge = Object.assign(new this(), { test, history }, settings);
    forge.push();
    forge.origin = await serve(test, (request, response) =>
      forge.#answer(request, response).catch((error) => {
        forge.violations.push(error.stack);
        response.writeHead(418).end();
      }),
    );
    return forge;
  }

  /** Takes up the branches as they are now, and moves the comments along. */
  push() {
    const before = this.head;
    this.head = this.history.id("topic");
    this.base = this.history.id("main");
    this.mergeBase = this.history.git("merge-base", "main", "topic").trim();
    this.files = this.history.diff(this.mergeBase, this.head);
    const moves = before ? this.history.diff(before, this.head) : [];
    for (const comment of this.threads.filter((it) => it.line)) {
      const file = moves.find((it) => it.oldPath === comment.path);
      comment.startLine &&= follow(file, comment.startLine);
      comment.line = file && file.status !== "M" ? undefined : follow(file, comment.line);
      if (comment.line) comment.commit = this.head;
    }
  }

  get threads() {
    return this.comments.filter((it) => it.path && !it.replyTo);
  }

  get summaries() {
    return this.comments.filter((it) => !it.path && it.author === this.account);
  }

  get summary() {
    assert.equal(this.summaries.length, 1);
    return this.summaries[0].body;
  }

  add(comment) {
    const added = { id: this.comments.length + 1000, author: this.account, commit: this.head, isResolved: false, ...comment };
    this.comments.push(added);
    return added;
  }

  hunkAt(path, line) {
    if (this.tooLarge.includes(path) || this.rejected.includes(path)) return undefined;
    return this.files.find((it) => it.path === path)?.hunks.find((hunk) => hunk.lines.some((it) => it.line === line));
  }

  /**
   * Answers the next `times` requests that match "METHOD path" with this instead. With `lands`, the request is
   * carried out first. Without a status, the connection is dropped.
   */
  fail(pattern, { status, headers, message = "trouble", body = { message }, times = 1, lands = false }) {
    this.#faults.push({ pattern, times, lands, answer: { status, headers, body } });
  }

  page(items, url, defaultSize) {
    const size = Math.min(Number(url.searchParams.get("per_page") ?? defaultSize), this.pageSize);
    const page = Number(url.searchParams.get("page") ?? 1);
    const link = (number, rel) => `<${this.pagesOrigin ?? this.origin}${url.pathname}?per_page=${size}&page=${number}>; rel="${rel}"`;
    const links = [link(1, "first"), ...(page * size < items.length ? [link(page + 1, "next")] : [])];
    return { status: 200, headers: { link: links.join(", ") }, body: items.slice((page - 1) * size, page * size) };
  }

  /** Runs the binary as a CI job would. `writes` lists what it changed on the forge. */
  async review(args = [], { cwd = this.history.folder, env = {}, program = [binary, "review"] } = {}) {
    const before = structuredClone(this.comments);
    const asked = this.requests.length;
    const result = await run(program[0], [...program.slice(1), ...args], { cwd, env: { ...this.variables(), ...env } });
    assert.deepEqual(this.violations, []);
    assert.ok(!(result.stdout + result.stderr).includes(token), "the token was printed");
    const others = (comments) => comments.filter((it) => it.author !== this.account);
    assert.deepEqual(others(this.comments), others(before), "another account's comment was touched");
    const requests = this.requests.slice(asked);
    return { ...result, requests, writes: requests.filter((it) => it.isWrite).map((it) => it.line) };
  }

  async #answer(incoming, response) {
    const sent = await text(incoming);
    const url = new URL(incoming.url, this.origin);
    const body = sent ? JSON.parse(sent) : undefined;
    const { method, headers } = incoming;
    const isWrite = method !== "GET" && !body?.query?.startsWith("query");
    const request = { method, url, headers, body, isWrite, line: `${method} ${url.pathname}`, time: Date.now() };
    this.requests.push(request);
    if (body) assert.equal(headers["content-type"], "application/json");

    const fault = this.#faults.find((it) => it.times > 0 && it.pattern.test(request.line));
    if (fault) fault.times--;
    const real = !fault || fault.lands ? await this.handle(request) : undefined;
    const answer = fault?.answer ?? real;
    if (answer.status) response.writeHead(answer.status, answer.headers).end(JSON.stringify(answer.body));
    else response.destroy();
  }
}
