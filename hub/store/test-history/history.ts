import { LRUCache } from 'lru-cache';
import type { FlakyTests } from '../../../schemas/api/console.ts';
import { isAskedFor } from '../../../schemas/asked-for.ts';
import { Refused } from '../../../schemas/errors.ts';
import type { Event, TestResultEvent } from '../../../schemas/events.ts';
import type { TestHistory as Answer } from '../../../schemas/tools/test-history.ts';
import { decrypt, encrypt } from '../format/cipher.ts';
import type { Index } from '../index/index.ts';
import type { ResultRow, Unread } from '../index/test-results.ts';
import type { Journal } from '../journal/journal.ts';
import type { Keyring } from '../keys/keyring.ts';
import { answer } from './answer.ts';
import { Build, buildsOf } from './build.ts';
import { type CommitHistory, commitHistory } from './commit.ts';
import { idAt } from './entries.ts';
import { REMEMBERED_MS } from './flakes.ts';
import { describeFlaky, type Flaky, flakyIn } from './flaky-tests.ts';
import { Hashes, type ProjectNames } from './hashes.ts';
import { Ledger } from './ledger.ts';
import { packOutcomes } from './lists.ts';
import { type Facts, factsOf, failuresOf, type Part, placeOf } from './part.ts';
import { type ReadUpload, readResult, type StoredResult } from './reader.ts';

const READ_AT_ONCE = 8;
/** In each project, the tests that failed in this many of the newest results may be listed as flaky. */
const RANKED_RESULTS = 1000;
const LISTED = 50;

export interface HistoryParts {
  journal: Pick<Journal, 'read'>;
  readUpload: ReadUpload;
  index: Pick<Index, 'tests' | 'tasks'>;
  keyring: Pick<Keyring, 'hash' | 'derive'>;
  names: ProjectNames;
  isFromStranger(event: Event): Promise<boolean>;
}

function assertBuild(event: Event): asserts event is TestResultEvent {
  if (event.type !== 'test_result') throw new Refused('this event is not a build');
  // Events of no project come from anyone, and have nothing to do with each other.
  if (event.project === undefined) throw new Refused('a build of no project has no history');
}

/** What every build passed, failed, skipped and did not run. It lies in the index, and is derived from the journal. */
export class TestHistory {
  readonly #key: Buffer;
  /** By ciphertext. Each question about a pull request reads the same few hundred results of its target. */
  readonly #facts = new LRUCache<string, Facts, string>({
    max: 10_000,
    memoMethod: (sealed, _stale, { context }) =>
      JSON.parse(decrypt(this.#key, Buffer.from(sealed, 'base64'), context).toString()),
  });
  readonly #reading = new Map<string, Promise<void>>();

  constructor(private readonly parts: HistoryParts) {
    this.#key = parts.keyring.derive('test history');
  }

