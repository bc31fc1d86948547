import { describe } from "node:test";
import { GitHub } from "./github.mjs";
import { GitLab } from "./gitlab.mjs";
import { historyOf } from "./project.mjs";

/** Declares the same tests for each forge. `open` starts a stand-in for a history as `historyOf` makes it. */
export function onEachForge(declare) {
  // The tests mostly wait, for the binary or with it.
  describe("review", { concurrency: true }, () => {
    for (const Forge of [GitHub, GitLab])
      describe(Forge.name, { concurrency: 4 }, () =>
        declare((test, before, after, settings) => Forge.open(test, historyOf(test, before, after), settings)),
      );
  });
}
