import { isDeepStrictEqual } from 'node:util';
import type { Connection, Diagnostic, TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Abilities } from '../../../schemas/api/abilities.ts';
import { BranchAnswer } from '../../../schemas/api/branch.ts';
import { messageOf } from '../../../schemas/errors.ts';
import { isSameCommit } from '../../../text/wording.ts';
import { type BranchStatus, BranchStatusChanged, UserIsActive } from '../../protocol.ts';
import { SEVERITIES } from '../lines.ts';
import { uriOf } from '../paths.ts';
import type { Publisher, Snapshot } from '../publisher.ts';
import type { Tree } from '../tree.ts';
import type { Workspace } from '../workspace.ts';
import { WhileActive } from './activity.ts';
import { type BuiltFailure, builtFailures } from './built-files.ts';
import { type Checkout, checkoutIn } from './checkout.ts';
import { followLine } from './follow-line.ts';
import type { HubSession } from './session.ts';

interface Parts {
  connection: Connection;
  documents: TextDocuments<TextDocument>;
  workspace: Workspace;
  publisher: Publisher;
  hub: HubSession;
}

interface Known {
  status: BranchStatus;
  failures: (BuiltFailure & { url: string })[];
}

/** How soon after the last time the hub is asked again. */
const GAPS_MS = { typing: 30_000, pausing: 2000, now: 0 };

/** Each repository's branch status, and its CI failures on their lines. */
export class Builds {
  /** By root. */
  readonly #known = new Map<string, Known>();
  readonly #asking = new WhileActive(() => this.#askAboutAll());

  constructor(private readonly parts: Parts) {
    const { connection, documents, workspace, publisher, hub } = parts;
    publisher.add(async (snapshot) => this.#diagnosticsIn(snapshot));
    documents.onDidChangeContent(() => this.notice('typing'));
    documents.onDidOpen(() => this.notice('pausing'));
    documents.onDidSave(() => this.notice('pausing'));
    connection.onNotification(UserIsActive, () => this.notice('pausing'));
    hub.on('login', () => this.#asking.notice(GAPS_MS.now));
    workspace.on('tree', (tree) => {
      this.notice('now');
      // An editor that fetches by itself is no sign of the user.
      tree.on('git', (file) => /^(ORIG_)?HEAD$/.test(file) && this.notice('pausing'));
      tree.on('close', () => this.#drop(tree.root));
    });
  }

  notice(sign: keyof typeof GAPS_MS): void {
    if (this.parts.hub.hasLogin) this.#asking.notice(GAPS_MS[sign]);
  }

  async #askAboutAll(): Promise<void> {
    const { workspace, hub } = this.parts;
    await hub.check();
    for (const tree of workspace.trees.filter(({ gitDir }) => gitDir)) {
      const known = await this.#askAbout(tree);
      if (workspace.trees.includes(tree)) this.#show(tree.root, known);
    }
  }

  async #askAbout({ root }: Tree): Promise<Known> {
    const { connection, hub } = this.parts;
    const checkout = await checkoutIn(root);
    const unknown = { status: { root: uriOf(root), branch: checkout?.branch }, failures: [] };
    if (!checkout || hub.status.state !== 'connected') return unknown;
    try {
      const { status, failures } = await this.#buildOf(root, checkout);
      return { status: { ...unknown.status, ...status }, failures };
    } catch (error) {
      connection.console.warn(`Cannot ask the hub about ${root}: ${messageOf(error)}`);
      return unknown;
    }
  }

  async #answerFor({ repositories, branch, commits }: Checkout): Promise<BranchAnswer> {
    for (const repository of repositories) {
      const input = { repository, branch, commits: commits.join() || undefined };
      const answer = BranchAnswer.parse(await this.parts.hub.call('GET', '/branch', input));
      if (answer.project) return answer;
    }
    return {};
  }

  async #buildOf(root: string, checkout: Checkout) {
    const { hub } = this.parts;
    const { project, build, console_url } = await this.#answerFor(checkout);
    hub.consoleUrl = console_url ?? hub.consoleUrl;
    if (!build) return { status: { project }, failures: [] };

    const { failures: _, ...summary } = build;
    const can_fix =
      build.state === 'failed' &&
      (await hub.call<Abilities>('GET', '/abilities', { project })).can.includes('fix');
    const url = await hub.linkTo(build.trace_id);
    const linked = (await builtFailures(root, build)).map(async (failure) => ({
      ...failure,
      url: await hub.linkTo(failure.trace_id),
    }));
    return {
      status: {
        project,
        build: { ...summary, url, can_fix, is_of_head: isSameCommit(build.commit, checkout.head) },
      },
      failures: await Promise.all(linked),
    };
  }

  #show(root: string, known: Known): void {
    const { connection, workspace, publisher } = this.parts;
    const { status, failures } = known;
    const before = this.#known.get(root);
    this.#known.set(root, known);
    if (status.project) workspace.projects.set(root, status.project);
    else workspace.projects.delete(root);

    if (!isDeepStrictEqual(status, before?.status))
      void connection.sendNotification(BranchStatusChanged, status);
    // Also when they are the same, since a file that is not open may have changed on disk.
    for (const path of new Set([...(before?.failures ?? []), ...failures].map(({ file }) => file)))
      void publisher.publishAt({ root, path });
  }

  #drop(root: string): void {
    if (this.#known.has(root)) this.#show(root, { status: { root: uriOf(root) }, failures: [] });
    this.#known.delete(root);
  }

  #diagnosticsIn({ place, lines }: Snapshot): Diagnostic[] {
    const failures = (place && this.#known.get(place.root)?.failures) ?? [];
    return failures.flatMap(({ file, text, line, severity, verdict, message, url }) => {
      const now = file === place?.path ? followLine(text, lines.text, line) : undefined;
      if (now === undefined) return [];
      return {
        range: lines.codeOf(now),
        severity: SEVERITIES[severity],
        source: 'signalbox CI',
        code: verdict ?? 'failed',
        codeDescription: { href: url },
        message,
      };
    });
  }
}
