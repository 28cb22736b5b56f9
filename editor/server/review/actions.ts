import {
  type ClientCapabilities,
  type CodeAction,
  CodeActionKind,
  type Connection,
  type ServerCapabilities,
  TextEdit,
  type WorkspaceEdit,
} from 'vscode-languageserver';
import type { Finding } from '../../../schemas/report.ts';
import type { Lines } from '../lines.ts';
import type { Publisher } from '../publisher.ts';
import { diagnosticOf, pathOf, type Review } from './review.ts';
import { silenceEdit } from './silence.ts';

interface Parts {
  connection: Connection;
  publisher: Publisher;
  review: Review;
}

/** For a client whose code actions can only be commands. */
const APPLY_EDIT = 'signalbox.applyEdit';

interface Offer {
  title: string;
  edit: TextEdit;
  isPreferred?: boolean;
}

function* offersFor(lines: Lines, path: string, { rule, line, suggestion }: Finding): Generator<Offer> {
  if (!rule || !line) return;
  if (suggestion?.type === 'inline_snippet') {
    const first = suggestion.line ?? line;
    const range = lines.whole(first, suggestion.end_line ?? first);
    const edit = TextEdit.replace(range, suggestion.content.replace(/\r?\n/g, lines.ending));
    yield { title: suggestion.title ?? `Fix ${rule}`, edit, isPreferred: true };
  }
  const edit = silenceEdit(lines, path, line, rule);
  if (edit) yield { title: `Silence ${rule} on this line, with a reason`, edit };
}

/** Actions come from the buffer as it is now, and not from the diagnostics that the client has, which may be older. */
export function offerActions(
  { connection, publisher, review }: Parts,
  client: ClientCapabilities,
): ServerCapabilities {
  const takesOnlyCommands =
    !client.textDocument?.codeAction?.codeActionLiteralSupport && client.workspace?.applyEdit;

  function changeOf({ document: { uri, version } }: Lines, edit: TextEdit): WorkspaceEdit {
    return client.workspace?.workspaceEdit?.documentChanges
      ? { documentChanges: [{ textDocument: { uri, version }, edits: [edit] }] }
      : { changes: { [uri]: [edit] } };
  }

  connection.onCodeAction(async ({ textDocument, range, context: { only } }) => {
    if (only && !only.some((kind) => kind === '' || kind === CodeActionKind.QuickFix)) return [];
    const snapshot = await publisher.snapshotOf(textDocument.uri);
    const path = snapshot && pathOf(snapshot);
    if (!snapshot || !path) return [];

    const { lines } = snapshot;
    const actions = (await review.findingsIn(snapshot)).flatMap((finding): CodeAction[] => {
      const diagnostic = diagnosticOf(lines, finding);
      if (diagnostic.range.end.line < range.start.line || diagnostic.range.start.line > range.end.line)
        return [];
      return [...offersFor(lines, path, finding)].map(({ edit, ...offer }) => ({
        ...offer,
        kind: CodeActionKind.QuickFix,
        diagnostics: [diagnostic],
        edit: changeOf(lines, edit),
      }));
    });
    return takesOnlyCommands
      ? actions.map(({ title, edit }) => ({ title, command: APPLY_EDIT, arguments: [edit] }))
      : actions;
  });
  if (!takesOnlyCommands) return { codeActionProvider: true };

  connection.onExecuteCommand(async ({ command, arguments: [edit] = [] }) => {
    if (command === APPLY_EDIT) await connection.workspace.applyEdit({ edit });
  });
  return { codeActionProvider: true, executeCommandProvider: { commands: [APPLY_EDIT] } };
}
