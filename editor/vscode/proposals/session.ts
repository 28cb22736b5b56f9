import { CancellationTokenSource, commands, Disposable, window, workspace } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { messageOf } from '../../../schemas/errors.ts';
import type { Proposal } from '../../assist-protocol.ts';
import { openPage } from '../builds.ts';
import type { Action, Wishes } from '../panel/messages.ts';
import type { Panel } from '../panel/panel.ts';
import type { CommitTags } from './commit-tags.ts';
import type { Job } from './jobs.ts';
import { carryOut, type Plan, planFor } from './plan.ts';
import type { Previews } from './previews.ts';

interface Parts {
  client: LanguageClient;
  panel: Panel;
  previews: Previews;
  tags: CommitTags;
}

/** One job, from its first question until a proposal is applied or the user discards it. */
export class Session {
  #wishes: Wishes;
  #asking: CancellationTokenSource | undefined;
  #proposal: Proposal | undefined;
  #plans: Plan[] = [];
  #failure: string | undefined;
  /** By their wishes, so that moving the control back asks nothing. */
  readonly #earlier = new Map<string, Proposal>();
  #hasTyped = false;
  #isPreviewed = false;
  #isOver = false;
  readonly #listeners: Disposable;

  constructor(
    private readonly parts: Parts,
    private readonly job: Job,
  ) {
    this.#wishes = job.wishes;
    this.#listeners = Disposable.from(
      job,
      parts.panel.onAction((action) => this.#reporting(this.#obey(action))),
      workspace.onDidChangeTextDocument(({ document: { uri }, contentChanges }) => {
        if (contentChanges.length === 0 || !['file', 'untitled'].includes(uri.scheme)) return;
        this.#hasTyped = true;
        if (this.#plans.some((plan) => plan.uri.toString() === uri.toString()))
          void this.#reporting(this.#plan());
      }),
      window.tabGroups.onDidChangeTabs(() => {
        if (this.#isPreviewed && parts.previews.tabs.length === 0) void this.discard();
      }),
    );
  }

  async begin(): Promise<void> {
    await Promise.all([this.#reporting(this.#ask(this.#wishes)), this.parts.panel.open()]);
  }

  async apply(): Promise<void> {
    const proposal = this.#proposal;
    if (!proposal || !this.#canApply) return;
    await this.#plan();
    const plans = this.#plans;
    if (proposal !== this.#proposal || !this.#canApply) return;
    if (!(await carryOut(plans))) {
      this.#failure = 'Nothing was applied: a file was being changed at that moment, or cannot be written.';
      return this.#show();
    }
    await this.end();
    const edited = plans.find(({ change }) => change.after !== undefined);
    if (edited) await window.showTextDocument(edited.uri, { preview: false });
    // The panel closes last, since the user then goes on, and the focus must stay put.
    await this.parts.panel.close();
    const isTagged = await this.parts.tags.offer(proposal.trace_id, plans);
    window.setStatusBarMessage(`Applied${isTagged ? ', and tagged in the next commit message' : ''}`, 5000);
  }

  async discard(): Promise<void> {
    if (this.#isOver) return;
    await this.end();
    await this.parts.panel.close();
  }

  /** Leaves the panel open for the next job. */
  async end(): Promise<void> {
    this.#isOver = true;
    this.#asking?.cancel();
    this.#listeners.dispose();
    await this.parts.previews.close();
  }

  get #canApply(): boolean {
    const fits = this.#plans.length > 0 && this.#plans.every(({ fit }) => 'text' in fit);
    return fits && this.#isPreviewed && !this.#asking && !this.#isOver;
  }

  async #obey(action: Action): Promise<void> {
    switch (action.type) {
      case 'ask':
        if (action.afresh) this.#earlier.clear();
        return this.#ask(action.wishes);
      case 'preview':
        return this.#preview(action.file);
      case 'trace':
        return this.#proposal && openPage(this.#proposal.url);
      case 'apply':
        return this.apply();
      case 'discard':
        return this.discard();
    }
  }

  async #ask(wishes: Wishes): Promise<void> {
    this.#asking?.cancel();
    const asking = new CancellationTokenSource();
    this.#asking = asking;
    this.#wishes = wishes;
    this.#failure = undefined;
    this.#hasTyped = false;
    this.#show();

    const key = `${wishes.latitude} ${wishes.instruction}`;
    const answer = this.#earlier.get(key) ?? (await this.job.ask(wishes, asking.token).catch(messageOf));
    if (asking.token.isCancellationRequested) return;
    this.#asking = undefined;
    this.#proposal = typeof answer === 'string' ? undefined : answer;
    this.#failure = typeof answer === 'string' ? answer : undefined;
    if (this.#proposal) this.#earlier.set(key, this.#proposal);

    this.#isPreviewed = false;
    await this.#plan();
    if (this.#isOver) return;
    await this.parts.previews.close(this.#plans);
    this.#isPreviewed = this.parts.previews.tabs.length > 0;
    // An editor that opened now would take the user's next keystrokes.
    if (this.#isPreviewed || this.#hasTyped) this.#show();
    else await this.#preview(0);
  }

  async #plan(): Promise<void> {
    const proposal = this.#proposal;
    const plans = await Promise.all(
      (proposal?.changes ?? []).map((change) => planFor(this.parts.client, change)),
    );
    if (proposal !== this.#proposal || this.#isOver) return;
    this.#plans = plans;
    for (const plan of plans) this.parts.previews.update(plan);
    this.#show();
  }

  async #preview(file: number): Promise<void> {
    const plan = this.#plans[file];
    if (!plan) return;
    await this.parts.previews.open(plan);
    this.#isPreviewed = true;
    this.#show();
  }

  #reporting(work: Promise<void>): Promise<void> {
    return work.catch((error: unknown) => {
      this.#failure = messageOf(error);
      this.#show();
    });
  }

  #show(): void {
    if (this.#isOver) return;
    void commands.executeCommand('setContext', 'signalbox.canApply', this.#canApply);
    const proposal = this.#asking ? undefined : this.#proposal;
    this.parts.panel.show({
      heading: this.job.heading,
      wishes: this.#wishes,
      waiting: this.#asking && this.job.waiting,
      failure: this.#failure,
      proposal: proposal && {
        title: proposal.title,
        explanation: proposal.explanation,
        trace_id: proposal.trace_id,
      },
      files: (proposal ? this.#plans : []).map(({ uri, change, fit }) => ({
        name: workspace.asRelativePath(uri),
        note: change.before === undefined ? 'new' : change.after === undefined ? 'deleted' : undefined,
        conflict: 'conflict' in fit ? fit.conflict : undefined,
      })),
      awaitsPreview: this.#plans.length > 0 && !this.#isPreviewed && this.#hasTyped && !this.#asking,
      canApply: this.#canApply,
    });
  }
}
