import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import {
  commands,
  type Disposable,
  EventEmitter,
  type ExtensionContext,
  type WebviewView,
  window,
} from 'vscode';
import type { Action, PanelState } from './messages.ts';
import STYLE from './page.css?inline';
import PAGE from './page.html?raw';

const VIEW = 'signalbox.proposal';

/** The view under a preview: what the hub said, the control, and the buttons. It exists only during a job. */
export class Panel {
  readonly #actions = new EventEmitter<Action>();
  readonly onAction = this.#actions.event;
  readonly #provider: Disposable;
  #view: WebviewView | undefined;
  #state: PanelState | undefined;

  constructor(private readonly context: ExtensionContext) {
    this.#provider = window.registerWebviewViewProvider(VIEW, {
      resolveWebviewView: (view) => this.#fill(view),
    });
  }

  async open(): Promise<void> {
    await commands.executeCommand('setContext', 'signalbox.hasJob', true);
    await commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });
  }

  show(state: PanelState): void {
    this.#state = state;
    void this.#view?.webview.postMessage(state);
  }

  async close(): Promise<void> {
    // Otherwise VS Code would show another view in its place.
    if (this.#view?.visible) await commands.executeCommand('workbench.action.closePanel');
    await commands.executeCommand('setContext', 'signalbox.hasJob', false);
  }

  dispose(): void {
    this.#provider.dispose();
  }

  async #fill(view: WebviewView): Promise<void> {
    const { webview } = view;
    this.#view = view;
    view.onDidDispose(() => {
      if (this.#view === view) this.#view = undefined;
    });
    webview.onDidReceiveMessage((message: Action | 'loaded') =>
      message === 'loaded' ? this.#state && this.show(this.#state) : this.#actions.fire(message),
    );

    const script = await readFile(this.context.asAbsolutePath('page.js'), 'utf8');
    const nonce = randomUUID();
    webview.options = { enableScripts: true, localResourceRoots: [] };
    webview.html = `<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
<style nonce="${nonce}">${STYLE}</style></head><body>${PAGE}<script nonce="${nonce}">${script}</script></body></html>`;
  }
}
