// Packs the launcher, and the package of the platform that this runs on, from a finished build on Debian.
//
//   node tools/npm/pack.mjs BUILD_FOLDER OUTPUT_FOLDER
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { thirdPartyLicences } from "./licences.mjs";

const platforms = ["linux-arm64", "linux-x64"];
const root = fileURLToPath(new URL("../..", import.meta.url));
const { name, version, description, keywords, license } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
// npm refuses a package from a trusted publisher unless it names the repository that built it.
const { GITHUB_SERVER_URL: host, GITHUB_REPOSITORY: project } = process.env;
const repository = host && project ? { type: "git", url: `git+${host}/${project}.git` } : undefined;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message);
  process.exit(2);
}

/**
 * @param {string} output
 * @param {object} manifest
 * @param {string[]} copied Files of the repository.
 * @param {(folder: string) => void} [addMore]
 */
function pack(output, manifest, copied, addMore) {
  const folder = mkdtempSync(join(tmpdir(), "durable-tidy-pack-"));
  try {
    writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, version, license, repository }, null, 2) + "\n");
    for (const path of ["LICENSE", ...copied]) copyFileSync(join(root, path), join(folder, basename(path)));
    addMore?.(folder);
    execFileSync("npm", ["pack", "--loglevel", "warn", "--pack-destination", output], { cwd: folder, stdio: "inherit" });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/**
 * The newest version of a library's symbols that the binary asks for, which is the oldest that it runs with.
 * @param {string} binary
 * @param {string} prefix
 * @returns {string}
 */
function versionNeeded(binary, prefix) {
  const listing = execFileSync("readelf", ["--version-info", "--wide", binary], { encoding: "utf8" });
  const versions = [...listing.matchAll(new RegExp(`Name: ${prefix}_([\\d.]+)`, "g"))].map((match) => match[1]);
  return versions.sort(new Intl.Collator("en", { numeric: true }).compare).at(-1) ?? fail(`${binary} names no version of ${prefix}`);
}

if (process.argv.length !== 4) fail("usage: node tools/npm/pack.mjs BUILD_FOLDER OUTPUT_FOLDER");
const [build, output] = process.argv.slice(2).map((path) => resolve(path));
const binary = join(build, "bin/durable-tidy");
const platform = `${process.platform}-${process.arch}`;
if (!platforms.includes(platform)) fail(`there is no package for ${platform}, only for ${platforms.join(" and ")}`);
const built = execFileSync(binary, ["--version"], { encoding: "utf8" }).trim();
if (built !== `${name} ${version}`) fail(`${binary} is ${built}, but package.json has version ${version}`);

mkdirSync(output, { recursive: true });
pack(
  output,
  {
    name,
    description,
    keywords,
    bin: { [name]: "launcher.cjs" },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(platforms.map((it) => [`${name}-${it}`, version])),
  },
  ["tools/npm/launcher.cjs", "tools/npm/README.md"],
);
pack(
  output,
  {
    name: `${name}-${platform}`,
    description:
      `The ${name} binary for ${platform}. It needs at least glibc ${versionNeeded(binary, "GLIBC")}, ` +
      `and a libstdc++ with GLIBCXX_${versionNeeded(binary, "GLIBCXX")}.`,
    os: [process.platform],
    cpu: [process.arch],
    libc: ["glibc"],
    // Yarn would otherwise leave the binary in a zip file, where it cannot run.
    preferUnplugged: true,
  },
  ["THIRD-PARTY-NOTICES.md"],
  (folder) => {
    execFileSync("strip", ["-o", join(folder, name), binary]);
    writeFileSync(join(folder, "THIRD-PARTY-LICENSES.txt"), thirdPartyLicences(build));
  },
);
