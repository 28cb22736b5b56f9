import { z } from 'zod';
import { QuarantinedTest } from '../../../schemas/api/gate.ts';
import type { Project } from '../../../schemas/config/project.ts';
import { NotFound, Refused } from '../../../schemas/errors.ts';
import type { Event } from '../../../schemas/events.ts';
import { now } from '../../../schemas/records.ts';
import type { ToolResult } from '../../../schemas/tools/index.ts';
import { counted } from '../../../text/wording.ts';
import type { Setup } from '../../policy/setup.ts';
import { actionRecord, recordChange } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import { REMEMBERED_MS } from '../../store/test-history/flakes.ts';
import { flakyIn } from '../../store/test-history/flaky-tests.ts';
import { cleanRuns } from '../../store/test-history/hindsight.ts';
import type { TestHistory } from '../../store/test-history/history.ts';
import type { Ledger } from '../../store/test-history/ledger.ts';
import { type NamedFailure, nameFailure } from '../../store/test-history/named.ts';
import type { Toolbox } from '../runs/tools/toolbox.ts';
import { ownersOfTest } from './owners.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  state: State;
  journal: Journal;
  toolbox: Toolbox;
}

/** Clean runs and new flakes are looked for among this many of a project's newest results. */
const RECENT_RESULTS = 3000;
/** Past this, a project has a problem that quarantine would only hide. */
const MOST_TESTS = 200;
const HUB = { name: 'signalbox' };

const Entry = QuarantinedTest.omit({ id: true, project: true, clean_runs: true }).extend({
  trace_id: z.string().describe('A build in which it failed'),
  told: z.string().optional().describe('The change that its ticket last told of, by its time'),
});
export type Entry = z.infer<typeof Entry>;
type Entries = Record<string, Entry>;

export interface Request {
  /** Nobody asks for one that is by evidence. */
  user?: { name: string };
  reason: string;
  forMs?: number;
}

const isInForce = ({ ended, expires }: Entry) => !ended && Date.parse(expires) > Date.now();

/** One that has ended is kept for as long as the flakes from before it count, so that they do not begin another. */
const isForgotten = ({ ended }: Entry) => !!ended && Date.parse(ended.time) < Date.now() - REMEMBERED_MS;

function settingsOf({ name, gate }: Project) {
  if (!gate) throw new Refused(`the project ${name} has no gate: set "gate: true" in it`);
  return gate.quarantine;
}

/** The tests whose failures the gate lets through for a while. Each is filed under its hash in the history. */
export class Quarantine {
  constructor(
    private readonly parts: Parts,
    private readonly history: TestHistory,
  ) {}

