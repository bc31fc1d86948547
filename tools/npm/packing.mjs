// What pack.mjs and standalone.mjs share.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

export const platforms = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64"];
export const root = fileURLToPath(new URL("../..", import.meta.url));
export const { name, version, description, keywords, license } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
// npm refuses a package from a trusted publisher unless it names the repository that built it.
const { GITHUB_SERVER_URL: host, GITHUB_REPOSITORY: project } = process.env;
const repository = host && project ? { type: "git", url: `git+${host}/${project}.git` } : undefined;

export const launcher = {
  manifest: { name, description, keywords, bin: { [name]: "launcher.cjs" }, engines: { node: ">=18" } },
  files: ["tools/npm/launcher.cjs", "tools/npm/README.md"],
};

/** Yarn would otherwise leave a binary in a zip file, where it cannot run. */
export const holdsBinaries = { preferUnplugged: true };

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message);
  process.exit(2);
}

/**
 * Writes a tarball, and prints its path.
 * @param {string} tarball
 * @param {object} manifest
 * @param {string[]} copied Files of the repository.
 * @param {(folder: string) => void} [addMore]
 */
export function pack(tarball, manifest, copied, addMore) {
  const folder = mkdtempSync(join(tmpdir(), "durable-tidy-pack-"));
  try {
    writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, version, license, repository }, null, 2) + "\n");
    for (const path of ["LICENSE", ...copied]) copyFileSync(join(root, path), join(folder, basename(path)));
    addMore?.(folder);
    const packed = execFileSync("npm", ["pack", "--loglevel", "warn"], { cwd: folder, encoding: "utf8" }).trim();
    mkdirSync(join(tarball, ".."), { recursive: true });
    copyFileSync(join(folder, packed), tarball);
    console.log(tarball);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
