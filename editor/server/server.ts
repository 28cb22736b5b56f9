import {
  type ClientCapabilities,
  createConnection,
  type InitializeParams,
  TextDocumentSyncKind,
  TextDocuments,
  type WorkspaceFolder,
} from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { messageOf } from '../../schemas/errors.ts';
import { VERSION } from '../../schemas/version.ts';
import { answerAssistRequests } from './assist/requests.ts';
import { Builds } from './hub/builds.ts';
import { answerHubRequests } from './hub/requests.ts';
import { HubSession, type LoginSource } from './hub/session.ts';
import { uriOf } from './paths.ts';
import { Publisher } from './publisher.ts';
import { offerActions } from './review/actions.ts';
import { Review } from './review/review.ts';
import { Workspace } from './workspace.ts';

const urisOf = (folders: WorkspaceFolder[]) => folders.map(({ uri }) => uri);

function foldersIn({ workspaceFolders, rootUri, rootPath }: InitializeParams): string[] {
  const root = rootUri ?? (rootPath && uriOf(rootPath));
  return workspaceFolders?.length ? urisOf(workspaceFolders) : root ? [root] : [];
}

/** Serves the transport that the command line names, such as `--stdio`. Without `login`, a client can sign in. */
export function serveEditor(login?: LoginSource): void {
  const connection = createConnection();
  // One file's trouble must not end the checks of all others.
  process.on('unhandledRejection', (error) => connection.console.error(messageOf(error)));
  const documents = new TextDocuments(TextDocument);
  const workspace = new Workspace();
  const publisher = new Publisher({ connection, documents, workspace });
  const review = new Review({ documents, workspace, publisher });
  const parts = { connection, documents, workspace, publisher, review, hub: new HubSession(login) };
  const builds = new Builds(parts);
  answerHubRequests(parts);
  answerAssistRequests(parts);

  let client: ClientCapabilities = {};
  connection.onInitialize((params) => {
    client = params.capabilities;
    void workspace.changeFolders(foldersIn(params));
    return {
      serverInfo: { name: 'signalbox', version: VERSION },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
        workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
        ...offerActions(parts, client),
      },
    };
  });
  connection.onInitialized(() => {
    builds.notice('now');
    if (!client.workspace?.workspaceFolders) return;
    connection.workspace.onDidChangeWorkspaceFolders(async ({ added, removed }) => {
      await workspace.changeFolders(urisOf(added), urisOf(removed));
      for (const uri of documents.keys()) await publisher.publish(uri);
    });
  });
  documents.listen(connection);
  connection.listen();
}
