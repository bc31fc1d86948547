import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** @param {string} name */
const debian = (name) => `/usr/share/doc/${name}/copyright`;

/**
 * The licences of everything that is linked into the binary, from the packages that it was built with.
 * @param {string} buildFolder
 * @returns {string}
 */
export function thirdPartyLicences(buildFolder) {
  const grammars = join(buildFolder, "grammars/node_modules");
  const llvmConfig = /^LLVM_CONFIG:\w+=(.*)$/m.exec(readFileSync(join(buildFolder, "CMakeCache.txt"), "utf8"));
  const llvm = execFileSync(String(llvmConfig?.[1]), ["--version"], { encoding: "utf8" }).split(".")[0];
  const files = {
    "tree-sitter": join(grammars, "tree-sitter/LICENSE"),
    ICU: join(grammars, "tree-sitter/vendor/tree-sitter/lib/src/unicode/LICENSE"),
    "tree-sitter-javascript": join(grammars, "tree-sitter-javascript/LICENSE"),
    "tree-sitter-json": join(grammars, "tree-sitter-json/LICENSE"),
    "tree-sitter-typescript": join(grammars, "tree-sitter-typescript/LICENSE"),
    "LLVM and Clang": debian(`llvm-${llvm}-dev`),
    "toml++": debian("libtomlplusplus-dev"),
    "nlohmann/json": debian("nlohmann-json3-dev"),
    CLI11: debian("libcli11-dev"),
    ncurses: debian("libncurses-dev"),
    "Apache License 2.0": "/usr/share/common-licenses/Apache-2.0",
  };
  return Object.entries(files)
    .map(([name, path]) => `======== ${name} ========\n\n${readFileSync(path, "utf8")}`)
    .join("\n");
}
