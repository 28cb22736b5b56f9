import { commands, Disposable, EventEmitter, env, Uri, window } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { type BranchStatus, BranchStatusChanged } from '../protocol.ts';

/** The hub names its console's address, and may name nothing but a web page. */
export async function openPage(url: string): Promise<void> {
  if (/^https?:\/\//.test(url)) await env.openExternal(Uri.parse(url));
}

/** What the server has said of each repository's branch. */
export class Builds {
  /** That of the file which was last in front. */
  current: BranchStatus | undefined;
  readonly #byRoot = new Map<string, BranchStatus>();
  readonly #changes = new EventEmitter<void>();
  readonly onDidChange = this.#changes.event;
  readonly #listeners: Disposable;

  constructor(client: LanguageClient) {
    this.#listeners = Disposable.from(
      client.onNotification(BranchStatusChanged, (status) => {
        this.#byRoot.set(status.root, status);
        this.#choose();
      }),
      window.onDidChangeActiveTextEditor(() => this.#choose()),
    );
  }

  async openTrace(): Promise<void> {
    if (this.current?.build) await openPage(this.current.build.url);
  }

  dispose(): void {
    this.#listeners.dispose();
  }

  #choose(): void {
    const file = window.activeTextEditor?.document.uri.toString();
    const all = [...this.#byRoot.values()].sort((a, b) => b.root.length - a.root.length);
    this.current =
      all.find(({ root }) => file?.startsWith(`${root}/`)) ??
      all.find(({ root, branch }) => branch && root === this.current?.root) ??
      all.find(({ branch }) => branch);
    void commands.executeCommand('setContext', 'signalbox.hasBuild', !!this.current?.build);
    void commands.executeCommand('setContext', 'signalbox.can.fix', !!this.current?.build?.can_fix);
    this.#changes.fire();
  }
}
