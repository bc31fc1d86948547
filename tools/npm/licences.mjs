import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { formulaFor } from "./system_packages.mjs";

/**
 * Homebrew keeps a project's own licence files at the top of what it installs.
 * @param {string} debianPackage
 */
function homebrewLicences(debianPackage) {
  const folder = execFileSync("brew", ["--prefix", String(formulaFor(debianPackage))], { encoding: "utf8" }).trim();
  const files = readdirSync(folder, { withFileTypes: true }).filter((it) => it.isFile() && /^licen[cs]e/i.test(it.name));
  if (files.length === 0) throw new Error(`${folder} holds no licence`);
  return files.map((it) => join(folder, it.name));
}

/**
 * The licences of everything that is linked into the binary, from the packages that it was built with.
 * @param {string} buildFolder
 * @returns {string}
 */
export function thirdPartyLicences(buildFolder) {
  const grammars = join(buildFolder, "grammars/node_modules");
  const llvmConfig = /^LLVM_CONFIG:\w+=(.*)$/m.exec(readFileSync(join(buildFolder, "CMakeCache.txt"), "utf8"));
  const llvm = execFileSync(String(llvmConfig?.[1]), ["--version"], { encoding: "utf8" }).split(".")[0];
  const onMac = process.platform === "darwin";
  /** @param {string} name */
  const debian = (name) => [`/usr/share/doc/${name}/copyright`];
  const installed = onMac ? homebrewLicences : debian;
  const files = {
    "tree-sitter": [join(grammars, "tree-sitter/LICENSE")],
    ICU: [join(grammars, "tree-sitter/vendor/tree-sitter/lib/src/unicode/LICENSE")],
    "tree-sitter-javascript": [join(grammars, "tree-sitter-javascript/LICENSE")],
    "tree-sitter-json": [join(grammars, "tree-sitter-json/LICENSE")],
    "tree-sitter-typescript": [join(grammars, "tree-sitter-typescript/LICENSE")],
    "LLVM and Clang": installed(onMac ? "llvm-dev" : `llvm-${llvm}-dev`),
    "toml++": installed("libtomlplusplus-dev"),
    "nlohmann/json": installed("nlohmann-json3-dev"),
    CLI11: installed("libcli11-dev"),
    // It is in the public domain, and Homebrew keeps no file that says so.
    ...(!onMac && { SQLite: debian("libsqlite3-dev") }),
    // LLVM 19 needs no ncurses, and only Debian's files leave out the text of a common licence.
    ...(!onMac && { ncurses: debian("libncurses-dev"), "Apache License 2.0": ["/usr/share/common-licenses/Apache-2.0"] }),
  };
  return Object.entries(files)
    .map(([name, paths]) => `======== ${name} ========\n\n${paths.map((it) => readFileSync(it, "utf8")).join("\n")}`)
    .join("\n");
}
