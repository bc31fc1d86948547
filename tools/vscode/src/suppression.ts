import { CodeAction, Command, Range, Uri, WorkspaceEdit, window, workspace } from "vscode";

export const suppressCommand = "durable-tidy.suppress";

/** What the server writes where the reason belongs. */
const placeholder = "TODO: give the reason";

/** Turns a suppression into an action that asks for the reason first. Other actions stay as they are. */
export function askingForReason(action: CodeAction | Command): CodeAction | Command {
  if (!(action instanceof CodeAction)) return action;
  const [uri, edits] = action.edit?.entries()[0] ?? [];
  if (edits?.length !== 1 || !action.title.startsWith("Suppress") || !edits[0].newText.includes(placeholder)) return action;
  action.edit = undefined;
  action.command = { title: action.title, command: suppressCommand, arguments: [uri, edits[0].range, edits[0].newText] };
  return action;
}

export async function suppress(uri: Uri, range: Range, comment: string): Promise<void> {
  const document = await workspace.openTextDocument(uri);
  const version = document.version;
  const reason = await window.showInputBox({
    prompt: "Why is this finding acceptable here?",
    validateInput: (text) =>
      !text.trim() ? "Give a reason." : text.includes("*/") ? "A reason cannot hold */." : undefined,
  });
  if (reason === undefined) return;
  if (document.version !== version) {
    void window.showWarningMessage("The file changed meanwhile, so the finding was not suppressed.");
    return;
  }
  const edit = new WorkspaceEdit();
  const text = comment.replace(placeholder, () => reason.trim());
  edit.replace(uri, range, text);
  await workspace.applyEdit(edit);
}
