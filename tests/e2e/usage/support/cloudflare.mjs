import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { json } from "node:stream/consumers";
import { graphql } from "graphql";
import { run, serve } from "../../review/support/forge.mjs";
import { binary } from "../../support.mjs";
import { hourMs, rowsOf } from "./rows.mjs";
import { datasetsWithout, schemaOf } from "./schema.mjs";

export const token = "stand-in-cloudflare-token-0123456789";
export const accountId = "0123456789abcdef0123456789abcdef";

/**
 * `usage(hour)` gives what the namespace uses in an hour, if anything. Hour 0 starts at 2026-12-29 14:00 UTC, and
 * the account's clock starts 20 minutes into it.
 */
export function namespace(script, className, usage, more = {}) {
  const name = [script, more.preview, className].filter(Boolean).join("_");
  return { id: createHash("md5").update(name).digest("hex"), name, script, class: className, usage, ...more };
}

/** A stand-in for one account: its clock, analytics, lists and limits, and trouble to order. */
export class Cloudflare {
  origin = Date.parse("2026-12-29T14:00:00Z");
  now = this.origin + hourMs / 3;
  namespaces = [];
  /** By default, one for each script that has a namespace. */
  scripts;
  permissions = ["analytics", "scripts"];
  /** Datasets and fields that the schema does not have. */
  lacks = [];
  /** Whether the settings tell which fields there are. */
  listsFields = true;
  disabled = [];
  limits = { maxPageSize: 10_000, maxDuration: 32 * 86_400, notOlderThan: 90 * 86_400, maxNumberOfFields: 30 };
  listPageSize = 1000;
  /** Each has the `method`, `path` and, for GraphQL, `query` and `variables`. */
  requests = [];
  /** What counts against the rate limit: each dataset of each request. */
  queries = 0;
  #faults = [];

