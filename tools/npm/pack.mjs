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
    writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, version, license }, null, 2) + "\n");
    for (const path of ["LICENSE", ...copied]) copyFileSync(join(root, path), join(folder, basename(path)));
    addMore?.(folder);
    execFileSync("npm", ["pack", "--loglevel", "warn", "--pack-destination", output], { cwd: folder, stdio: "inherit" });
  } finally {
    rmSync(folder, { recursive: true });
  }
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
    description: `The ${name} binary for ${platform}.`,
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
