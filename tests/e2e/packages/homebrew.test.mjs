// `tools/run` as macOS would meet it, with stand-ins for Homebrew and the build.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { repository, temporaryProject } from "../support.mjs";

function mac(t) {
  const absent = 'echo "$0: not found" >&2; exit 127';
  const programs = {
    uname: "echo Darwin",
    brew: `[ $1 = --prefix ] && exec echo "$HOME"\nshift; echo "$@" >>"$HOME/installs"\nfor it; do mkdir -p "$HOME/opt/$it"; done`,
    cmake: `mkdir -p "$HOME/build/bin" && ln -sf /bin/echo "$HOME/build/bin/durable-tidy"`,
    ...Object.fromEntries(["c++", "ninja", "npm", "ccache"].map((it) => [it, ""])),
    ...Object.fromEntries(["apt-get", "dpkg-query", "nproc", "realpath"].map((it) => [it, absent])),
  };
  const home = temporaryProject(t, {
    ...Object.fromEntries(Object.entries(programs).map(([name, script]) => [name, `#!/bin/sh\n${script}\n`])),
    "old-bash": "enable -n mapfile readarray 2>/dev/null\n",
  });
  for (const name of Object.keys(programs)) chmodSync(join(home, name), 0o755);
  const env = { HOME: home, PATH: `${home}:/usr/bin:/bin`, DURABLE_BUILD_DIR: join(home, "build"), BASH_ENV: join(home, "old-bash") };
  return { home, run: () => spawnSync(join(repository, "tools/run"), ["built"], { env, encoding: "utf8" }) };
}

test("on macOS, tools/run installs the missing formulae, once", (t) => {
  const { home, run } = mac(t);
  for (const result of [run(), run()]) assert.equal(result.stdout, "built\n", result.stderr);
  assert.match(readFileSync(join(home, "installs"), "utf8"), /^llvm@19 tomlplusplus sqlite nlohmann-json cli11\n$/);
});

test("without Homebrew, it says where to get it", (t) => {
  const { home, run } = mac(t);
  rmSync(join(home, "brew"));
  const { status, stderr } = run();
  assert.equal(status, 2);
  assert.match(stderr, /Homebrew.*brew\.sh/);
});