  static async open(test, settings = {}) {
    const account = Object.assign(new Cloudflare(), settings);
    account.offered = datasetsWithout(account.lacks);
    account.schema = schemaOf(account.offered);
    account.url = await serve(test, (request, response) =>
      account.#answer(request).then(
        ({ status = 200, headers, body }) => {
          const date = new Date(account.now).toUTCString();
          response.writeHead(status, { date, ...headers }).end(typeof body === "string" ? body : JSON.stringify(body));
        },
        (error) => response.writeHead(418).end(JSON.stringify({ message: error.stack })),
      ),
    );
    return account;
  }

  get env() {
    return { CLOUDFLARE_API_BASE_URL: `${this.url}/client/v4`, CLOUDFLARE_API_TOKEN: token, CLOUDFLARE_ACCOUNT_ID: accountId };
  }

  passHours(hours) {
    this.now += hours * hourMs;
  }

  /** The next `times` requests whose path or query matches get what `change` makes of the right answer. */
  fail(pattern, change, times = Infinity) {
    this.#faults.push({ pattern, change, times });
  }

  /** Runs the program against this account, and checks that it kept the token to itself. */
  async tidy(cwd, args, env = {}) {
    const whole = { ...this.env, ...env };
    assert.match(whole.CLOUDFLARE_API_BASE_URL, /127\.0\.0\.1:\d+/);
    const result = await run(binary, args, { cwd, env: whole });
    assert.ok(!(result.stdout + result.stderr).includes(token), "the token was printed");
    return result;
  }

  /** The JSON report, with the exit `status` and `stderr`. */
  async report(cwd, args = [], env = {}) {
    const { status, stdout, stderr } = await this.tidy(cwd, ["usage", "--format", "json", ...args], env);
    assert.notEqual(stdout, "", stderr);
    return { ...JSON.parse(stdout), status, stderr };
  }

  async #answer(request) {
    const url = new URL(request.url, this.url);
    const asked = { method: request.method, path: url.pathname, ...(request.method === "POST" && (await json(request))) };
    this.requests.push(asked);
    const answer =
      request.headers.authorization !== `Bearer ${token}` ? refusal(401)
      : asked.method === "POST" && asked.path === "/client/v4/graphql" ? { body: await this.#execute(asked) }
      : this.#list(asked, url.searchParams);
    const fault = this.#faults.find((it) => it.times > 0 && it.pattern.test(asked.query ?? request.url));
    if (!fault) return answer;
    fault.times--;
    return fault.change(answer.body);
  }

  async #execute({ query, variables }) {
    const account = { settings: () => (this.queries++, this.#settings()) };
    for (const dataset of Object.keys(this.offered)) account[dataset] = (args, _, info) => this.#rows(dataset, args, info);
    const accounts = ({ filter }) => {
      if (!this.permissions.includes("analytics")) throw Object.assign(new Error("not authorized for that account"), { extensions: { code: "authz" } });
      return filter.accountTag === accountId ? [account] : [];
    };
    const { data, errors } = await graphql({ schema: this.schema, source: query, variableValues: variables, rootValue: { viewer: { accounts } } });
    const reword = ({ message, path, extensions }) => ({ message: message.replace(/^Cannot query field ("\w+").*/, "unknown field $1"), path, extensions });
    // Cloudflare stops at the first error.
    return errors ? { data: null, errors: [reword(errors[0])] } : { data, errors: null };
  }

  #settings() {
    const of = (dataset, groups) => ({
      ...this.limits,
      enabled: !this.disabled.includes(dataset),
      availableFields: Object.entries(this.listsFields ? groups : {}).flatMap(([group, it]) => Object.keys(it).map((name) => `${group}_${name}`)),
    });
    return Object.fromEntries(Object.entries(this.offered).map(([dataset, groups]) => [dataset, of(dataset, groups)]));
  }

  #rows(dataset, args, { fieldNodes }) {
    this.queries++;
    const [from, to] = [args.filter.datetimeHour_geq, args.filter.datetimeHour_lt].map(Date.parse);
    if (this.disabled.includes(dataset)) throw new Error("does not have access to the path");
    if (args.limit > this.limits.maxPageSize) throw new Error(`limit must be at most ${this.limits.maxPageSize}`);
    if (!(to - from <= this.limits.maxDuration * 1000)) throw new Error("query time range is too large");
    if (this.now - from > this.limits.notOlderThan * 1000) throw new Error(`cannot request data older than ${this.limits.notOlderThan}s`);
    const within = (node) => node.selectionSet.selections;
    const selected = Object.fromEntries(within(fieldNodes[0]).map((group) => [group.name.value, within(group).map((it) => it.name.value)]));
    return rowsOf(this, dataset, args, selected);
  }

  #list({ method, path }, parameters) {
    const resource = path.replace(`/client/v4/accounts/${accountId}/workers/`, "");
    if (method !== "GET" || resource === path || !this.permissions.includes("scripts")) return refusal(403);
    const listed = this.namespaces.filter((it) => !it.isUnlisted);
    if (resource === "scripts")
      return { body: { success: true, errors: [], result: this.scripts ?? [...new Set(listed.map((it) => it.script))].map((it) => script(it)) } };
    assert.equal(resource, "durable_objects/namespaces");
    const [page, size] = [Number(parameters.get("page")), Math.min(Number(parameters.get("per_page")), this.listPageSize)];
    const result = listed
      .slice((page - 1) * size, page * size)
      .map((it) => ({ id: it.id, name: it.name, script: it.script, class: it.class, use_sqlite: !it.isKeyValue }));
    return { body: { success: true, errors: [], result, result_info: { page, per_page: size, count: result.length, total_count: listed.length } } };
  }
}

export function script(id, more = {}) {
  return { id, compatibility_date: "2026-10-15", compatibility_flags: [], migration_tag: "v1", observability: { enabled: true }, ...more };
}

function refusal(status) {
  return { status, body: { success: false, errors: [{ code: 10000, message: "Authentication error" }], result: null } };
}
