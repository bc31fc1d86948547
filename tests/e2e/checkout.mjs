import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";

import { binary, temporaryProject, writeFiles } from "./support.mjs";

/** A class that leaves an interval running if it is `faulty`. */
export function room(faulty, name = "Room") {
  return `import { DurableObject } from "cloudflare:workers";

export class ${name} extends DurableObject {
  async join() {
    ${faulty ? "setInterval(() => console.log(Date.now()), 1000);" : "console.log(Date.now());"}
    await this.ctx.storage.put("joined", true);
  }
}
`;
}

export function wranglerConfig(classes = ["Room"], date = "2026-10-15") {
  return JSON.stringify({
    name: "chat",
    main: "src/index.ts",
    compatibility_date: date,
    observability: { enabled: true },
    durable_objects: { bindings: classes.map((name) => ({ name: name.toUpperCase(), class_name: name })) },
    migrations: [{ tag: "v1", new_sqlite_classes: classes }],
  });
}

/** A Worker with no findings. */
export const cleanWorker = {
  ".gitignore": "node_modules\n",
  "wrangler.json": wranglerConfig(),
  "src/index.ts": 'export { Room } from "./room";\nexport default { fetch: () => new Response() };\n',
  "src/room.ts": room(false),
};

export function assertLetThrough(commit) {
  assert.equal(commit.status, 0, commit.output);
  assert.match(commit.output, /this commit was not checked/);
}

/** A temporary git repository, out of reach of the machine's git settings, with durable-tidy on its PATH. */
export class Checkout {
  constructor(test, files = {}) {
    this.folder = temporaryProject(test, files);
    this.env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(GIT_|CI$)/.test(name))),
      PATH: `${dirname(binary)}:${process.env.PATH}`,
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      PRE_COMMIT_HOME: temporaryProject(test),
    };
    this.git("init", "--quiet", "--initial-branch", "main");
    this.git("config", "user.name", "test");
    this.git("config", "user.email", "test@example.com");
  }

  /** The same, with the files committed. */
  static of(test, files) {
    const checkout = new Checkout(test, files);
    checkout.commitAll();
    return checkout;
  }

  /** `output` is standard output and standard error together. */
  run(program, args, folder = ".") {
    const result = spawnSync(program, args, { cwd: join(this.folder, folder), env: this.env, encoding: "utf8" });
    assert.ifError(result.error);
    return { ...result, output: result.stdout + result.stderr };
  }

  succeed(program, args, folder) {
    const result = this.run(program, args, folder);
    assert.equal(result.status, 0, result.output);
    return result.stdout;
  }

  git(...args) {
    return this.succeed("git", args);
  }

  tidy(args, folder) {
    return this.run(binary, args, folder);
  }

  /** Each finding as "rule path", notes left out. */
  faults(args, folder) {
    const result = this.tidy(["--format", "json", ...args], folder);
    assert.notEqual(result.status, 2, result.output);
    const faults = JSON.parse(result.stdout).findings.filter((it) => it.severity !== "note");
    assert.equal(result.status, faults.length > 0 ? 1 : 0);
    return faults.map((it) => `${it.rule} ${it.path}`);
  }

  read(path) {
    return readFileSync(join(this.folder, path), "utf8");
  }

  write(files) {
    writeFiles(this.folder, files);
  }

  /** Makes `path` a symbolic link, whatever it was. */
  link(path, target) {
    const link = join(this.folder, path);
    rmSync(link, { force: true });
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(target, link);
  }

  /** Adds a submodule that holds the files, and returns a checkout of it. */
  addSubmodule(test, path, files) {
    const origin = Checkout.of(test, files);
    this.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", origin.folder, path);
    origin.folder = join(this.folder, path);
    origin.git("config", "user.name", "test");
    origin.git("config", "user.email", "test@example.com");
    return origin;
  }

  stage(files) {
    this.write(files);
    this.git("add", "--force", "--", ...Object.keys(files));
  }

  /** Runs the hooks. */
  commit(...args) {
    return this.run("git", ["commit", "--message", "Change", ...args]);
  }

  /** Runs no hook. */
  commitAll() {
    this.git("add", "--all");
    this.git("-c", "core.hooksPath=/dev/null", "commit", "--quiet", "--allow-empty", "--message", "Change");
  }
}
