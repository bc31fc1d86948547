import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryProject, writeFiles } from "../../support.mjs";

/** Nothing of the machine's own: no CI variables, no proxy and no git settings. */
export const bareEnvironment = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@example.invalid",
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@example.invalid",
};

/** A repository with a `main` branch, and a `topic` branch that is checked out. */
export class History {
  constructor(test, files) {
    this.test = test;
    this.folder = temporaryProject(test);
    this.git("init", "-q", "-b", "main");
    this.commit(files);
    this.git("checkout", "-q", "-b", "topic");
  }

  git(...args) {
    return execFileSync("git", args, { cwd: this.folder, env: bareEnvironment, encoding: "utf8", maxBuffer: 1 << 26 });
  }

  id(name) {
    return this.git("rev-parse", name).trim();
  }

  read(path) {
    return readFileSync(join(this.folder, path), "utf8");
  }

  commit(files = {}) {
    writeFiles(this.folder, files);
    this.git("add", "-A");
    this.git("commit", "-q", "--allow-empty", "-m", "change");
  }

  commitOnMain(files) {
    this.git("checkout", "-q", "main");
    this.commit(files);
    this.git("checkout", "-q", "topic");
  }

  /** A clone of one commit: the topic, or its merge into main, as a CI job gets by default. */
  shallowClone({ merged = false } = {}) {
    if (merged) {
      this.git("checkout", "-q", "-B", "merged", "main");
      this.git("merge", "-q", "--no-ff", "--no-edit", "topic");
      this.git("checkout", "-q", "topic");
    }
    const clone = temporaryProject(this.test);
    this.git("clone", "-q", "--depth=1", "--branch", merged ? "merged" : "topic", `file://${this.folder}`, clone);
    return clone;
  }

  /** Each changed file with its patch, and the lines of the new file that each hunk shows. */
  diff(from, to) {
    const records = this.git("diff", "--name-status", "-z", "-M", from, to).split("\0").slice(0, -1);
    const patches = this.git("diff", "-M", from, to).split(/^diff --git .*\n/m).slice(1);
    return patches.map((text) => {
      const status = records.shift()[0];
      const oldPath = records.shift();
      const path = status === "R" ? records.shift() : oldPath;
      const patch = /^@@ .*/ms.exec(text)?.[0] ?? "";
      return { status, oldPath, path, patch, hunks: hunksIn(patch) };
    });
  }
}

function hunksIn(patch) {
  return patch.split(/^(?=@@ )/m).filter(Boolean).map((hunk) => {
    let [oldLine, line] = /^@@ -(\d+)\S* \+(\d+)/.exec(hunk).slice(1).map(Number);
    const lines = [];
    for (const text of hunk.split("\n").slice(1)) {
      if (text[0] === "-") oldLine++;
      if (text[0] === "+") lines.push({ line: line++ });
      if (text[0] === " ") lines.push({ line: line++, oldLine: oldLine++ });
    }
    return { lines, shift: line - oldLine, oldStart: Number(/-(\d+)/.exec(hunk)[1]), oldEnd: oldLine };
  });
}

/** Where a line is after a file's changes. Undefined if it was changed. */
export function follow(file, oldLine) {
  const hunk = file?.hunks.findLast((it) => it.oldStart <= oldLine);
  if (!hunk) return oldLine;
  return oldLine < hunk.oldEnd ? hunk.lines.find((it) => it.oldLine === oldLine)?.line : oldLine + hunk.shift;
}
