import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Comments, Posted, Reply } from '../../../schemas/ports/reply.ts';
import { traitsOf } from '../../basics/event-types.ts';
import { Turns } from '../../basics/turns.ts';
import { placeOn } from '../../policy/access/audience.ts';
import type { Quotas } from '../../policy/limits/quotas.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Term } from '../../queue/ownership/term.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import { type Converged, type Conversation, ensureComment, type Held, keepOldest } from './converge.ts';
import { type Outgoing, type ReportedRun, replyOf } from './outgoing.ts';
import { isSettling } from './quiet.ts';
import { ReplyLimits } from './reply-limits.ts';
import { goneQuiet, type Incoming, mergeReport, withoutEnded } from './sections.ts';
import { type Home, homeOf } from './shared-threads.ts';
import { runsOf } from './shown-series.ts';
import { differIn, isSame, markerOf, type ThreadState, threadTable } from './thread-state.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
}

/** No service takes more. */
const LONGEST_COMMENT = 1_000_000;
const EMPTY: ThreadState = { series: {} };
const ALL_CLEAR: Held = { held: 'all is well, and there is no earlier comment to update' };

/** It may update a comment, but is not worth starting one for. */
const isNoNews = ({ report }: ReportedRun['report']): boolean => !!(report.all_clear || report.provisional);

/** Another project's owner has changed the thread since it was read. */
class Overtaken extends Error {}

/** Keeps one comment per agent and thread up to date. */
export class Threads {
  readonly #turns = new Turns();
  readonly #limits: ReplyLimits;
  /** By marker, a digest of what this term last wrote. */
  readonly #written = new LRUCache<string, string>({ max: 200 });

  constructor(
    private readonly parts: Parts,
    quotas: Quotas,
    private readonly term: Term,
  ) {
    this.#limits = new ReplyLimits(parts, quotas);
  }

