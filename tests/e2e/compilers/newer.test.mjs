import assert from "node:assert/strict";
import { exec, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { buildFolder, llvmProgram } from "../support.mjs";

const ask = (program, option) => execFileSync(program, [option], { encoding: "utf8" }).trim();

// The pair that a current distribution has. Each unit is compiled with the build's own options, since many
// warnings come from the optimizer. Nothing is linked: the system's libraries are made for its own compiler.
test("GCC 15 compiles the program, the plugin and the tests against LLVM 19 with no warning", { concurrency: availableParallelism() }, async (t) => {
  assert.match(ask("g++", "-dumpversion"), /^15\b/);
  const [built, newer] = [llvmProgram("llvm-config"), "llvm-config-19"].map((it) => ask(it, "--includedir"));
  // conda-forge's compiler does not look in the system's folders.
  const compiler = `g++ --sysroot=/ -idirafter /usr/include/${ask("/usr/bin/g++", "-print-multiarch")}`;

  const units = JSON.parse(readFileSync(join(buildFolder, "compile_commands.json"), "utf8"))
    .map((unit) => ({ ...unit, output: / -o (\S+)/.exec(unit.command)[1] }))
    .filter(({ output }) => !/\/(fuzz|lint)-/.test(output));
  for (const target of ["durable-tidy", "durable_clang-tidy", "durable-tests"])
    assert.ok(units.some(({ output, command }) => output.includes(`/${target}.dir/`) && command.includes(built)), target);

  await Promise.all(
    units.map(({ command, directory, output }) =>
      t.test(output, async () => {
        const options = command.replace(/^\S+/, "").replaceAll(built, newer).replace(` -o ${output}`, "");
        await promisify(exec)(`${compiler} ${options} -Werror -S -o /dev/null`, { cwd: directory, maxBuffer: Infinity });
      }),
    ),
  );
});
