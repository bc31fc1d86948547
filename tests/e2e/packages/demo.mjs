import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";

import { Checkout } from "../checkout.mjs";
import { repository } from "../support.mjs";

/** A repository outside the checkout that holds the demo, with no durable-tidy on its PATH. */
export function demoProject(test) {
  const project = new Checkout(test, { "package.json": '{ "private": true }', ".gitignore": "node_modules\n" });
  cpSync(join(repository, "testdata/demo"), project.folder, { recursive: true });
  project.env.PATH = process.env.PATH;
  return project;
}

/** `words` come before the arguments. */
export function assertDoesTheMainJob(project, program, ...words) {
  const result = project.run(program, words);
  assert.equal(result.status, 1, result.output);
  assert.match(result.stdout, /uncleared-interval/);
  assert.equal(result.stdout, project.tidy([]).stdout);
}
