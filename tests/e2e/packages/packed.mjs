import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { buildFolder, repository } from "../support.mjs";

export const { version } = JSON.parse(readFileSync(join(repository, "package.json"), "utf8"));
export const platformPackage = `durable-tidy-${process.platform}-${process.arch}`;

const folder = mkdtempSync(join(tmpdir(), "durable-tidy-packed-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const env = { ...process.env, GITHUB_SERVER_URL: "https://forge.example", GITHUB_REPOSITORY: "team/tidy" };
execFileSync("node", [join(repository, "tools/npm/pack.mjs"), buildFolder, folder], { env });
execFileSync("node", [join(repository, "tools/npm/standalone.mjs"), folder, folder], { env, stdio: "pipe" });

/** The tarballs of the build under test. */
export const packed = {
  launcher: join(folder, `durable-tidy-${version}.tgz`),
  platform: join(folder, `${platformPackage}-${version}.tgz`),
  standalone: join(folder, `durable-tidy-standalone-${version}.tgz`),
};
