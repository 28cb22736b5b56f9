import {
  type CancellationToken,
  type Connection,
  LSPErrorCodes,
  ResponseError,
  type TextDocuments,
} from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { messageOf, Refused } from '../../../schemas/errors.ts';
import { AwaitProposal, FitChange, type Proposal, type Question, Suggest } from '../../assist-protocol.ts';
import type { HubSession } from '../hub/session.ts';
import type { Workspace } from '../workspace.ts';
import { changesFor, type Reader } from './changes.ts';
import { readerOf } from './files.ts';
import { fitChange } from './fit.ts';
import { type Answer, awaitAnswer, callTool } from './hub-answers.ts';

interface Parts {
  connection: Connection;
  documents: TextDocuments<TextDocument>;
  workspace: Workspace;
  hub: HubSession;
}

/** A failure's message reaches the user as it is. */
const cancellable =
  <Params>(work: (params: Params, signal: AbortSignal) => Promise<Proposal>) =>
  (params: Params, token: CancellationToken) => {
    const controller = new AbortController();
    if (token.isCancellationRequested) controller.abort();
    token.onCancellationRequested(() => controller.abort());
    return work(params, controller.signal).catch(
      (error: unknown) => new ResponseError<void>(LSPErrorCodes.RequestFailed, messageOf(error)),
    );
  };

export function answerAssistRequests({ connection, documents, workspace, hub }: Parts): void {
  const readerAt = (root: string) => readerOf(root, (uri) => documents.get(uri)?.getText());

  async function proposalOf(answer: Answer, read: Reader): Promise<Proposal> {
    const { trace_id, title, summary, findings, evidence, suggestions } = answer;
    const remarks = [summary, ...findings.map(({ message }) => message), ...evidence.map(({ text }) => text)];
    const explanation = remarks.filter(Boolean).join('\n');
    const proposal = { trace_id, url: await hub.linkTo(trace_id), title, explanation, changes: [] };
    try {
      return suggestions[0] ? { ...proposal, changes: await changesFor(suggestions[0], read) } : proposal;
    } catch (error) {
      return { ...proposal, title: `The suggestion cannot be applied: ${messageOf(error)}` };
    }
  }

  async function suggest({ uri, task, ...request }: Question, signal: AbortSignal): Promise<Proposal> {
    const place = await workspace.placeOf(uri);
    if (!place) throw new Refused('Save this as a file first.');
    const args = { ...request, file: place.path, project: workspace.projects.get(place.root) };
    const answer = await callTool(hub, task, args, signal);
    return proposalOf(answer, async (path) => {
      if (path === place.path) return { uri, text: request.content };
      const other = await readerAt(place.root)(path);
      // The agent has not seen the user's copy of any other file, so a test is new or it is a conflict.
      return answer.suggestions[0]?.type === 'full_file' ? { uri: other.uri } : other;
    });
  }

  connection.onRequest(Suggest, cancellable(suggest));
  connection.onRequest(
    AwaitProposal,
    cancellable(async ({ trace_id, root }, signal) =>
      proposalOf(await awaitAnswer(hub, trace_id, signal), readerAt(URI.parse(root).fsPath)),
    ),
  );
  connection.onRequest(FitChange, ({ change, current }) => fitChange(change, current));
}
