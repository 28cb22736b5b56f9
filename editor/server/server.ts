import { createConnection, TextDocumentSyncKind, TextDocuments } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { VERSION } from '../../schemas/version.ts';
import { answerAssistRequests } from './assist/requests.ts';
import { answerHubRequests } from './hub/requests.ts';
import { HubSession, type LoginSource } from './hub/session.ts';
import { Workspace } from './workspace.ts';

/** Serves the transport that the command line names, such as `--stdio`. Without `login`, a client can sign in. */
export function serveEditor(login?: LoginSource): void {
  const connection = createConnection();
  const documents = new TextDocuments(TextDocument);
  const parts = { connection, documents, workspace: new Workspace(), hub: new HubSession(login) };

  answerHubRequests(parts);
  answerAssistRequests(parts);

  connection.onInitialize(() => ({
    serverInfo: { name: 'signalbox', version: VERSION },
    capabilities: {
      textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
    },
  }));
  connection.onInitialized(() => void parts.hub.check());
  documents.listen(connection);
  connection.listen();
}
