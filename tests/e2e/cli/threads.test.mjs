import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { readCases } from "../cases.mjs";
import { durableTidy, temporaryProject, writeFiles } from "../support.mjs";

test("the output is byte-identical for any number of threads", (t) => {
  const cwd = temporaryProject(t);
  const cases = readCases();
  for (const { name, files } of cases) writeFiles(join(cwd, name), files);
  for (const format of ["text", "json"]) {
    const [one, ...others] = ["1", "2", "3", "16"].map(
      (threads) =>
        durableTidy(["--no-cache", "--select", "all", "--format", format, "--threads", threads], { cwd, maxBuffer: Infinity }).stdout,
    );
    assert.ok(one.split("\n").length > cases.length);
    for (const other of others) assert.equal(other, one);
  }
});
