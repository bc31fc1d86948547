import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { arming } from "../lsp/project.mjs";
import { temporaryProject } from "../support.mjs";
import { fromManual, newUser } from "./support.mjs";

const arm = "await ctx.storage.setAlarm(Date.now() + 15_000);";
// Something else sets the alarm, so that the file starts with no finding.
const room = arming["src/room.ts"].replace(arm, "// arm").replace(/}\n$/, "\n  remind(at) {\n    return this.ctx.storage.setAlarm(at);\n  }\n}\n");
const files = { ...arming, "src/room.ts": room };

test("Neovim, set up as the manual says: edit, see the finding, fix it, see it clear", (t) => {
  const env = newUser(t, { "init.lua": fromManual("lua") });
  const script = fileURLToPath(new URL("session.lua", import.meta.url));
  const options = { cwd: temporaryProject(t, files), env, encoding: "utf8", stdio: "pipe" };
  const seen = JSON.parse(execFileSync("nvim", ["--headless", "-u", join(env.HOME, "init.lua"), "-l", script], options));
  const call = "ctx.storage.setAlarm(/* é😀 */ Date.now() + 15_000)";
  assert.deepEqual(seen.edited, [`startup-alarm 6:12-${12 + Buffer.byteLength(call)}`]);
  assert.match(seen.fixed, /getAlarm[^]*é😀/);
  assert.match(seen.config, /export/);
});

test("Helix, set up as the manual says: edit, see the finding, fix it, see it clear", async (t) => {
  const env = newUser(t, { ".config/helix/languages.toml": fromManual("toml") });
  const cwd = temporaryProject(t, files);
  const tmux = (...args) => execFileSync("tmux", ["-S", join(env.HOME, "tmux"), ...args], { cwd, env, encoding: "utf8" });
  const until = async (isWanted) => {
    for (let tries = 0; !isWanted(tmux("capture-pane", "-p")); tries++) {
      assert.ok(tries < 600, tmux("capture-pane", "-p"));
      await setTimeout(100);
    }
  };
  const shows = (pattern) => until((screen) => pattern.test(screen));

  tmux("new-session", "-d", "-x", "160", "-y", "40", "hx", "src/room.ts:6:7");
  try {
    await shows(/\/\/ arm/);
    tmux("send-keys", "v", "g", "l", "c", `${arm} `);
    await shows(/15_000\);/);
    tmux("send-keys", "Escape");
    await shows(/NOR.*● 1/);
    tmux("send-keys", "g", "g", "]", "d");
    await shows(/startup-alarm/);
    tmux("send-keys", "Space", "a");
    await shows(/none is pending/);
    tmux("send-keys", "Enter");
    await until((screen) => screen.includes("getAlarm()) ===") && !screen.includes("●"));
  } finally {
    tmux("kill-server");
  }
});
