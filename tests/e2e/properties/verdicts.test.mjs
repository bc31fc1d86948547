import assert from "node:assert/strict";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { readCases } from "../cases.mjs";
import { randomFor, seed } from "../random.mjs";
import { durableTidy, temporaryProject } from "../support.mjs";
import { moveFunction, reformat, rename } from "./changes.mjs";

function verdicts(t, files) {
  const { stdout } = durableTidy(["--select", "all", "--format", "json"], { cwd: temporaryProject(t, files) });
  return JSON.parse(stdout)
    .findings.map((finding) => `${finding.severity} ${finding.rule} ${finding.class}`)
    .sort();
}

const cases = readCases();

for (const changes of [[rename], [reformat], [moveFunction], [moveFunction, rename, reformat]]) {
  const title = changes.map((change) => change.name).join(", ");
  test(`verdicts survive ${title} (SEED=${seed})`, async (t) => {
    const differences = [];
    let changedCases = 0;
    for (const { name, files } of cases) {
      const before = verdicts(t, files);
      // Code that is broken on purpose cannot be rewritten.
      if (before.some((verdict) => verdict.includes("not-analyzed"))) continue;
      const random = randomFor(`${name} ${title}`);
      let changed = files;
      for (const change of changes) changed = await change(changed, random);
      if (isDeepStrictEqual(changed, files)) continue;
      changedCases++;
      const after = verdicts(t, changed);
      if (!isDeepStrictEqual(after, before)) differences.push({ name, before, after });
    }
    t.diagnostic(`${changedCases} of ${cases.length} cases were changed`);
    assert.ok(changedCases >= 10);
    assert.deepEqual(differences, []);
  });
}