  async post(comments: Comments, outgoing: Outgoing): Promise<Converged | Held> {
    const { report } = outgoing.run;
    if (report.report.silent) return { held: 'the agent has nothing to say' };

    return this.#converse(comments, outgoing, async (conversation, section) => {
      const { state, thread } = conversation;
      const hasSpoken = state.posted !== undefined || state.creatingSince !== undefined;
      // Most builds are green, and nothing can overtake one in its own description, so it needs no state.
      if (thread.address.kind === 'build' && isNoNews(report) && !hasSpoken) return ALL_CLEAR;

      if (!outgoing.task.storm && !this.#takeIn(conversation, outgoing, section))
        return { held: 'the comment already shows a newer report' };
      // A first report is stored together with the intent to create its comment.
      if (hasSpoken) await conversation.save();

      const held =
        (await this.#limits.muted(outgoing, state.posted)) ??
        (hasSpoken ? await this.#limits.tooChatty(outgoing, thread.marker) : undefined);
      if (held) return held;

      const shown = conversation.state;
      const runs = await this.#runsShown(shown, outgoing);
      const reply = replyOf(this.parts, outgoing, runs);
      const outcome = await this.#show(conversation, reply, async () => {
        if (runs.every((run) => isNoNews(run.report))) return ALL_CLEAR;
        return state.creatingSince === undefined ? this.#limits.tooManyTickets(outgoing) : undefined;
      });
      if ('held' in outcome) return outcome;
      await this.#showLateSections(conversation, outgoing, outcome.posted, shown);
      await comments.annotate?.(thread, reply);
      return outcome;
    });
  }

  /** Looks for a comment that was stored long after its answer was lost. */
  recheck(comments: Comments, outgoing: Outgoing): Promise<void> {
    return this.#converse(comments, outgoing, async (conversation) => {
      const oldest = await keepOldest(conversation);
      if (!oldest || oldest.id === conversation.state.posted?.id) return;
      await comments.update(
        conversation.thread,
        oldest,
        replyOf(this.parts, outgoing, await this.#runsShown(conversation.state, outgoing)),
      );
      await conversation.save({ posted: oldest, creatingSince: undefined });
    });
  }

  /** As `ensureComment`, but one that was last made to say just this is left alone. */
  async #show(...[conversation, reply, whyNotCreate]: Parameters<typeof ensureComment<Reply>>) {
    const { thread, state } = conversation;
    // A ticket or a chat message also has a title and a status.
    if (thread.address.kind === 'topic') return ensureComment(conversation, reply, whyNotCreate);

    // Another project's owner writes only after it has changed the pointers.
    const pointers = Object.values(state.series).map(({ reports, counted }) => [reports, counted]);
    const text = JSON.stringify([pointers, reply.document(LONGEST_COMMENT)]);
    const digestAt = ({ id }: Posted) => hash('sha256', id + text);
    if (state.posted && this.#written.get(thread.marker) === digestAt(state.posted))
      return { action: 'updated', posted: state.posted, inDoubt: false } satisfies Converged;

    this.#written.delete(thread.marker);
    const outcome = await ensureComment(conversation, reply, whyNotCreate);
    if ('posted' in outcome && !outcome.inDoubt) this.#written.set(thread.marker, digestAt(outcome.posted));
    return outcome;
  }

  async #converse<Result>(
    comments: Comments,
    outgoing: Outgoing,
    talk: (conversation: Conversation, section: string) => Promise<Result>,
  ): Promise<Result> {
    const { setup, state } = this.parts;
    const { address, signal } = outgoing;
    const { marker, project, section } = await this.#placeOf(outgoing);
    const table = threadTable(state, address.kind);

    const attempt = async (): Promise<Result> => {
      let stored = (await table.get(marker)) ?? EMPTY;
      let staged: Partial<ThreadState> = {};
      const conversation: Conversation = {
        comments,
        thread: { address, marker, project: setup.project(project), signal },
        term: this.term,
        state: stored,
        stage: (change) => {
          Object.assign(staged, change);
          conversation.state = { ...stored, ...staged };
        },
        save: async (more) => {
          const change = { ...staged, ...more };
          staged = {};
          if (Object.keys(change).length === 0) return;
          this.term.assertHeld();
          stored = await table.update(marker, (current = EMPTY) => {
            if (differIn(change, current, stored)) throw new Overtaken();
            return { ...current, ...change };
          });
          conversation.state = stored;
        },
      };
      return talk(conversation, section)
        .finally(conversation.save)
        .catch((error: unknown) => {
          if (error instanceof Overtaken) return attempt();
          throw error;
        });
    };
    return this.#turns.take(marker, attempt);
  }

  /** Projects that share a repository share its threads, and this write may have covered up another's. */
  async #showLateSections(
    { comments, thread }: Pick<Conversation, 'comments' | 'thread'>,
    outgoing: Outgoing,
    posted: Posted,
    shown: ThreadState,
  ): Promise<void> {
    const latest = await threadTable(this.parts.state, thread.address.kind).get(thread.marker);
    if (!latest || isSame(latest.series, shown.series)) return;
    const reply = replyOf(this.parts, outgoing, await this.#runsShown(latest, outgoing));
    this.term.assertHeld();
    await comments.update(thread, posted, reply);
    await this.#showLateSections({ comments, thread }, outgoing, posted, latest);
  }

  /** The report's thread, which for an alert may be another alert's, and the name of its section there. */
  async #placeOf(outgoing: Outgoing): Promise<Home & { section: string }> {
    const { keyring, setup, state } = this.parts;
    const { task, run, connection, address } = outgoing;
    const { source, type, series, project } = run.event;
    const { agent } = run.route;
    const own = { marker: markerOf(this.parts, { agent, connection, address, project }), project };
    const section = keyring.hash(setup.names.idOf('connections', source.connection), type, series?.key ?? '');
    if (!traitsOf(run.event).group || address.kind !== 'topic' || task.storm) return { ...own, section };

    const found = run.report.report.cause;
    const readers = placeOn(setup, connection, setup.project(project));
    const owner = found?.service === undefined ? '' : setup.names.idOf('projects', found.project ?? project);
    const cause = found && {
      name: keyring.hash('cause', agent, readers, owner, found.service ?? '', found.key),
      since: Date.parse(found.since),
    };
    const home = await homeOf(state, { own, section, incoming: this.#incoming(outgoing), cause });
    return { ...home, section: home.marker === own.marker ? section : own.marker };
  }

  /** Gives the report its section, unless it has been overtaken. */
  #takeIn({ state, stage }: Conversation, outgoing: Outgoing, section: string): boolean {
    const incoming = this.#incoming(outgoing);
    const current = state.series[section];
    const merged = isSettling(outgoing.task)
      ? goneQuiet(current, incoming.report)
      : mergeReport(current, incoming);
    const isFiring = !!traitsOf(outgoing.run.event).group && !incoming.report.clear;
    const others = isFiring ? withoutEnded(state.series) : state.series;
    if (merged) stage({ series: { ...others, [section]: merged } });
    return merged !== undefined;
  }

  #incoming({ run: { event, route, report } }: Outgoing): Incoming {
    const { index, keyring } = this.parts;
    const part = event.series?.part;
    return {
      order: event.series?.order ?? 0,
      arrival: index.traces.get(event.trace_id)?.sequence ?? 0,
      commit: event.refs.commit,
      head: event.refs.pull_request?.head_commit,
      ...(report.report.tally && { hasTally: true }),
      ...(report.report.if_quiet && { mayGoQuiet: true }),
      report: {
        trace: event.trace_id,
        route: route.id,
        part: part === undefined ? '' : keyring.hash(part),
        clear: isNoNews(report),
      },
    };
  }

  async #runsShown({ series }: ThreadState, { task, run }: Outgoing): Promise<ReportedRun[]> {
    if (task.storm) return [run];
    return (await Promise.all(Object.values(series).map((each) => runsOf(this.parts, each)))).flat();
  }
}
