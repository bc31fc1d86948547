import { schema as published } from "@octokit/graphql-schema";
import { buildClientSchema, graphql } from "graphql";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryProject, writeFiles } from "../../support.mjs";
import { Forge, token } from "./forge.mjs";
import { Description } from "./openapi.mjs";

const schema = buildClientSchema(published.json);
const descriptions = {};
const longestBody = 65536;
const forbidden = { status: 403, body: { message: "Resource not accessible by integration" } };
const notFound = { status: 404, body: { message: "Not Found" } };
const invalid = (reason) => ({ status: 422, body: { message: "Unprocessable Entity", errors: [reason] } });

export class GitHub extends Forge {
  account = "github-actions[bot]";
  isEnterprise = false;
  reviews = [];
  /** Matches the request that posts line comments. */
  postsThread = /POST .*\/reviews$/;
  postsSummary = /POST .*\/issues\/7\/comments$/;
  listsComments = /GET .*\/pulls\/7\/comments$/;
  listsFiles = /GET .*\/files$/;
  resolvesThread = /POST .*\/graphql$/;
  tokenVariable = "GITHUB_TOKEN";

  get apiUrl() {
    return this.origin + (this.isEnterprise ? "/api/v3" : "");
  }

  get graphqlUrl() {
    return this.origin + (this.isEnterprise ? "/api/graphql" : "/graphql");
  }

  get stepSummary() {
    return readFileSync(join(this.jobFolder, "summary.md"), "utf8");
  }

  variables() {
    this.jobFolder ??= temporaryProject(this.test);
    const event = { number: 7, pull_request: { number: 7, base: { sha: this.base }, head: { sha: this.head } } };
    writeFiles(this.jobFolder, { "event.json": JSON.stringify(event), "summary.md": "" });
    return {
      GITHUB_TOKEN: token,
      GITHUB_REPOSITORY: "team/app",
      GITHUB_EVENT_PATH: join(this.jobFolder, "event.json"),
      GITHUB_STEP_SUMMARY: join(this.jobFolder, "summary.md"),
      GITHUB_API_URL: this.apiUrl,
      GITHUB_GRAPHQL_URL: this.graphqlUrl,
    };
  }

  /** The lines that a thread's suggestion replaces. */
  suggestedRange(thread) {
    return [thread.startLine ?? thread.line, thread.line];
  }

  async handle(request) {
    const { authorization, "user-agent": agent } = request.headers;
    if (!agent) return forbidden;
    if (authorization ? authorization !== `Bearer ${token}` : request.method !== "GET")
      return { status: 401, body: { message: "Bad credentials" } };
    if (request.url.href === this.graphqlUrl) return this.#query(request);

    const path = (this.origin + request.url.pathname).replace(this.apiUrl, "");
    const template = path
      .replace("/repos/team/app/", "/repos/{owner}/{repo}/")
      .replace(/\/pulls\/7\b/, "/pulls/{pull_number}")
      .replace(/\/issues\/7\b/, "/issues/{issue_number}")
      .replace(/\/comments\/\d+$/, "/comments/{comment_id}");
    const answer = this.#route(`${request.method} ${path.replace("/repos/team/app", "")}`, request);
    const name = this.isEnterprise ? "ghes-3.17" : "api.github.com";
    this.violations.push(...(descriptions[name] ??= new Description(name)).problems(template, request, answer));
    return answer;
  }

