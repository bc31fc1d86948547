// How a review is configured, and what differs between the forges.
import assert from "node:assert/strict";
import { test } from "node:test";
import { binary, temporaryProject } from "../support.mjs";
import { run, token } from "./support/forge.mjs";
import { GitHub } from "./support/github.mjs";
import { GitLab } from "./support/gitlab.mjs";
import { config, fixableLeak, historyOf, leak, room } from "./support/project.mjs";
import { commandsIn } from "./support/rendering.mjs";

const faulty = (t) => historyOf(t, {}, { "src/room.ts": room(leak(), fixableLeak) });

test("GitHub gets one review with all the line comments", async (t) => {
  const forge = await GitHub.open(t, faulty(t));
  const { stdout } = await forge.review();
  assert.deepEqual(forge.reviews.map((it) => it.length), [2]);
  assert.deepEqual([commandsIn(stdout), forge.stepSummary], [[], ""]);
});

test("the GitHub stand-in refuses what GitHub and its description refuse", async (t) => {
  const forge = await GitHub.open(t, faulty(t));
  const post = async (comment) => {
    const comments = [{ path: "src/room.ts", body: "words", side: "RIGHT", ...comment }];
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const body = JSON.stringify({ commit_id: forge.head, event: "COMMENT", body: "words", comments });
    return (await fetch(`${forge.apiUrl}/repos/team/app/pulls/7/reviews`, { method: "POST", headers, body })).status;
  };
  assert.equal(await post({ line: 6 }), 200);
  assert.equal(await post({ line: 30 }), 422);
  assert.equal(await post({ line: 6, start_line: 6, start_side: "RIGHT" }), 422);
  assert.equal(await post({ line: 17, start_line: 6, start_side: "RIGHT" }), 422);
  assert.deepEqual(forge.violations, []);
  await post({ line: "6" });
  await post({ line: 6, new_line: 6 });
  assert.equal(forge.violations.length, 2);
});

test("a read-only GitHub token gets annotations and the step summary", async (t) => {
  const history = historyOf(t, {}, { "app/wrangler.jsonc": config(), "app/src/room.ts": room(leak()) });
  const forge = await GitHub.open(t, history, { isReadOnly: true });
  for (const format of ["text", "github", "json"]) {
    const { stdout, stderr } = await forge.review(["--format", format], { cwd: `${history.folder}/app` });
    const commands = commandsIn(stdout + stderr).map(({ name, file, line, title }) => [name, file, line, title]);
    assert.deepEqual(commands, [["error", "app/src/room.ts", "6", "uncleared-interval"]]);
    assert.match(forge.stepSummary, /durable-tidy failed.*\*\*Help:\*\*/s);
    if (format === "json") assert.equal(JSON.parse(stdout).findings.length, 1);
  }
});

test("GitHub Enterprise Server, with a person's token and options alone", async (t) => {
  const forge = await GitHub.open(t, faulty(t), { isEnterprise: true, account: "someone" });
  forge.variables = () => ({ GITHUB_TOKEN: token });
  const options = ["--api-url", `${forge.apiUrl}/`, "--repository", "team/app", "--pull-request", "7"];
  assert.equal((await forge.review(options)).status, 1);
  forge.history.commit({ "src/room.ts": room(leak()) });
  forge.push();
  await forge.review(options);
  assert.deepEqual(forge.threads.map((it) => it.isResolved), [false, true]);
});

test("GitLab with options alone", async (t) => {
  const forge = await GitLab.open(t, faulty(t));
  forge.variables = () => ({ GITLAB_TOKEN: token });
  await forge.review(["--forge", "gitlab", "--api-url", forge.apiUrl, "--repository", "team/app", "--merge-request", "7"]);
  assert.equal(forge.threads.length, 2);
});

test("GitLab gets the summary before it has worked out the diff", async (t) => {
  const forge = await GitLab.open(t, faulty(t), { hasDiff: false });
  const { status, writes } = await forge.review();
  assert.deepEqual([status, writes.length], [1, 1]);
  assert.match(forge.summary, /durable-tidy failed.*\*\*Help:\*\*/s);
});

test("a file that the forge does not list counts as changed in a shallow clone", async (t) => {
  const filler = Object.fromEntries(Array.from({ length: 3000 }, (_, index) => [`docs/${index}.md`, `${index}\n`]));
  const history = historyOf(t, {}, { ...filler, "src/room.ts": room(leak()) });
  const cwd = history.shallowClone();
  for (const forge of [await GitHub.open(t, history), await GitLab.open(t, history, { keptFiles: 1000 })]) {
    assert.equal((await forge.review([], { cwd })).status, 1);
    assert.match(forge.summary, /not all changed files are listed.*uncleared-interval/s);
  }
});

test("--dry-run with --base needs no forge", async (t) => {
  const forge = await GitHub.open(t, faulty(t));
  forge.variables = () => ({ GITHUB_API_URL: forge.apiUrl });
  const { status, stdout, requests } = await forge.review(["--dry-run", "--base", "main"]);
  assert.deepEqual([status, requests], [1, []]);
  assert.match(stdout, /Would comment on src\/room.ts:6\n.*```suggestion.*Would post the summary/s);
});

test("a mistake in the setup is named, and fails the run", async (t) => {
  const forge = await GitHub.open(t, faulty(t));
  const events = temporaryProject(t, { "push.json": '{"ref": "refs/heads/main"}', "broken.json": "{" });
  const push = { GITHUB_EVENT_PATH: `${events}/push.json` };
  for (const [args, env, message] of [
    [[], push, /no pull request to review/],
    [[], { GITHUB_EVENT_PATH: `${events}/broken.json` }, /GITHUB_EVENT_PATH names .*broken.json.* not a JSON object/],
    [[], { GITHUB_EVENT_PATH: `${events}/none.json` }, /none.json.* cannot be read/],
    [[], { GITHUB_REPOSITORY: "" }, /set GITHUB_REPOSITORY/],
    [[], { GITHUB_TOKEN: `${token}\r\nHeader: value` }, /GITHUB_TOKEN holds a character/],
    [["--repository", "app"], {}, /not of the form OWNER\/NAME/],
    [["--api-url", forge.apiUrl.replace("http://", "")], {}, /does not start with https/],
    [["--forge", "githib"], {}, /did you mean `github`/],
    [["--dry-run", "--base", "mian"], push, /`mian` is not a commit/],
    [["--head", "f".repeat(40)], {}, /head commit .* is not in this checkout/],
    [["missing"], {}, /`missing` does not exist/],
  ]) {
    const { status, stderr, writes } = await forge.review(args, { env });
    assert.match(stderr, message);
    assert.deepEqual([status, writes], [2, []]);
  }
});

test("only a review loads libcurl", { skip: process.platform !== "linux" }, async (t) => {
  const forge = await GitHub.open(t, faulty(t));
  const env = { LD_DEBUG: "files" };
  assert.doesNotMatch((await run(binary, ["check"], { cwd: forge.history.folder, env })).stderr, /libcurl/);
  assert.match((await forge.review([], { env })).stderr, /libcurl/);
});
