import { randomUUID } from "node:crypto";
import { ColorThemeKind, Uri, ViewColumn, window } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

interface Diagram {
  title: string;
  mermaid: string;
}

const escaped = (text: string): string => text.replace(/[&<>"']/g, (it) => `&#${it.charCodeAt(0)};`);

function page(diagrams: Diagram[], mermaidScript: Uri): string {
  const nonce = randomUUID();
  const isDark = [ColorThemeKind.Dark, ColorThemeKind.HighContrast].includes(window.activeColorTheme.kind);
  const sections = diagrams.map((it) => `<h2>${escaped(it.title)}</h2><pre class="mermaid">${escaped(it.mermaid)}</pre>`);
  return `<!DOCTYPE html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-${nonce}'">
${sections.join("\n")}
<script nonce="${nonce}" src="${escaped(mermaidScript.toString())}"></script>
<script nonce="${nonce}">
  mermaid.initialize({ startOnLoad: false, securityLevel: "strict", theme: "${isDark ? "dark" : "default"}" });
  mermaid.run();
</script>`;
}

/** Draws the classes that the active file is part of, or else all of them, from unsaved text. */
export async function showWakeGraph(client: LanguageClient, assets: Uri): Promise<void> {
  const uri = window.activeTextEditor?.document.uri;
  const diagrams = await client.sendRequest<Diagram[]>("durable-tidy/wakeGraph", {
    textDocument: uri && { uri: uri.toString() },
  });
  if (diagrams.length === 0) {
    void window.showInformationMessage("There is no wake graph: no alarm, timer or call between objects was found.");
    return;
  }
  const { webview } = window.createWebviewPanel("durable-tidy.wakeGraph", "Wake graph", ViewColumn.Beside, {
    enableScripts: true,
    localResourceRoots: [assets],
  });
  webview.html = page(diagrams, webview.asWebviewUri(Uri.joinPath(assets, "mermaid.tiny.js")));
}
