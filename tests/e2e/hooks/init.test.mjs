import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { assertLetThrough, Checkout, cleanWorker, room } from "../checkout.mjs";
import { binary, exportsAll, temporaryProject } from "../support.mjs";

const faultyWorker = { ...cleanWorker, "src/room.ts": room(true) };
const hook = ".git/hooks/pre-commit";
const baseline = "durable-tidy-baseline.json";
const has = (checkout, path) => existsSync(join(checkout.folder, path));
const init = (checkout, args = [], folder = ".") => checkout.succeed(binary, ["init", ...args], folder);

function withHook(t, text) {
  const checkout = Checkout.of(t, cleanWorker);
  checkout.write({ [hook]: text });
  checkout.succeed("chmod", ["+x", hook]);
  return checkout;
}

test("a project with findings adopts the tool, and only a new fault stops a commit", (t) => {
  const checkout = Checkout.of(t, { ...faultyWorker, ...exportsAll, "durable-tidy.toml": "[rules.flat-retry]\nseverity = 'note'\n" });
  assert.match(init(checkout), /has 1 finding today[^]*init --baseline/);
  assert.ok(!has(checkout, baseline));
  checkout.succeed("sh", ["-c", /git add .*/.exec(init(checkout, ["--baseline"]))[0]]);
  checkout.stage({ "src/room.ts": "// Tidied\n" + room(true) });
  assert.equal(checkout.commit().status, 0);
  checkout.stage({ "src/hall.ts": room(true, "Hall") });
  const stopped = checkout.commit();
  assert.equal(stopped.status, 1);
  assert.match(stopped.output, /src\/hall\.ts:5/);
});

test("on a terminal it asks about the baseline", { skip: process.platform === "darwin" && "needs the `script` of Linux" }, (t) => {
  for (const answer of ["n", ""]) {
    const checkout = Checkout.of(t, faultyWorker);
    const said = checkout.succeed("sh", ["-c", `echo ${answer} | script --quiet --return -c 'durable-tidy init' /dev/null`]);
    assert.match(said, /\[Y\/n\]/);
    assert.equal(has(checkout, baseline), answer === "");
  }
});

for (const [manager, file, activation] of [
  ["git", hook],
  ["husky", ".husky/pre-commit", "npx husky"],
  ["lefthook", "lefthook.yml", "lefthook install"],
  ["pre-commit", ".pre-commit-config.yaml", "pre-commit install"],
])
  test(`with ${manager}, a second run changes nothing`, (t) => {
    const checkout = Checkout.of(t, faultyWorker);
    assert.equal(/Run: (.*)/.exec(init(checkout, ["--hook", manager, "--baseline"]))?.[1], activation);
    const written = () => [file, baseline, "durable-tidy.toml"].map((path) => checkout.read(path));
    const first = written();
    checkout.write({ "src/hall.ts": room(true, "Hall") });
    assert.match(init(checkout, ["--baseline"]), /runs durable-tidy already/);
    assert.deepEqual(written(), first);
  });

test("the manager that git calls wins over a config that was left behind", (t) => {
  const checkout = Checkout.of(t, { ...cleanWorker, ".husky/pre-commit": "true\n", ".pre-commit-config.yaml": "repos: []\n" });
  checkout.succeed("pre-commit", ["install"]);
  assert.match(init(checkout), /Added a pre-commit hook/);
  checkout.succeed("pre-commit", ["validate-config", ".pre-commit-config.yaml"]);
});

test("an earlier hook that fails still stops the commit", (t) => {
  const checkout = withHook(t, "#!/usr/bin/env bash\nfalse");
  init(checkout);
  assert.equal(checkout.commit("--allow-empty").status, 1);
});

test("the check follows the lines that set the PATH and that stage files again", (t) => {
  const checkout = withHook(t, '#!/bin/sh\nexport PATH="$PWD/.git/bin:$PATH"\nnpm exec lint-staged\n');
  checkout.write({ ".git/bin/npm": "#!/bin/sh\ngit add src\n", "src/room.ts": room(true) });
  checkout.succeed("chmod", ["+x", ".git/bin/npm"]);
  checkout.succeed("ln", ["-s", binary, ".git/bin/tidy"]);
  init(checkout, ["--command", "tidy"]);
  const stopped = checkout.commit("--allow-empty");
  assert.equal(stopped.status, 1);
  assert.match(stopped.output, /uncleared-interval/);
});

test("a project in a subfolder keeps its own settings and its own copy of the program", (t) => {
  const checkout = Checkout.of(t, { ...cleanWorker, "my app/durable-tidy.toml": "", "my app/hall.ts": room(true, "Hall") });
  checkout.succeed("sh", ["-c", 'mkdir -p node_modules/.bin && ln -s "$0" node_modules/.bin/durable-tidy', binary], "my app");
  init(checkout, ["--baseline"], "my app");
  assert.match(checkout.read(hook), /^'my app\/node_modules\/.bin\/durable-tidy' --staged 'my app' \|\|/m);
  checkout.write({ "my app/hall.ts": "// Tidied\n" + room(true, "Hall") });
  checkout.git("add", ".");
  assert.equal(checkout.commit().status, 0);
});

test("a program that cannot run lets the commit through, but a check that cannot finish does not", (t) => {
  const checkout = withHook(t, "#!/bin/sh -e\n");
  init(checkout, ["--command", ".git/tidy"]);
  // As for a C library that is too old, or a package manager with nothing installed.
  checkout.write({ ".git/tidy": "#!/bin/sh\nexit 1\n" });
  checkout.succeed("chmod", ["+x", ".git/tidy"]);
  assertLetThrough(checkout.commit("--allow-empty"));

  checkout.link(".git/tidy", binary);
  checkout.stage({ "durable-tidy.toml": "select = 1\n" });
  assert.equal(checkout.commit().status, 1);
});

test("a copy that is not installed is named by its path", (t) => {
  const checkout = Checkout.of(t, cleanWorker);
  checkout.env.PATH = "/usr/bin:/bin";
  assert.match(init(checkout), /by its full path/);
  checkout.stage({ "src/room.ts": room(true) });
  assert.match(checkout.commit().output, /uncleared-interval/);
});

test("what cannot be changed safely is left alone, with the line to add", (t) => {
  const assertRefused = (checkout, cause) => {
    const before = has(checkout, hook) && checkout.read(hook);
    const result = checkout.tidy(["init"]);
    assert.equal(result.status, 2);
    assert.match(result.stderr, cause);
    assert.match(result.stderr, /add `durable-tidy --staged .*fi`/);
    assert.equal(has(checkout, hook) && checkout.read(hook), before);
    assert.equal(checkout.git("status", "--short"), "");
  };
  assertRefused(withHook(t, "#!/usr/bin/env python3\nprint()\n"), /cannot be added to safely/);
  assertRefused(Checkout.of(t, { "lefthook.json": "{}" }), /`lefthook.json`/);
  assertRefused(Checkout.of(t, { "package.json": '{"simple-git-hooks":{}}' }), /generated from `simple-git-hooks`/);

  const switchedOff = withHook(t, "#!/bin/sh\nfalse\n");
  switchedOff.succeed("chmod", ["-x", hook]);
  assertRefused(switchedOff, /is not executable/);

  const shared = Checkout.of(t, cleanWorker);
  shared.git("config", "core.hooksPath", temporaryProject(t));
  assertRefused(shared, /outside this repository/);
});
