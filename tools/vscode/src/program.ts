import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { workspace } from "vscode";

const name = "durable-tidy";

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The program to run. Throws, with words for the user, if there is none that may be run. */
export function findProgram(): string {
  const folders = (workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  const trustedFolders = workspace.isTrusted ? folders : [];
  // VS Code itself hides the workspace's value of this setting until the workspace is trusted.
  const chosen = workspace.getConfiguration(name).get<string>("path");
  if (chosen) {
    const found = (isAbsolute(chosen) ? [chosen] : trustedFolders.map((it) => resolve(it, chosen))).find(isProgram);
    if (!found) throw new Error(`The setting ${name}.path does not name a program that can be run.`);
    return found;
  }

  const installedIn = (folder: string) => join(folder, "node_modules", ".bin", name);
  // A relative entry would be looked up in the workspace.
  const onPath = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const found = [...trustedFolders.map(installedIn), ...onPath.map((it) => join(it, name))].find(isProgram);
  if (found) return found;
  throw new Error(
    folders.map(installedIn).some(isProgram)
      ? `This project's ${name} will not be run until you trust the workspace, and there is none on PATH.`
      : `The ${name} program was not found in node_modules/.bin or on PATH. Install it, or set ${name}.path.`,
  );
}
