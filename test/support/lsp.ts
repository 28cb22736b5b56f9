import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { vi } from 'vitest';
import { createProtocolConnection } from 'vscode-languageserver-protocol/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { MAIN } from './cli.ts';
import { cleanUp } from './scratch.ts';

export const uriOf = (path: string) => pathToFileURL(path).href;

export const MODERN = {
  workspace: { workspaceFolders: true, applyEdit: true, workspaceEdit: { documentChanges: true } },
  textDocument: { codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: ['quickfix'] } } } },
};

/** An editor's end of a real `signalbox lsp --stdio`. */
export class TestEditor {
  readonly process;
  readonly connection;
  /** Every notification so far. */
  readonly heard: { method: string; params: any }[] = [];
  /** What was no message of the protocol. */
  readonly errors: unknown[] = [];
  readonly #documents = new Map<string, TextDocument>();

  constructor({ args = [] as string[], env = {}, cwd = undefined as string | undefined } = {}) {
    this.process = spawn(process.execPath, [MAIN, 'lsp', '--stdio', ...args], {
      cwd,
      env: { ...process.env, ...env },
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    this.connection = createProtocolConnection(this.process.stdout, this.process.stdin);
    this.connection.onUnhandledNotification(({ method, params }) => this.heard.push({ method, params }));
    this.connection.onError(([error]) => this.errors.push(error));
    this.connection.listen();
    const ended = once(this.process, 'exit');
    cleanUp(() => {
      this.process.kill();
      return ended;
    });
  }

  async start(folders: string[], capabilities: object = MODERN, more = {}) {
    const workspaceFolders = folders.map((folder) => ({ uri: uriOf(folder), name: folder }));
    await this.ask('initialize', { processId: null, rootUri: null, workspaceFolders, capabilities, ...more });
    await this.tell('initialized', {});
    return this;
  }

  ask(method: string, ...params: unknown[]): Promise<any> {
    return this.connection.sendRequest(method, ...params);
  }

  tell(method: string, ...params: unknown[]) {
    return this.connection.sendNotification(method, ...params);
  }

  last(method: string, isWanted = (_params: any) => true) {
    return this.heard.findLast((each) => each.method === method && isWanted(each.params))?.params;
  }

  diagnostics(uri: string): any[] | undefined {
    return this.last('textDocument/publishDiagnostics', (params) => params.uri === uri)?.diagnostics;
  }

  /** As `line rule`, with lines from 1. */
  shown(uri: string) {
    return this.diagnostics(uri)?.map(({ range, code }) => `${range.start.line + 1} ${code}`);
  }

  textOf(uri: string) {
    return this.#documents.get(uri)?.getText() ?? '';
  }

  /** These three give what is `shown` next. */
  open(uri: string, text = readFileSync(new URL(uri), 'utf8'), languageId = 'plaintext') {
    this.#documents.set(uri, TextDocument.create(uri, languageId, 1, text));
    return this.#answerTo(uri, 'didOpen', { textDocument: { uri, languageId, version: 1, text } });
  }

  change(uri: string, text: string) {
    const document = this.#documents.get(uri);
    const version = document.version + 1;
    TextDocument.update(document, [{ text }], version);
    return this.#answerTo(uri, 'didChange', { textDocument: { uri, version }, contentChanges: [{ text }] });
  }

  save(uri: string) {
    return this.#answerTo(uri, 'didSave', { textDocument: { uri } });
  }

  close(uri: string) {
    this.#documents.delete(uri);
    return this.#answerTo(uri, 'didClose', { textDocument: { uri } });
  }

  actions(uri: string, line: number) {
    const range = { start: { line: line - 1, character: 0 }, end: { line: line - 1, character: 0 } };
    return this.ask('textDocument/codeAction', {
      textDocument: { uri },
      range,
      context: { diagnostics: [] },
    });
  }

  apply(uri: string, { documentChanges, changes }: any) {
    const edits = documentChanges?.[0].edits ?? changes[uri];
    return this.change(uri, TextDocument.applyEdits(this.#documents.get(uri), edits));
  }

  async #answerTo(uri: string, event: string, params: object) {
    const [from, version] = [this.heard.length, this.#documents.get(uri)?.version];
    await this.tell(`textDocument/${event}`, params);
    const isAnswer = ({ params }) => params.uri === uri && params.version === version;
    await vi.waitUntil(() => this.heard.slice(from).some(isAnswer), { timeout: 30_000, interval: 10 });
    return this.shown(uri);
  }
}
