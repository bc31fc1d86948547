/** Each line's `primaryLocationLineHash`, as GitHub's code scanning defines it. */
export function lineHashes(text) {
  const lines = text.replace(/\r\n?/g, "\n").replace(/[ \t]/g, "").split("\n");
  const hashes = lines.map((_, index) => {
    const units = `${lines.slice(index).join("\n")}\uffff`.padEnd(100, "\0").slice(0, 100).split("");
    return BigInt.asUintN(64, units.reduce((sum, unit) => sum * 37n + BigInt(unit.charCodeAt(0)), 0n)).toString(16);
  });
  return hashes.map((hash, index) => `${hash}:${hashes.slice(0, index + 1).filter((it) => it === hash).length}`);
}
