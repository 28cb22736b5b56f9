import type { ChainLink } from '../../../schemas/api/chains.ts';
import { EventType } from '../../../schemas/events.ts';
import type { Toolbox } from '../../pipeline/runs/tools/toolbox.ts';
import { type Principal, sees } from '../../policy/access/principal.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import { type RefKind, refOf } from '../../store/index/refs.ts';
import type { IndexedTrace, TraceFilter } from '../../store/index/traces.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { loadSubject, type Subject } from '../../store/journal/subject.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { projectsFor } from '../traces/summary.ts';
import { Commits } from './commits.ts';
import { type Lead, messageLeads, namingLeads, referenceLeads, suspectLeads } from './leads.ts';
import { alertLeads, originLeads, shipmentLeads, shippedCommitLeads } from './production-leads.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  toolbox: Toolbox;
}

const MOST_TRACES = 60;
const MOST_STEPS = 8;
/** A reference that more traces of one type share is busy: only the nearest are shown, and they lead nowhere. */
const BUSY = 8;
const NEAREST = 2;

interface Find {
  trace: IndexedTrace;
  isWeak: boolean;
}

const inOrder = (a: IndexedTrace, b: IndexedTrace) => a.sequence - b.sequence;

/** Gathers a story, breadth first, so that what a limit cuts off is what lies furthest from the start. */
export class Walk {
  readonly notes = new Set<string>();
  readonly #traces = new Map<string, IndexedTrace>();
  readonly #links = new Map<string, ChainLink>();
  /** Traces that have had, or will have, their leads followed; and the references that were looked up. */
  readonly #taken = new Set<string>();
  readonly #queue: { trace: IndexedTrace; steps: number; isAccuser: boolean }[] = [];
  readonly #commits: Commits;

  constructor(
    private readonly parts: Parts,
    private readonly principal: Principal,
  ) {
    this.#commits = new Commits(parts, this.notes);
  }

  async from(start: Find[]): Promise<{ traces: IndexedTrace[]; links: ChainLink[] }> {
    for (const find of start) this.#admit(find, 0, false);
    for (const { trace, steps, isAccuser } of this.#queue) {
      const subject = await loadSubject(this.parts, trace);
      if (!subject) continue;
      for (const lead of await this.#leadsOf(subject, steps === 0, isAccuser))
        this.#follow(subject, lead, steps + 1);
    }
    return { traces: [...this.#traces.values()].sort(inOrder), links: [...this.#links.values()] };
  }

  /** The traces with a reference, oldest first. Of a busy one, those nearest to `around`. */
  lookUp([kind, value]: [RefKind, string], projects: TraceFilter['projects'], around?: number): Find[] {
    const find = (filter: Omit<TraceFilter, 'projects'>) =>
      this.parts.index.traces.find({ projects, refs: [refOf(this.parts.keyring, kind, value)], ...filter });
    const strong = (trace: IndexedTrace) => ({ trace, isWeak: false });
    const few = find({ limit: BUSY + 1 });
    if (few.length <= BUSY) return few.sort(inOrder).map(strong);

    const finds = EventType.options.flatMap((type) => {
      const all = find({ type, limit: BUSY + 1 });
      if (all.length <= BUSY) return all.map(strong);
      this.notes.add(
        `Many ${type} events share ${kind.replace('_', ' ')} ${value}, so only a few are shown.`,
      );
      const nearest = [
        ...find({ type, before: around, limit: NEAREST }),
        ...find({ type, after: around, oldestFirst: true, limit: NEAREST }),
      ];
      return nearest.map((trace, place) => ({ trace, isWeak: around !== undefined || place > 0 }));
    });
    return finds.sort((a, b) => inOrder(a.trace, b.trace));
  }

  /** An accuser was reached because it suspects a commit of the story. Its other suspects belong to other stories. */
  async #leadsOf(subject: Subject, isStart: boolean, isAccuser: boolean): Promise<Lead[]> {
    const { parts } = this;
    const commits = this.#commits;
    const leads = await Promise.all([
      referenceLeads(subject),
      messageLeads(subject, commits),
      namingLeads(subject, commits),
      isAccuser ? [] : suspectLeads(subject, commits),
      isAccuser ? [] : originLeads(parts, subject, commits),
      alertLeads(parts, subject),
      shipmentLeads(parts, subject, commits),
      isStart ? shippedCommitLeads(parts, subject, commits) : [],
    ]);
    return leads.flat();
  }

  #follow(subject: Subject, lead: Lead, steps: number): void {
    const finds = this.#findsOf(subject, lead).filter(({ trace }) => trace.trace !== subject.trace);
    if (finds.length === 0 && lead.otherwise) this.notes.add(lead.otherwise);
    const isAccuser = lead.to[0] === 'suspect';
    const admitted = finds
      .filter(({ trace, isWeak }) =>
        this.#admit({ trace, isWeak: isWeak || !!lead.isWeak }, steps, isAccuser),
      )
      .map(({ trace }) => trace);

    if (lead.take === 'row') {
      const row = [subject, ...admitted].sort(inOrder);
      for (const [place, trace] of row.entries()) this.#link(row[place - 1] ?? trace, trace, lead.why);
    } else {
      for (const trace of admitted) this.#link(subject, trace, lead.why);
    }
  }

  #findsOf(subject: Subject, { to, take = 'first' }: Lead): Find[] {
    if (typeof to === 'string') {
      const trace = this.parts.index.traces.get(to);
      return trace && sees(this.principal, trace.project) ? [{ trace, isWeak: false }] : [];
    }
    // Issue keys hold across projects. Numbers of pull requests do not, and a fork shares its commits.
    const [kind, value] = to;
    const projects =
      kind === 'issue' || kind === 'mention' ? projectsFor(this.parts, this.principal) : [subject.project];
    if (take === 'first') {
      const refs = [refOf(this.parts.keyring, kind, value)];
      const found = this.parts.index.traces.find({ projects, refs, oldestFirst: true, limit: BUSY });
      // An alert's deployment has a lead of its own, since a commit's first is mostly to staging.
      const first = found.find(({ type }) => type !== 'deployment' || subject.type !== 'incident_analysis');
      return first ? [{ trace: first, isWeak: false }] : [];
    }
    const name = `${projects} ${refOf(this.parts.keyring, kind, value)}`;
    if (this.#taken.has(name)) return [];
    this.#taken.add(name);
    return this.lookUp(to, projects, subject.sequence);
  }

  /** Returns whether the trace is in the chain. */
  #admit({ trace, isWeak }: Find, steps: number, isAccuser: boolean): boolean {
    if (!this.#traces.has(trace.trace) && (this.#traces.size >= MOST_TRACES || steps > MOST_STEPS)) {
      this.notes.add(
        `The chain stops at ${MOST_TRACES} traces or ${MOST_STEPS} steps. Start from one at its edge to see more.`,
      );
      return false;
    }
    this.#traces.set(trace.trace, trace);
    if (!isWeak && !this.#taken.has(trace.trace)) {
      this.#taken.add(trace.trace);
      this.#queue.push({ trace, steps, isAccuser });
    }
    return true;
  }

  /** Two traces have one link, with the first reason that was found. */
  #link(a: IndexedTrace, b: IndexedTrace, why: string): void {
    const [from, to] = a.sequence < b.sequence ? [a.trace, b.trace] : [b.trace, a.trace];
    if (from !== to && !this.#links.has(from + to)) this.#links.set(from + to, { from, to, why });
  }
}
