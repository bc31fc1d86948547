import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { Checkout } from "../checkout.mjs";
import { temporaryProject } from "../support.mjs";

/** A committed checkout with a cache folder of its own. */
export function cachedCheckout(test, files) {
  const checkout = new Checkout(test);
  for (const [path, content] of Object.entries(files)) put(checkout, path, content);
  checkout.commitAll();
  checkout.env.XDG_CACHE_HOME = temporaryProject(test);
  checkout.cache = join(checkout.env.XDG_CACHE_HOME, "durable-tidy");
  return checkout;
}

/** The content is text, `{ link }`, or null for no file. */
export function put(checkout, path, content) {
  rmSync(join(checkout.folder, path), { force: true });
  if (typeof content === "string") checkout.write({ [path]: content });
  else if (content) checkout.link(path, content.link);
}

/** Returns the output, which must be the same with the cache as without. */
export function assertSameAsCold(checkout, args, story = "") {
  const [warm, cold] = [args, [...args, "--no-cache"]].map((all) => {
    const { status, stdout, stderr } = checkout.tidy(all);
    return { status, stdout: stdout.split("\n"), stderr };
  });
  assert.ok([0, 1, 2].includes(cold.status), cold.stderr);
  try {
    assert.deepEqual(warm, cold);
  } catch (error) {
    throw new Error(`durable-tidy ${args.join(" ")} differs from a cold run ${story}`, { cause: error });
  }
  return cold.stdout.join("\n");
}
