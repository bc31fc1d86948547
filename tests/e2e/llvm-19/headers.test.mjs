import assert from "node:assert/strict";
import { exec, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, relative } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { buildFolder, llvmProgram, repository } from "../support.mjs";

const includeFolder = (config) => execFileSync(config, ["--includedir"], { encoding: "utf8" }).trim();

// A second whole build would double the time of a run, and what changes between releases is in the headers.
test("every file that uses LLVM compiles against LLVM 19", { concurrency: availableParallelism() }, async (t) => {
  const [built, newer] = [llvmProgram("llvm-config"), "llvm-config-19"].map(includeFolder);
  const units = JSON.parse(readFileSync(join(buildFolder, "compile_commands.json"), "utf8")).filter(({ file }) =>
    /^#include <(llvm|clang)/m.test(readFileSync(file, "utf8")),
  );
  assert.notEqual(units.length, 0);
  await Promise.all(
    units.map(({ file, command, directory }) =>
      t.test(relative(repository, file), async () => {
        assert.ok(command.includes(built));
        await promisify(exec)(`${command.replaceAll(built, newer)} -fsyntax-only`, { cwd: directory });
      }),
    ),
  );
});