  #route(route, { url, body, isWrite }) {
    if (isWrite && this.isReadOnly) return forbidden;
    if ([body, ...(body?.comments ?? [])].some((it) => it?.body?.length > longestBody))
      return invalid("Body is too long (maximum is 65536 characters)");
    const list = (items) => this.page(items, url, 30);
    switch (route) {
      case "GET /user":
        return this.account.endsWith("[bot]") ? forbidden : { status: 200, body: { login: this.account } };
      case "GET /pulls/7": {
        const base = { sha: this.base, repo: { html_url: "https://forge.example/team/app" } };
        return { status: 200, body: { number: 7, base, head: { sha: this.head } } };
      }
      case "GET /pulls/7/files":
        return list(this.files.slice(0, 3000).map((it) => this.#file(it)));
      case "GET /pulls/7/comments":
        return list(this.comments.filter((it) => it.path).map(shown));
      case "GET /issues/7/comments":
        return list(this.comments.filter((it) => !it.path).map(shown));
      case "POST /issues/7/comments":
        return { status: 201, body: shown(this.add({ body: body.body })) };
      case "POST /pulls/7/comments":
        if (!this.#isOnDiff(body, body.commit_id)) return invalid("line could not be resolved");
        return { status: 201, body: shown(this.#addThread(body)) };
      case "POST /pulls/7/reviews":
        if (body.event !== "COMMENT" || !body.body) return invalid("a review needs an event and a body");
        if (!body.comments.every((it) => this.#isOnDiff(it, body.commit_id))) return invalid("Line could not be resolved");
        this.reviews.push(body.comments.map((it) => this.#addThread(it)));
        return { status: 200, body: { id: this.reviews.length } };
    }
    const [, kind, id] = /^PATCH \/(issues|pulls)\/comments\/(\d+)$/.exec(route) ?? [];
    const comment = this.comments.find((it) => it.id === Number(id) && Boolean(it.path) === (kind === "pulls"));
    return comment ? { status: 200, body: shown(Object.assign(comment, { body: body.body })) } : notFound;
  }

  #file({ status, path, oldPath, patch }) {
    return {
      filename: path,
      status: { A: "added", D: "removed", M: "modified", R: "renamed" }[status],
      changes: patch.match(/^[+-]/gm)?.length ?? 0,
      patch: patch && !this.tooLarge.includes(path) ? patch.replace(/\n$/, "") : undefined,
      previous_filename: status === "R" ? oldPath : undefined,
    };
  }

  #isOnDiff({ path, line, side, start_line: start, start_side: startSide }, commit) {
    const hunk = this.hunkAt(path, line);
    if (!hunk || side !== "RIGHT" || commit !== this.head) return false;
    return start === undefined || (start < line && startSide === "RIGHT" && this.hunkAt(path, start) === hunk);
  }

  #addThread({ path, line, start_line: startLine, body }) {
    return this.add({ path, line, startLine, body });
  }

  async #query({ body }) {
    const reviewThreads = ({ first, after }) => {
      const start = Number(after ?? 0);
      const end = start + Math.min(first, this.pageSize);
      const nodes = this.threads.slice(start, end).map(({ id, isResolved }) => ({
        id: `thread-${id}`,
        isResolved,
        comments: { nodes: [{ id: `comment-${id}` }] },
      }));
      return { nodes, pageInfo: { hasNextPage: end < this.threads.length, endCursor: String(end) } };
    };
    const rootValue = {
      viewer: { login: this.account },
      repository: ({ owner, name }) =>
        `${owner}/${name}` === "team/app" ? { pullRequest: ({ number }) => (number === 7 ? { reviewThreads } : null) } : null,
      resolveReviewThread: ({ input }) => {
        if (this.isReadOnly || !this.mayResolve) throw new Error(forbidden.body.message);
        this.threads.find((it) => `thread-${it.id}` === input.threadId).isResolved = true;
        return { thread: { id: input.threadId } };
      },
    };
    const { data, errors } = await graphql({ schema, rootValue, source: body.query, variableValues: body.variables });
    this.violations.push(...(errors ?? []).map((it) => it.message).filter((it) => it !== forbidden.body.message));
    return { status: 200, body: { data, errors: errors?.map(({ message }) => ({ type: "FORBIDDEN", message })) } };
  }
}

function shown({ id, body, author, path, line, startLine, commit, replyTo }) {
  const place = path && { path, line, start_line: startLine ?? null, commit_id: commit, in_reply_to_id: replyTo };
  return { id, node_id: `comment-${id}`, body, user: { login: author }, ...place };
}