  async entries(project: string | undefined): Promise<Entries> {
    return (await this.#table.get(this.#nameOf(project))) ?? {};
  }

  /** Changes an entry, if there is one. */
  async amend(project: Project, id: string, change: Partial<Entry>): Promise<void> {
    await this.#update(project, (all) => (all[id] ? { ...all, [id]: { ...all[id], ...change } } : all));
  }

  /** Answers `quarantined_tests`. */
  async among(event: Event): Promise<ToolResult<'quarantined_tests'>> {
    const entries = await this.entries(event.project);
    const hashes = this.history.hashesOf(event.project);
    const failures = (event.type === 'test_result' && event.tests?.failures) || [];
    return {
      tests: failures.flatMap(({ class_name, name }) => {
        const entry = entries[hashes.test({ class_name, name })];
        if (!entry || !isInForce(entry)) return [];
        return { class_name, name, is_by_evidence: entry.by === undefined, expires: entry.expires };
      }),
    };
  }

  /** With those that ended lately. */
  async list(project: Project): Promise<QuarantinedTest[]> {
    const entries = Object.entries(await this.entries(project.name));
    if (entries.length === 0) return [];
    const countOf = this.#counter(await this.history.ledgerOf(project.name));
    return entries.map(([id, entry]) =>
      QuarantinedTest.parse({ ...entry, id, project: project.name, clean_runs: countOf(id, entry) }),
    );
  }

  async begin(
    project: Project,
    { id, test, event }: NamedFailure,
    request: Request,
    signal: AbortSignal,
  ): Promise<void> {
    const settings = settingsOf(project);
    const { user, reason, forMs = settings.expiresAfter } = request;
    const others = Object.entries(await this.entries(project.name)).filter(
      ([other, entry]) => other !== id && isInForce(entry),
    );
    if (others.length >= MOST_TESTS)
      throw new Refused(`${project.name} has ${MOST_TESTS} tests in quarantine, which is the most`);

    const entry: Entry = {
      class_name: test.class_name,
      name: test.name,
      by: user?.name,
      reason: this.parts.setup.redact(reason),
      owners: await ownersOfTest(this.parts.toolbox, test, { event, project, signal }),
      since: now(),
      expires: new Date(Date.now() + forMs).toISOString(),
      trace_id: event.trace_id,
    };
    await this.#record(project, user ?? HUB, 'quarantine', entry);
    await this.#update(project, (all) => ({ ...all, [id]: entry }));
  }

  async end(project: Project, id: string, why: string, user = HUB): Promise<void> {
    const entry = (await this.entries(project.name))[id];
    if (!entry || entry.ended) throw new NotFound(`no test "${id}" is in quarantine in ${project.name}`);
    await this.#record(project, user, 'end the quarantine of', entry);
    await this.amend(project, id, { ended: { time: now(), why } });
  }

  /** Ends what is due, and begins what the results after the `sequence` `seen` call for. Returns the newest one's. */
  async review(project: Project, seen: number, signal: AbortSignal): Promise<number> {
    const { afterFlakes, cleanRuns: enough } = settingsOf(project);
    const entries = await this.entries(project.name);
    if (afterFlakes === undefined && Object.keys(entries).length === 0) return seen;
    const ledger = await this.history.ledgerOf(project.name);
    const [newest = seen] = ledger.newestResults(1);
    const countOf = newest > seen ? this.#counter(ledger) : () => 0;

    for (const [id, entry] of Object.entries(entries)) {
      if (entry.ended) continue;
      if (!isInForce(entry)) await this.end(project, id, 'it expired');
      else if (countOf(id, entry) >= enough)
        await this.end(project, id, `it passed ${counted(enough, 'run')} in a row`);
    }
    if (Object.values(entries).some(isForgotten))
      await this.#update(project, (all) =>
        Object.fromEntries(Object.entries(all).filter(([, entry]) => !isForgotten(entry))),
      );
    if (afterFlakes === undefined || newest === seen) return newest;

    for (const { test: id, flakes } of flakyIn(ledger, ledger.newestResults(RECENT_RESULTS))) {
      const earlier = entries[id];
      if (earlier && !earlier.ended) continue;
      const since = Date.parse(earlier?.ended?.time ?? '') || 0;
      const fresh = flakes.filter(({ build }) => build.head.time > since);
      // One change may have made the test flaky itself, so all of its flakes count once.
      const count = new Set(fresh.map(({ build }) => (ledger.isMainline(build) ? build : build.head.line)))
        .size;
      const named =
        count >= afterFlakes && (await nameFailure(this.parts.journal, ledger, flakes[0].failure));
      if (named)
        await this.begin(
          project,
          named,
          { reason: `It flaked ${counted(count, 'time')} in 30 days.` },
          signal,
        );
    }
    return newest;
  }

  get #table() {
    return this.parts.state.table('quarantine', z.record(z.string(), Entry));
  }

  #nameOf(project: string | undefined): string {
    return this.parts.keyring.hash('quarantine', this.parts.setup.names.idOf('projects', project));
  }

  #update(project: Project, change: (all: Entries) => Entries) {
    return this.#table.update(this.#nameOf(project.name), (all = {}) => change(all));
  }

  #record(project: Project, user: { name: string }, action: string, { class_name, name }: Entry) {
    return recordChange(this.parts, actionRecord(user, action, `${class_name} ${name}`), project.name);
  }

  #counter(ledger: Ledger): (id: string, entry: Entry) => number {
    const builds = ledger.buildsWith(ledger.newestResults(RECENT_RESULTS));
    return (id, { since }) => cleanRuns(ledger, id, builds, Date.parse(since));
  }
}
