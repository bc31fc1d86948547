// Runs the packaged extension in VS Code. SCREENSHOT=FILE saves the picture that the manual shows.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { repository, temporaryProject } from "../support.mjs";
import { linkProgram } from "./support.mjs";

const settings = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.hover.above": false,
  "files.autoSave": "off",
  "security.workspace.trust.startupPrompt": "never",
  "extensions.autoCheckUpdates": false,
  "typescript.validate.enable": false,
  "typescript.disableAutomaticTypeAcquisition": true,
  "json.schemaDownload.enable": false,
  "json.validate.enable": false,
};

/** Starts code-server on loopback with the extension installed, and gives its address. */
async function startCodeServer(home, cleanUps) {
  const env = { HOME: home, PATH: process.env.PATH, EXTENSIONS_GALLERY: "{}" };
  const folders = ["--user-data-dir", join(home, "data"), "--extensions-dir", join(home, "extensions")];
  const vsix = execFileSync(join(repository, "tools/vscode/package"), [home], { encoding: "utf8" }).trim();
  execFileSync("code-server", [...folders, "--install-extension", vsix], { env });
  const options = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"];
  const server = spawn("code-server", [...folders, ...options], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  cleanUps.push(() => process.kill(-server.pid, "SIGKILL") && once(server, "exit"));
  for await (const line of createInterface(server.stdout)) {
    const address = /listening on (http:\S+)/.exec(line)?.[1];
    if (!address) continue;
    setImmediate(() => server.stdout.resume());
    return address;
  }
  assert.fail("code-server did not start");
}

async function openPage(cleanUps) {
  const browser = await chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  cleanUps.push(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(180_000);
  return page;
}

test("the packaged extension in VS Code", async (t) => {
  // Programs end before their folders are removed.
  const cleanUps = [];
  t.after(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  });
  const home = temporaryProject(t, { "data/User/settings.json": JSON.stringify(settings) });
  const project = join(home, "studio");
  cpSync(join(repository, "testdata/demo"), project, { recursive: true });
  const address = await startCodeServer(home, cleanUps);
  const page = await openPage(cleanUps);

  const choose = async (text, label = text.replace(/^>/, "")) => {
    await page.keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(text);
    await page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first().click();
  };
  const notification = (text) => page.locator(".notification-list-item-message", { hasText: text }).first().waitFor();
  const problem = (text) => page.locator(".markers-panel .monaco-list-row", { hasText: text }).first();

  await t.test("says so when there is no program", async () => {
    await page.goto(`${address}?folder=${encodeURIComponent(project)}`);
    await notification("was not found in node_modules/.bin or on PATH");
  });

  await t.test("runs the project's program only once the workspace is trusted", async () => {
    linkProgram(join(project, "node_modules/.bin"));
    await choose(">durable-tidy: Restart Server");
    await notification("until you trust the workspace");
    await choose(">Workspaces: Manage Workspace Trust");
    await page.getByRole("button", { name: /^Trust/ }).first().click();
    await page.getByText("You trust this folder").waitFor();
    await choose(">View: Close All Editors");
    await choose(">Notifications: Clear All Notifications");
    await choose(">Problems: Focus on Problems View");
    await problem("uncleared-interval").waitFor();
  });

  await t.test("explains a finding on hover", async () => {
    await problem("uncleared-interval").click();
    await page.locator(".view-line", { hasText: "setInterval" }).click({ position: { x: 60, y: 8 } });
    await choose(">Show or Focus Hover");
    await page.locator(".monaco-hover", { hasText: "Cost:" }).waitFor();
    if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
    await page.keyboard.press("Escape");
  });

  await t.test("asks for the reason of a suppression, and clears the finding in unsaved text", async () => {
    const action = page.locator(".action-widget .monaco-list-row", { hasText: "Suppress uncleared-interval" });
    // VS Code drops the key while the hover is still closing.
    for (let tries = 0; tries < 20 && !(await action.isVisible()); tries++) {
      await page.keyboard.press("Control+.");
      await action.waitFor({ timeout: 5000 }).catch(() => {});
    }
    await action.waitFor();
    await page.keyboard.press("Enter");
    await page.getByText("Why is this finding acceptable").first().waitFor();
    await page.locator(".quick-input-box input").fill("sampled on purpose");
    await page.keyboard.press("Enter");
    await page.locator(".view-line", { hasText: /uncleared-interval\s--\ssampled\son\spurpose/ }).waitFor();
    await problem("uncleared-interval").waitFor({ state: "detached" });
  });

  await t.test("draws the wake graph", async () => {
    await choose(">durable-tidy: Show Wake Graph");
    await page.frameLocator("iframe.webview").frameLocator("#active-frame").locator("svg", { hasText: "30 s" }).waitFor();
  });
});
