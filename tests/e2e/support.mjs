import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const buildFolder = process.env.DURABLE_BUILD_DIR ?? join(repository, "build");
export const binary = process.env.DURABLE_TIDY ?? join(buildFolder, "bin/durable-tidy");

// Whatever a test starts has a cache that is not the user's, and not another test file's.
const cacheHome = mkdtempSync(join(tmpdir(), "durable-tidy-cache-"));
process.env.XDG_CACHE_HOME = cacheHome;
process.on("exit", () => rmSync(cacheHome, { recursive: true, force: true }));

/** Writes the files, given by relative path, into a folder. */
export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** A folder that is removed when the test ends. */
export function temporaryProject(test, files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "durable-tidy-")));
  test.after(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

export function durableTidy(args, options = {}) {
  return spawnSync(binary, args, { encoding: "utf8", ...options });
}

/** A program of the LLVM release that the project was built against. */
export function llvmProgram(name) {
  const config = /^LLVM_CONFIG:\w+=(.*)$/m.exec(readFileSync(join(buildFolder, "CMakeCache.txt"), "utf8"))[1];
  return join(spawnSync(config, ["--bindir"], { encoding: "utf8" }).stdout.trim(), name);
}

/** A copy of the demo project, with any further files, that is removed when the test ends. */
export function temporaryDemo(test, files = {}) {
  const folder = temporaryProject(test);
  cpSync(join(repository, "testdata/demo"), folder, { recursive: true });
  writeFiles(folder, files);
  return folder;
}

/** Every file below a folder, by relative path. */
export function readFiles(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

/** With this, a class that no config hosts may be deployed by others, so its faults are not mere notes. */
export const exportsAll = { "package.json": '{ "exports": { "./*": "./*" } }\n' };
