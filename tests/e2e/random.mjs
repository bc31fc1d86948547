import { createHash } from "node:crypto";

/** Set SEED to try other inputs, or to repeat a failure. */
export const seed = process.env.SEED ?? "1";

/** Choices that depend only on the seed and the name. */
export function randomFor(name) {
  let count = 0;
  const below = (limit) => createHash("sha1").update(`${seed} ${name} ${count++}`).digest().readUInt32LE() % limit;
  return { below, flip: () => below(2) === 0, pick: (options) => options[below(options.length)] };
}
