import { posix } from 'node:path';
import { commands, EventEmitter, type Tab, TabInputTextDiff, type Uri, window, workspace } from 'vscode';
import type { Plan } from './plan.ts';

const SCHEME = 'signalbox-proposal';

const proposedFor = (file: Uri) => file.with({ scheme: SCHEME, query: 'proposed' });

const isPreview = ({ input }: Tab): boolean =>
  input instanceof TabInputTextDiff && input.modified.scheme === SCHEME;

/** Shows each file, which can still be edited, beside what it would become. */
export class Previews {
  readonly #texts = new Map<string, string>();
  readonly #changes = new EventEmitter<Uri>();
  readonly #provider = workspace.registerTextDocumentContentProvider(SCHEME, {
    onDidChange: this.#changes.event,
    provideTextDocumentContent: (uri) => this.#texts.get(uri.toString()) ?? '',
  });

  get tabs(): Tab[] {
    return window.tabGroups.all.flatMap(({ tabs }) => tabs.filter(isPreview));
  }

  update({ uri, fit, change }: Plan): void {
    this.#texts.set(proposedFor(uri).toString(), 'text' in fit ? fit.text : (change.after ?? ''));
    this.#changes.fire(proposedFor(uri));
  }

  async open({ uri, basis }: Plan): Promise<void> {
    const left = basis ? uri : uri.with({ scheme: SCHEME, query: 'empty' });
    const title = `${posix.basename(uri.path)} ↔ Proposal`;
    await commands.executeCommand('vscode.diff', left, proposedFor(uri), title, { preview: false });
  }

  /** Closes all but those of these plans. */
  async close(kept: Plan[] = []): Promise<void> {
    const isKept = ({ input }: Tab) =>
      kept.some(({ uri }) => input instanceof TabInputTextDiff && input.modified.path === uri.path);
    await window.tabGroups.close(
      this.tabs.filter((tab) => !isKept(tab)),
      true,
    );
  }

  dispose(): void {
    this.#provider.dispose();
  }
}