  /** Reads a few of the results that the index has only noted. Returns whether there were any. */
  async readSome(): Promise<boolean> {
    const unread = this.parts.index.tests.someUnread(READ_AT_ONCE);
    await Promise.all(unread.map((each) => this.#readOnce(each)));
    return unread.length > 0;
  }

  /** `through` is a `sequence`: the answer is the one that would have been given then. */
  async about(event: Event, base: string[], through?: number): Promise<Answer> {
    assertBuild(event);
    const ledger = await this.ledgerOf(event.project, { through });
    const isTriaged = (trace: string) =>
      this.parts.index.tasks
        .ofTrace(trace)
        .some(({ queue, target, state }) => queue === 'runs' && target === 'triage' && state === 'done');
    return answer(ledger, { event, base, build: this.#buildOf(event, ledger), isTriaged });
  }

  async ofCommit(event: Event, base: string[], through?: number): Promise<CommitHistory> {
    assertBuild(event);
    return commitHistory(await this.ledgerOf(event.project, { through }), event.refs, base);
  }

  /** Flakiest first. `null` stands for builds of no project. */
  async flakiest(projects: (string | null)[]): Promise<FlakyTests> {
    const found: Flaky[] = [];
    let results = 0;
    const byId = new Map(projects.map((name) => [this.parts.names.idOf('projects', name ?? ''), name]));
    for (const project of byId.values()) {
      const ledger = await this.ledgerOf(project ?? undefined);
      const sequences = ledger.newestResults(RANKED_RESULTS);
      results += sequences.length;
      found.push(...flakyIn(ledger, sequences));
    }
    const listed = found.sort((a, b) => b.flakes.length - a.flakes.length).slice(0, LISTED);
    const tests = await Promise.all(listed.map((flaky) => describeFlaky(flaky, this.parts.journal)));
    return { results, tests: tests.filter((test) => test !== undefined) };
  }

  /** For one question. It waits for the project's recent results only, since a rebuilt index may have years to read. */
  async ledgerOf(
    project: string | undefined,
    { since = Date.now() - REMEMBERED_MS, through }: { since?: number; through?: number } = {},
  ): Promise<Ledger> {
    const { tests } = this.parts.index;
    // Those that come meanwhile are not waited for, or a flood would never let this end.
    const unread = tests.unreadIn(this.parts.names.allOf('projects', project ?? ''), since);
    while (unread.length > 0)
      await Promise.all(unread.splice(0, READ_AT_ONCE).map((each) => this.#readOnce(each)));
    return new Ledger(tests, this.hashesOf(project), this.#partOf, through);
  }

  /** The event is newer than its own row: what the forge added is journalled only with the run's first call. */
  #buildOf(event: TestResultEvent, ledger: Ledger): Build {
    const place = placeOf(event, ledger.hashes);
    const stored = ledger.table
      .partsOfBuilds({ job: place.job, number: place.number, limit: 1 })
      .filter(({ sequence }) => sequence <= ledger.through)
      .map(this.#partOf);
    const row = stored.find(({ trace }) => trace === event.trace_id);
    const own: Part = {
      ...(row ?? { trace: event.trace_id, sequence: 0, time: Date.now(), isTrusted: false }),
      ...place,
      ...factsOf(event),
      isCompleted: true,
    };
    const [first] = buildsOf([own, ...stored.filter((part) => part !== row)]);
    const [, other, ...others] = first?.parts ?? [];
    // A result that a person hands to an agent again is a copy of a part that is there already.
    return other && isAskedFor(event) ? new Build([other, ...others]) : (first ?? new Build([own]));
  }

  #readOnce(unread: Unread): Promise<void> {
    const key = `${unread.trace} ${unread.version}`;
    const reading = this.#reading.get(key) ?? this.#read(unread).finally(() => this.#reading.delete(key));
    this.#reading.set(key, reading);
    return reading;
  }

  async #read(unread: Unread): Promise<void> {
    if (!this.parts.index.tests.isUnread(unread)) return;
    const result = await readResult(this.parts.journal, unread.trace, this.parts.readUpload);
    const isTrusted = result !== undefined && !(await this.parts.isFromStranger(result.event));
    this.parts.index.tests.settle(unread, result && this.#rowsOf(unread, result, isTrusted));
  }

  #rowsOf({ trace, sequence, scope, time }: Unread, result: StoredResult, isTrusted: boolean) {
    const { event, original, isCompleted, uploaded } = result;
    const { commit, pull_request } = event.refs;
    const hashes = this.hashesOf(scope);
    const outcomes = uploaded
      ? packOutcomes(uploaded, hashes, { table: this.parts.index.tests, keepers: ['record', 'upload'], time })
      : result.outcomes;
    const list =
      outcomes && 'whole' in outcomes
        ? { id: hashes.list(outcomes.whole), anchor: idAt(outcomes.whole, 0), entries: outcomes.whole }
        : undefined;
    const difference = outcomes && 'like' in outcomes ? outcomes : undefined;
    const reruns =
      result.reruns && Object.fromEntries(result.reruns.map((test) => [hashes.test(test), test.showed]));
    const facts: Facts = {
      ...factsOf(event),
      statedCommit: original.refs.commit,
      isTrusted,
      isCompleted,
      reruns,
    };
    const row: ResultRow = {
      trace,
      sequence,
      scope: hashes.scope,
      time,
      ...placeOf(event, hashes),
      target: pull_request?.target_branch ? hashes.line({ branch: pull_request.target_branch }) : null,
      revision: commit ? hashes.revision(commit) : null,
      list: list?.id ?? difference?.like ?? null,
      keeper: list ? (uploaded ? 'upload' : 'record') : null,
      changes: difference?.changes ?? null,
      facts: encrypt(this.#key, Buffer.from(JSON.stringify(facts)), trace).toString('base64'),
    };
    return { row, list, failures: failuresOf(event, hashes, sequence) };
  }

  readonly #partOf = ({
    trace,
    sequence,
    time,
    job,
    number,
    line,
    list,
    changes,
    facts,
  }: ResultRow): Part => ({
    ...this.#facts.memo(facts, { context: trace }),
    trace,
    sequence,
    time,
    job,
    number,
    line,
    list: list === null ? undefined : { id: list, changes: changes ?? '' },
  });

  hashesOf(project: string | undefined): Hashes {
    return new Hashes(this.parts.keyring, this.parts.names.idOf('projects', project));
  }
}
