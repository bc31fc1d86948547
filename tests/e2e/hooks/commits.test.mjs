import assert from "node:assert/strict";
import { mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { assertLetThrough, Checkout, cleanWorker, room } from "../checkout.mjs";
import { binary, repository, temporaryProject, writeFiles } from "../support.mjs";

const programs = fileURLToPath(new URL("node_modules/.bin", import.meta.url));

/** Each project already has a hook, which leaves this file behind. */
const trace = ".git/earlier-hook-ran";
const init = (checkout) => checkout.succeed(binary, ["init"]);
const huskyProject = (task) => ({
  "package.json": JSON.stringify({ "lint-staged": { "*.ts": [`sh -c "touch ${trace}"`, ...task] } }),
  ".husky/pre-commit": "lint-staged\n",
});
const earlierPreCommitHook = `repos:
-   repo: local
    hooks:
    -   {id: earlier, name: earlier, entry: touch ${trace}, language: system, always_run: true}
`;

const setups = {
  "plain git": {
    install(checkout) {
      checkout.write({ ".git/hooks/pre-commit": `#!/bin/sh\ntouch ${trace}\nexit 0\n` });
      checkout.succeed("chmod", ["+x", ".git/hooks/pre-commit"]);
      init(checkout);
    },
  },
  "pre-commit": {
    files: { ".pre-commit-config.yaml": earlierPreCommitHook },
    install(checkout) {
      checkout.succeed("pre-commit", ["install"]);
      init(checkout);
    },
  },
  "pre-commit with .pre-commit-hooks.yaml": {
    install(checkout, t) {
      const hooks = new Checkout(t);
      hooks.succeed("cp", [join(repository, ".pre-commit-hooks.yaml"), "."]);
      hooks.commitAll();
      const entry = { repo: hooks.folder, rev: hooks.git("rev-parse", "HEAD").trim(), hooks: [{ id: "durable-tidy-system" }] };
      checkout.write({ ".pre-commit-config.yaml": `${earlierPreCommitHook}-   ${JSON.stringify(entry)}\n` });
      checkout.succeed("pre-commit", ["install"]);
    },
  },
  lefthook: {
    files: { "lefthook.yml": `pre-commit:\n  jobs:\n    - run: touch ${trace}\n` },
    install(checkout) {
      checkout.succeed("lefthook", ["install"]);
      init(checkout);
    },
  },
  "lefthook with TOML": {
    files: { "lefthook.toml": `[[pre-commit.jobs]]\nrun = "touch ${trace}"\n` },
    install(checkout) {
      init(checkout);
      checkout.succeed("lefthook", ["install"]);
    },
  },
  "husky, after lint-staged": {
    files: huskyProject([]),
    install(checkout) {
      checkout.succeed("husky", []);
      init(checkout);
    },
  },
  "husky, as a task of lint-staged": {
    files: huskyProject(["durable-tidy --staged"]),
    install: (checkout) => checkout.succeed("husky", []),
    // lint-staged runs no task for a deleted file.
    missesDeletions: true,
    isWrittenByHand: true,
  },
};

function assertStopped(result) {
  assert.notEqual(result.status, 0, result.output);
  assert.match(result.output, /uncleared-interval/);
}

for (const [name, setup] of Object.entries(setups))
  test(`commits through ${name}`, async (t) => {
    const checkout = Checkout.of(t, { ...cleanWorker, ...setup.files });
    checkout.env.PATH += `:${programs}`;
    mkdirSync(join(checkout.folder, "node_modules/.bin"), { recursive: true });
    symlinkSync(binary, join(checkout.folder, "node_modules/.bin/durable-tidy"));
    setup.install(checkout, t);
    checkout.commitAll();

    await t.test("a staged fault is stopped although it is fixed on disk", () => {
      checkout.stage({ "src/room.ts": room(true) });
      checkout.write({ "src/room.ts": room(false) });
      assertStopped(checkout.commit());
      assert.equal(checkout.read("src/room.ts"), room(false));
      assert.equal(checkout.git("show", "HEAD:src/room.ts"), room(false));
    });

    await t.test("an unstaged fault is not, and the earlier hook still runs", () => {
      checkout.succeed("rm", ["-f", trace]);
      checkout.stage({ "src/room.ts": "// Tidied\n" + room(false) });
      checkout.write({ "src/room.ts": "// Tidied\n" + room(true), "src/hall.ts": room(true, "Hall") });
      const result = checkout.commit();
      assert.equal(result.status, 0, result.output);
      assert.equal(checkout.git("show", "HEAD:src/room.ts"), "// Tidied\n" + room(false));
      assert.ok(readdirSync(join(checkout.folder, ".git")).includes("earlier-hook-ran"));
    });

    await t.test("`git commit -a` and `git commit FILE` are judged by what they add", () => {
      assertStopped(checkout.commit("--all"));
      assertStopped(checkout.commit("src/room.ts"));
    });

    if (!setup.missesDeletions)
      await t.test("a commit that only deletes is judged", () => {
        checkout.write({ "durable-tidy.toml": 'ignore = ["uncleared-interval"]\n' });
        checkout.commitAll();
        checkout.git("rm", "durable-tidy.toml");
        assertStopped(checkout.commit());
      });

    if (!setup.isWrittenByHand)
      await t.test("a teammate without the program is warned, and can commit", () => {
        rmSync(join(checkout.folder, "node_modules/.bin/durable-tidy"));
        checkout.env.PATH = `${process.env.PATH}:${programs}`;
        checkout.stage({ "src/hall.ts": "// Tidied\n" + room(true, "Hall") });
        assertLetThrough(checkout.commit());
      });
  });

test("a linked worktree is judged by its own index, also by a hook that changes folder", (t) => {
  const checkout = Checkout.of(t, cleanWorker);
  const linked = temporaryProject(t);
  checkout.git("worktree", "add", "--quiet", "-b", "topic", linked);
  checkout.write({ ".git/hooks/pre-commit": "#!/bin/sh\ncd src && durable-tidy --staged\n" });
  checkout.succeed("chmod", ["+x", ".git/hooks/pre-commit"]);
  writeFiles(linked, { "src/room.ts": room(true) });
  assertStopped(checkout.run("git", ["commit", "--all", "--message", "Change"], relative(checkout.folder, linked)));
  checkout.stage({ "src/room.ts": "// Tidied\n" + room(false) });
  assert.equal(checkout.commit().status, 0);
  checkout.stage({ "src/room.ts": room(true) });
  assertStopped(checkout.commit());
});
