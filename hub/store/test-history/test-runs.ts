import type { TestRun, TestRuns } from '../../../schemas/api/test-runs.ts';
import type { References } from '../../../schemas/events.ts';
import type { TestName } from '../../../schemas/test-report.ts';
import type { Journal } from '../journal/journal.ts';
import type { Build } from './build.ts';
import { failedRunsOf, flakesAmong, REMEMBERED_MS } from './flakes.ts';
import type { Ledger, Run } from './ledger.ts';
import { readResult } from './reader.ts';

const READ_RESULTS = 3000;

export interface Selection {
  onlyFailures: boolean;
  limit: number;
}

const outcomeOf = ({ outcome, failure }: Run): TestRun['outcome'] =>
  outcome === 'passed' && failure ? 'retried' : outcome;

/** The index holds no name, so a job's and a branch's come from one of their traces. */
function namer(journal: Pick<Journal, 'read'>): (build: Build) => Promise<References | undefined> {
  const known = new Map<string, Promise<References | undefined>>();
  return ({ head: { job, line, trace } }) => {
    const refs = known.get(job + line) ?? readResult(journal, trace).then((result) => result?.event.refs);
    known.set(job + line, refs);
    return refs;
  };
}

/** What one test did in each of a project's recent builds that ran it. */
export async function runsOfTest(
  journal: Pick<Journal, 'read'>,
  ledger: Ledger,
  test: TestName,
  { onlyFailures, limit }: Selection,
): Promise<Omit<TestRuns, 'has_gate'>> {
  const id = ledger.hashes.test(test);
  const sequences = ledger.newestResults(READ_RESULTS);
  const all = ledger.runsOf(id, ledger.buildsWith(sequences));
  const flakes = flakesAmong(failedRunsOf(ledger, id, Date.now() - REMEMBERED_MS));
  const flakeIn = new Map(flakes.map(({ build, flake }) => [build, flake]));
  const refsOf = namer(journal);

  async function describe(run: Run): Promise<TestRun> {
    const { head, parts, isEvidence } = run.build;
    const { trace, time } = parts.find(({ sequence }) => sequence === run.failure?.sequence) ?? head;
    const { build, branch, pull_request } = (await refsOf(run.build)) ?? {};
    return {
      trace_id: trace,
      time: new Date(time).toISOString(),
      job: build?.job,
      number: build && head.number,
      attempt: head.attempt,
      commit: head.commit,
      branch,
      pull_request: pull_request?.number,
      is_mainline: ledger.isMainline(run.build),
      outcome: outcomeOf(run),
      flake: flakeIn.get(run.build),
      is_evidence: isEvidence,
    };
  }

  const counts = { passed: 0, retried: 0, failed: 0, unlisted: 0 };
  for (const run of all) if (run.build.isEvidence) counts[outcomeOf(run)]++;
  const wanted = all.filter(({ outcome, failure }) => !onlyFailures || outcome === 'failed' || failure);
  return {
    results: sequences.length,
    counts,
    flakes: all.filter(({ build }) => flakeIn.has(build)).length,
    total: wanted.length,
    runs: await Promise.all(wanted.slice(0, limit).map(describe)),
  };
}
