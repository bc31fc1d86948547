/**
 * @typedef {{ rule: string, severity: string, message: string, path: string, line: number, column: number,
 *             fingerprint: string }} Finding
 * @typedef {{ kind: "gained" | "lost" | "changed", finding: Finding, was?: Finding }} Difference
 */

/**
 * From the surest sign that two findings are one to the weakest. The place comes before the fingerprint,
 * since both builds read the same files but may compute fingerprints differently.
 * @type {((finding: Finding) => unknown[])[]}
 */
const identities = [
  (it) => [it.rule, it.path, it.line, it.column, it.message],
  (it) => [it.rule, it.path, it.line, it.column],
  (it) => [it.rule, it.fingerprint],
  (it) => [it.rule, it.path, it.line],
];

/** @type {(keyof Finding)[]} */
const comparedKeys = ["severity", "message", "path", "line", "column"];

/**
 * Pairs the findings of two reports on one repository, one to one, and gives what differs, by place.
 * @param {Finding[]} before
 * @param {Finding[]} after
 * @returns {Difference[]}
 */
export function differencesBetween(before, after) {
  const lost = new Set(before);
  const gained = new Set(after);
  /** @type {Difference[]} */
  const differences = [];
  for (const identity of identities) {
    /** @type {Map<string, Finding[]>} */
    const candidates = new Map();
    for (const finding of lost) {
      const key = JSON.stringify(identity(finding));
      candidates.set(key, [...(candidates.get(key) ?? []), finding]);
    }
    for (const finding of gained) {
      const was = candidates.get(JSON.stringify(identity(finding)))?.shift();
      if (!was) continue;
      lost.delete(was);
      gained.delete(finding);
      if (comparedKeys.some((key) => was[key] !== finding[key])) differences.push({ kind: "changed", finding, was });
    }
  }
  for (const finding of lost) differences.push({ kind: "lost", finding });
  for (const finding of gained) differences.push({ kind: "gained", finding });
  return differences.sort(({ finding: a }, { finding: b }) => a.path.localeCompare(b.path) || a.line - b.line);
}
