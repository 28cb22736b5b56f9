import type { FlakyTest } from '../../../schemas/api/console.ts';
import type { Journal } from '../journal/journal.ts';
import { type FailedRun, failedRunsOf, flakesAmong, REMEMBERED_MS } from './flakes.ts';
import type { Ledger } from './ledger.ts';
import { nameFailure } from './named.ts';

export interface Flaky {
  ledger: Ledger;
  test: string;
  /** Newest first. */
  flakes: [FailedRun, ...FailedRun[]];
}

/** The flaky tests among those that failed in some results. A test that only ever fails is broken, and not listed. */
export function flakyIn(ledger: Ledger, sequences: number[]): Flaky[] {
  const since = Date.now() - REMEMBERED_MS;
  return [...new Set(ledger.table.failuresIn(sequences).map(({ test }) => test))].flatMap(
    (test): Flaky | [] => {
      const [newest, ...older] = flakesAmong(failedRunsOf(ledger, test, since));
      return newest ? { ledger, test, flakes: [newest, ...older] } : [];
    },
  );
}

/** The index holds no name, so that comes from the trace of the newest flake. */
export async function describeFlaky(
  { ledger, flakes }: Flaky,
  journal: Pick<Journal, 'read'>,
): Promise<FlakyTest | undefined> {
  const [{ build, failure }] = flakes;
  const part = build.parts.find(({ sequence }) => sequence === failure.sequence) ?? build.head;
  const named = await nameFailure(journal, ledger, failure);
  const count = (kind: FailedRun['flake']) => flakes.filter(({ flake }) => flake === kind).length;
  return (
    named && {
      project: named.event.project,
      class_name: named.test.class_name,
      name: named.test.name,
      retried: count('retried'),
      contradicted: count('contradicted'),
      came_and_went: count('came_and_went'),
      last: { trace_id: part.trace, time: new Date(part.time).toISOString() },
    }
  );
}
