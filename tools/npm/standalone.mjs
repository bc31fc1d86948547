// Packs the launcher together with the binary of each platform's tarball in a folder. It needs no registry, and
// installs on any platform, so a team can depend on the one file.
//
//   node tools/npm/standalone.mjs TARBALL_FOLDER OUTPUT_FOLDER
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";

import { fail, holdsBinaries, launcher, name, pack, platforms, version } from "./packing.mjs";

if (process.argv.length !== 4) fail("usage: node tools/npm/standalone.mjs TARBALL_FOLDER OUTPUT_FOLDER");
const [tarballs, output] = process.argv.slice(2).map((path) => resolve(path));
/** @param {string} platform */
const tarballOf = (platform) => join(tarballs, `${name}-${platform}-${version}.tgz`);
const present = platforms.filter((it) => existsSync(tarballOf(it)));
if (present.length === 0) fail(`${tarballs} holds no platform's tarball of version ${version}; tools/npm/pack.mjs writes one`);

pack(join(output, `${name}-standalone-${version}.tgz`), { ...launcher.manifest, ...holdsBinaries }, launcher.files, (folder) => {
  for (const platform of present) {
    const binaries = join(folder, "binaries", platform);
    mkdirSync(binaries, { recursive: true });
    execFileSync("tar", ["-xzf", tarballOf(platform), "-C", binaries, "--strip-components=1"]);
    rmSync(join(binaries, "package.json"));
  }
});
console.error(`It has the binaries for ${present.join(", ")}.`);
