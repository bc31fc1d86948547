import { Forge, token } from "./forge.mjs";

const refusal = (status, message) => ({ status, body: { message: `${status} ${message}` } });
const accounts = ["project-bot", "someone"];

/** Follows GitLab's API reference for merge requests, discussions and notes. */
export class GitLab extends Forge {
  account = accounts[0];
  postsThread = /POST .*\/discussions$/;
  postsSummary = /POST .*\/notes$/;
  listsComments = /GET .*\/discussions$/;
  listsFiles = /GET .*\/diffs$/;
  resolvesThread = /PUT .*\/discussions\/\w+$/;
  tokenVariable = "GITLAB_TOKEN";
  /** The merge request has more files than GitLab keeps. */
  keptFiles = Infinity;
  /** GitLab works the diff out some time after a merge request is opened. */
  hasDiff = true;

  get apiUrl() {
    return `${this.origin}/api/v4`;
  }

  variables() {
    return {
      GITLAB_CI: "true",
      GITLAB_TOKEN: token,
      CI_API_V4_URL: this.apiUrl,
      CI_PROJECT_ID: "42",
      CI_MERGE_REQUEST_PROJECT_ID: "42",
      CI_MERGE_REQUEST_IID: "7",
      CI_MERGE_REQUEST_DIFF_BASE_SHA: this.mergeBase,
      CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: this.head,
    };
  }

  suggestedRange(thread) {
    const [above, below] = /^`+suggestion:-(\d+)\+(\d+)$/m.exec(thread.body).slice(1).map(Number);
    return [thread.line - above, thread.line + below];
  }

  handle({ method, url, headers, body, isWrite }) {
    const route = `${method} ${url.pathname.replace(/^\/api\/v4(\/projects\/(42|team%2Fapp)\/merge_requests\/7)?/, (_, request) => (request ? "request" : ""))}`;
    const isPublic = ["GET request", "GET request/diffs"].includes(route);
    if (headers["private-token"] ? headers["private-token"] !== token : !isPublic) return refusal(401, "Unauthorized");
    if (isWrite && this.isReadOnly) return { status: 403, body: { error: "insufficient_scope" } };
    if (/^\/[a-z]/im.test(body?.body)) this.violations.push(`a quick action in ${body.body}`);
    const stored = body?.body?.replaceAll("\r", "").trimEnd();

    switch (route) {
      case "GET /user":
        return { status: 200, body: { id: accounts.indexOf(this.account) + 1, username: this.account } };
      case "GET request": {
        const changes = this.files.length > this.keptFiles ? `${this.keptFiles}+` : String(this.files.length);
        const page = "https://forge.example/team/app/-/merge_requests/7";
        return { status: 200, body: { iid: 7, web_url: page, sha: this.head, changes_count: changes, diff_refs: this.hasDiff ? this.#version() : null } };
      }
      case "GET request/diffs":
        return this.page(this.files.slice(0, this.keptFiles).map((it) => this.#file(it)), url, 20);
      case "GET request/discussions":
        return this.page(this.comments.filter((it) => !it.replyTo).map((it) => this.#discussion(it)), url, 20);
      case "POST request/notes":
        return { status: 201, body: note(this.add({ body: stored })) };
      case "POST request/discussions": {
        if (!this.#isOnDiff(body.position)) return refusal(400, 'Bad request - Note {:line_code=>["must be a valid line code"]}');
        const { new_path: path, new_line: line } = body.position;
        return { status: 201, body: this.#discussion(this.add({ body: stored, path, line })) };
      }
    }
    const [, kind, id] = /^PUT request\/(notes\/|discussions\/d)(\d+)$/.exec(route) ?? [];
    const comment = this.comments.find((it) => it.id === Number(id));
    if (!comment) return refusal(404, "Not Found");
    if (kind === "notes/") return { status: 200, body: note(Object.assign(comment, { body: stored })) };
    if (!this.mayResolve) return refusal(403, "Forbidden");
    return { status: 200, body: this.#discussion(Object.assign(comment, { isResolved: body.resolved })) };
  }

  #version() {
    return { base_sha: this.mergeBase, start_sha: this.base, head_sha: this.head };
  }

  #file({ status, path, oldPath, patch }) {
    const isTooLarge = this.tooLarge.includes(path);
    return { old_path: oldPath, new_path: path, renamed_file: status === "R", too_large: isTooLarge, diff: isTooLarge ? "" : patch };
  }

  /** An added line has no `old_line`, and an unchanged one needs it. */
  #isOnDiff(position) {
    const { new_path: path, new_line: line } = position;
    const shown = this.hunkAt(path, line)?.lines.find((it) => it.line === line);
    const expected = { ...this.#version(), position_type: "text", old_line: shown?.oldLine, old_path: this.files.find((it) => it.path === path)?.oldPath };
    return shown && Object.entries(expected).every(([key, value]) => position[key] === value);
  }

  #discussion(first) {
    const notes = [first, ...this.comments.filter((it) => it.replyTo === first.id)].map(note);
    return { id: `d${first.id}`, individual_note: !first.path, notes };
  }
}

function note({ id, body, author, path, line, commit, isResolved }) {
  const position = path && { new_path: path, new_line: line ?? 1, head_sha: commit };
  return { id, body, author: { id: accounts.indexOf(author) + 1, username: author }, position, resolved: isResolved };
}
