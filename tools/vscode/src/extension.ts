import { ExtensionContext, LogOutputChannel, Uri, commands, window, workspace } from "vscode";
import { LanguageClient, StaticFeature } from "vscode-languageclient/node";
import { findProgram } from "./program";
import { askingForReason, suppress, suppressCommand } from "./suppression";
import { showWakeGraph } from "./wake_graph";

const wranglerConfigs = "**/wrangler*.{toml,json,jsonc}";

/** VS Code pulls only for files that have a tab, so one that is open without a tab would lose its findings. */
const pushedDiagnostics: StaticFeature = {
  fillClientCapabilities: (capabilities) => delete capabilities.textDocument?.diagnostic,
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};

let running: Promise<LanguageClient | undefined> = Promise.resolve(undefined);

async function start(log: LogOutputChannel, wasAskedFor: boolean): Promise<LanguageClient | undefined> {
  try {
    const command = findProgram();
    log.info(`Running ${command}`);
    const client = new LanguageClient(
      "durable-tidy",
      { command, args: ["lsp"] },
      {
        documentSelector: ["**/*.{js,mjs,cjs,jsx,ts,mts,cts,tsx}", wranglerConfigs].map((pattern) => ({
          scheme: "file",
          pattern,
        })),
        outputChannel: log,
        middleware: {
          provideCodeActions: async (document, range, context, token, next) =>
            (await next(document, range, context, token))?.map(askingForReason),
        },
      },
    );
    client.registerFeature(pushedDiagnostics);
    await client.start();
    return client;
  } catch (error) {
    void report(error instanceof Error ? error.message : String(error), log, wasAskedFor);
    return undefined;
  }
}

/** A project that has nothing to do with Workers is spared the notification. */
async function report(message: string, log: LogOutputChannel, wasAskedFor: boolean): Promise<void> {
  log.error(message);
  const concernsUser =
    wasAskedFor ||
    !workspace.workspaceFolders ||
    (await workspace.findFiles(wranglerConfigs, "**/node_modules/**", 1)).length > 0;
  if (concernsUser && (await window.showErrorMessage(message, "Open Settings")))
    await commands.executeCommand("workbench.action.openSettings", "durable-tidy.path");
}

export function activate(context: ExtensionContext): void {
  const log = window.createOutputChannel("durable-tidy", { log: true });
  const restart = (wasAskedFor = false) => (running = deactivate().then(() => start(log, wasAskedFor)));
  context.subscriptions.push(
    log,
    commands.registerCommand(suppressCommand, suppress),
    commands.registerCommand("durable-tidy.restart", () => void restart(true)),
    commands.registerCommand("durable-tidy.showWakeGraph", async () => {
      const client = (await running) ?? (await restart(true));
      if (client) await showWakeGraph(client, Uri.joinPath(context.extensionUri, "dist"));
    }),
    workspace.onDidGrantWorkspaceTrust(() => restart()),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("durable-tidy.path") && restart()),
  );
  void restart();
}

export async function deactivate(): Promise<void> {
  // A server that has died cannot be stopped, and that must not keep the next from starting.
  await (await running)?.dispose().catch(() => undefined);
}
