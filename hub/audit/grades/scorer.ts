import { PROVER } from '../../../schemas/proof.ts';
import type { Ownership } from '../../queue/ownership/ownership.ts';
import { shareOf } from '../../queue/ownership/shares.ts';
import type { Label } from '../../store/format/label.ts';
import type { IndexedAnswer } from '../../store/index/answers.ts';
import { answerFactsOf, recordGrade } from '../../store/journal/grades.ts';
import type { TestHistory } from '../../store/test-history/history.ts';
import { awaitedRef, type Parts as EvidenceParts, whatFollowed } from './evidence.ts';
import { readReported } from './later.ts';

export interface Parts extends EvidenceParts {
  ownership: Ownership;
}

/** For this long after an answer, the hub looks for what came of it. */
const WATCHED_MS = 7 * 86_400_000;
const SHORTEST_WAIT_MS = 15 * 60_000;
const READ_AT_ONCE = 16;

/** Scores answers by what happened next, away from the way of any event. A project's owner does so for all hubs. */
export class Scorer {
  /** The references of the traces that have come since the last look. */
  readonly #news = new Set<string>();

  constructor(
    private readonly parts: Parts,
    private readonly history: TestHistory,
  ) {}

  /** Every label passes here, so it only takes a note. A proof ends long after its trace has come. */
  readonly hear = ({ trace, refs = [], opens, answer, tasks }: Label): void => {
    if (opens?.status === 'firing') return;
    const isProof = answer && tasks?.[0]?.target === PROVER;
    const all = isProof ? this.parts.index.messages.ofTrace(trace).flatMap((message) => message.refs) : refs;
    for (const ref of all) this.#news.add(ref);
  };

  /** Brings forward the answers that have news, and looks at one that is due. Returns whether there was one. */
  async scoreNext(): Promise<boolean> {
    const { setup, index, ownership } = this.parts;
    if (this.#news.size > 0) index.answers.wake([...this.#news], Date.now());
    this.#news.clear();

    const owned = [...setup.config.projects.keys()]
      .filter((name) => ownership.holds(shareOf(name)))
      .flatMap((name) => setup.names.allOf('projects', name));
    const [answer] = index.answers.someDue(owned, Date.now(), 1);
    if (!answer) return false;

    // Each wait is as long as all before it. It is set first, so that an answer that fails holds up no other.
    const age = Date.now() - answer.time;
    const due = Date.now() + Math.max(SHORTEST_WAIT_MS, Math.min(age, WATCHED_MS - age));
    index.answers.schedule(answer, { due });
    const isOver = age >= WATCHED_MS;
    const open = isOver && answer.score ? undefined : await this.#score(answer);
    index.answers.schedule(answer, open && !isOver ? { due, ...open } : undefined);
    return true;
  }

  /** Reads a few of the reports whose labels do not describe them. Returns whether there were any. */
  async readSome(): Promise<boolean> {
    const { index, journal, keyring } = this.parts;
    const unread = index.answers.someUnread(READ_AT_ONCE);
    await Promise.all(
      unread.map(async (answer) => {
        const reported = await readReported(journal, answer.trace);
        const report = reported?.reports.find(({ route }) => route === answer.route)?.report;
        const facts = reported && report && answerFactsOf(keyring, reported.event, report);
        index.answers.settle(answer, facts ?? { verdict: '', routine: true });
      }),
    );
    return unread.length > 0;
  }

  /** Gives what to wait for, unless the matter is closed. */
  async #score(answer: IndexedAnswer): Promise<{ awaits?: string } | undefined> {
    const { index, journal } = this.parts;
    const reported = await readReported(journal, answer.trace);
    const report = reported?.reports.find(({ route }) => route === answer.route);
    if (!reported || !report) return undefined;

    const open = { awaits: awaitedRef(this.parts, reported.event) };
    const judgement = await whatFollowed(this.parts, this.history, reported.event, report);
    if (!judgement) return open;
    const { isOpen, ...score } = judgement;
    // The id keeps a second hub, or a rebuilt index, from scoring it again.
    const id = `score:${answer.route}:${score.grade}`;
    if (!index.erasures.has(answer.trace) && index.messages.sequenceOf(answer.trace, id) === undefined)
      await recordGrade(this.parts, answer, score, id);
    return isOpen && open;
  }
}
