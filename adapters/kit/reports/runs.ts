import type { TestCase, TestReport } from '../../../schemas/test-report.ts';
import { type Outcome, Tally, type TestName } from './tally.ts';

export type Facts = Omit<TestCase, keyof TestName>;

/** One entry of a report, whatever its format. */
export interface Run extends TestName {
  /** `broken` is a failure outside any test, which is listed but not counted. */
  outcome: Outcome | 'broken';
  /** Called only for a run that gets listed, since most never are. */
  facts?: () => Facts;
}

/** A suite that could not start or finish is no test, but its report must not look green. */
export const brokenSuite = (class_name: string, facts: () => Facts): Run => ({
  class_name,
  name: '<init>',
  outcome: 'broken',
  facts,
});

export const isRed = ({ outcome }: Run): boolean => outcome === 'failed' || outcome === 'broken';

export function reportOf(runs: Iterable<Run>): TestReport {
  const tally = new Tally();
  for (const { class_name, name, outcome, facts } of runs) {
    const describe = () => ({ class_name, name, ...facts?.() });
    if (outcome === 'broken') tally.list('failures', describe);
    else tally.count({ class_name, name }, outcome, describe);
  }
  return tally.report;
}

/** Failed attempts and the one that followed them, as one test. */
export function afterRetries([first, ...others]: [Run, ...Run[]], last: Run): Run {
  const passed = last.outcome === 'passed';
  const failed_attempts = others.length + (passed ? 1 : 2);
  const { facts } = passed ? first : last;
  return { ...last, outcome: passed ? 'flaky' : 'failed', facts: () => ({ ...facts?.(), failed_attempts }) };
}

export interface Reading {
  /** Two tests may share a name, so a caller with reason to doubt a retry can have them kept apart. */
  keepRepeats?: boolean;
  /** Of a report that names none itself. */
  encoding?: string;
}

/**
 * Some runners write each attempt as a test of its own. Only failures followed by a single pass look like that:
 * any other pattern of one name is a test with parameters, or several tests.
 */
export function withRetriesJoined(runs: Run[], { keepRepeats }: Reading): Run[] {
  if (keepRepeats || !runs.some(isRed)) return runs;
  const byName = new Map<string, Run[]>();
  for (const run of runs) {
    const key = `${run.class_name}\n${run.name}`;
    const namesakes = byName.get(key);
    if (namesakes) namesakes.push(run);
    else byName.set(key, [run]);
  }
  const replaced = new Map<Run, Run[]>();
  for (const [first, ...others] of byName.values()) {
    const last = others.pop();
    if (!first?.name || last?.outcome !== 'passed' || ![first, ...others].every(isRed)) continue;
    for (const attempt of others) replaced.set(attempt, []);
    replaced.set(first, [afterRetries([first, ...others], last)]).set(last, []);
  }
  return runs.flatMap((run) => replaced.get(run) ?? run);
}
