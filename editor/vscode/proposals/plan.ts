import { Range, type TextDocument, Uri, WorkspaceEdit, workspace } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { type FileChange, type Fit, FitChange } from '../../assist-protocol.ts';

/** What a change would do to its file as that is now. */
export interface Plan {
  uri: Uri;
  change: FileChange;
  fit: Fit;
  /** Missing if there is no such file. */
  basis?: { document: TextDocument; version: number; text: string };
}

export const openDocumentAt = (uri: Uri): TextDocument | undefined =>
  workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());

/** VS Code keeps a deleted file's document for a while, which counts only if it has unsaved text. */
async function documentAt(uri: Uri): Promise<TextDocument | undefined> {
  const exists = await workspace.fs.stat(uri).then(Boolean, () => false);
  return exists || openDocumentAt(uri)?.isDirty ? workspace.openTextDocument(uri) : undefined;
}

export async function planFor(client: LanguageClient, change: FileChange): Promise<Plan> {
  const uri = Uri.parse(change.uri);
  const document = await documentAt(uri);
  const basis = document && { document, version: document.version, text: document.getText() };
  return { uri, change, basis, fit: await client.sendRequest(FitChange, { change, current: basis?.text }) };
}

/** One edit for all files, and so one undo. If any has changed since its plan was made, none is touched. */
export async function carryOut(plans: Plan[]): Promise<boolean> {
  const edit = new WorkspaceEdit();
  for (const { uri, change, fit, basis } of plans) {
    if ('conflict' in fit || basis?.version !== basis?.document.version) return false;
    if (!basis) edit.createFile(uri, { contents: new TextEncoder().encode(fit.text) });
    else if (change.after === undefined) edit.deleteFile(uri);
    for (const {
      range: { start, end },
      newText,
    } of fit.edits)
      edit.replace(uri, new Range(start.line, start.character, end.line, end.character), newText);
  }
  // This sends the versions along, and VS Code refuses the edit if a keystroke has overtaken it.
  return workspace.applyEdit(edit);
}
