// Packs the launcher, and the package of the platform that this runs on, from a finished build on Debian or macOS.
//
//   node tools/npm/pack.mjs BUILD_FOLDER OUTPUT_FOLDER
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

import { thirdPartyLicences } from "./licences.mjs";
import { fail, holdsBinaries, launcher, name, pack, platforms, root, version } from "./packing.mjs";

/**
 * @param {string} program
 * @param {string[]} args
 */
const ask = (program, ...args) => execFileSync(program, args, { encoding: "utf8" });

/**
 * The oldest system that the binary runs on. On Linux, that follows from the newest symbols that it asks for.
 * @param {string} binary
 * @returns {string}
 */
function systemNeeded(binary) {
  if (process.platform === "darwin")
    return `macOS ${/\bminos (\S+)/.exec(ask("otool", "-l", binary))?.[1] ?? fail(`${binary} names no version of macOS`)}`;
  const listing = ask("readelf", "--version-info", "--wide", binary);
  const [glibc, glibcxx] = ["GLIBC", "GLIBCXX"].map((prefix) => {
    const versions = [...listing.matchAll(new RegExp(`Name: ${prefix}_([\\d.]+)`, "g"))].map((match) => match[1]);
    return versions.sort(new Intl.Collator("en", { numeric: true }).compare).at(-1) ?? fail(`${binary} names no version of ${prefix}`);
  });
  return `glibc ${glibc}, and a libstdc++ with GLIBCXX_${glibcxx}`;
}

if (process.argv.length !== 4) fail("usage: node tools/npm/pack.mjs BUILD_FOLDER OUTPUT_FOLDER");
const [build, output] = process.argv.slice(2).map((path) => resolve(path));
const binary = join(build, "bin/durable-tidy");
const platform = `${process.platform}-${process.arch}`;
if (!platforms.includes(platform)) fail(`there is no package for ${platform}, only for ${platforms.join(", ")}`);
if (!existsSync(binary)) fail(`there is no ${binary}; build it first, with: tools/run --version`);
const built = ask(binary, "--version").trim();
if (built !== `${name} ${version}`) fail(`${binary} is ${built}, but package.json has version ${version}`);

pack(
  join(output, `${name}-${version}.tgz`),
  { ...launcher.manifest, optionalDependencies: Object.fromEntries(platforms.map((it) => [`${name}-${it}`, version])) },
  launcher.files,
);
pack(
  join(output, `${name}-${platform}-${version}.tgz`),
  {
    name: `${name}-${platform}`,
    description: `The ${name} binary for ${platform}. It needs at least ${systemNeeded(binary)}.`,
    os: [process.platform],
    cpu: [process.arch],
    libc: process.platform === "linux" ? ["glibc"] : undefined,
    ...holdsBinaries,
  },
  ["THIRD-PARTY-NOTICES.md"],
  (folder) => {
    ask("strip", "-o", join(folder, name), binary);
    // Apple's processors refuse a binary whose signature did not survive that.
    ask(join(folder, name), "--version");
    writeFileSync(join(folder, "THIRD-PARTY-LICENSES.txt"), thirdPartyLicences(build));
    writeFileSync(join(folder, "sources.txt"), ask(join(root, "tools/npm/identify-sources")));
  },
);
