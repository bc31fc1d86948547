// Git sets `core.ignoreCase` on a disk that ignores case, as those of macOS do.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Checkout, cleanWorker, room } from "../checkout.mjs";

const mixedCase = {
  ...cleanWorker,
  "src/room.ts": room(false).replace("console.log(Date.now())", "tick()") + 'import { tick } from "./Lib/Clock";\n',
  "src/lib/clock.ts": "export function tick() {}\n",
};

function stagedFault(t, ignoreCase) {
  const checkout = Checkout.of(t, mixedCase);
  checkout.git("config", "core.ignoreCase", String(ignoreCase));
  checkout.stage({ "src/lib/clock.ts": "export function tick() {\n  setInterval(() => console.log(1), 1000);\n}\n" });
  return checkout;
}

test("where the disk ignores case, so does the index", (t) => {
  const checkout = stagedFault(t, true);
  for (const paths of [[], ["SRC/Lib"]]) assert.deepEqual(checkout.faults(["--staged", ...paths]), ["uncleared-interval src/lib/clock.ts"]);
});

test("elsewhere, an import in the wrong case is not followed", (t) => {
  assert.deepEqual(stagedFault(t, false).faults(["--staged"]), []);
});
