import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const buildFolder = process.env.DURABLE_BUILD_DIR ?? join(repository, "build");
export const binary = process.env.DURABLE_TIDY ?? join(buildFolder, "bin/durable-tidy");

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
