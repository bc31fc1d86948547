import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { repository, temporaryProject } from "../support.mjs";

test("the committed flag table is what the script makes of the pinned workerd", (t) => {
  const run = (program, ...args) => execFileSync(program, args, { cwd: repository, stdio: ["ignore", "ignore", "inherit"] });
  const generated = join(temporaryProject(t), "flags.inc");
  run("bash", "-c", "source tools/lib/setup.sh && need_npm_packages tools/dev/flags");
  run(process.execPath, "tools/dev/flags/update.mjs", generated);
  assert.equal(readFileSync(join(repository, "checks/platform/flags.inc"), "utf8"), readFileSync(generated, "utf8"));
});
