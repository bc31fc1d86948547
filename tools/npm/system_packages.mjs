// The packages that a build needs, under the names of apt and of Homebrew.
import { readFileSync } from "node:fs";

/** @param {string} name A list in the tools folder. */
const linesOf = (name) =>
  readFileSync(new URL(`../${name}`, import.meta.url), "utf8").split("\n").filter((line) => /^[^#\s]/.test(line));

/**
 * @param {string} debianPackage
 * @returns {string | undefined} Nothing for what macOS has itself.
 */
export function formulaFor(debianPackage) {
  const formula = linesOf("homebrew.txt").map((line) => line.split(/\s+/)).find(([name]) => name === debianPackage)?.[1];
  return formula === "-" ? undefined : formula;
}

/** The command that installs them on this system. */
export function installCommand() {
  const packages = linesOf("packages.txt").map((line) => line.replace(/.*:/, "")).filter((name) => name !== "npm");
  return process.platform === "darwin"
    ? `brew install ${[...new Set(packages.flatMap((name) => formulaFor(name) ?? []))].join(" ")}`
    : `sudo apt-get install ${packages.join(" ")}`;
}
