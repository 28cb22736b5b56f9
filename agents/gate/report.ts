import type { Evidence, Finding, ReportInput } from '../../schemas/report.ts';
import { counted } from '../../text/wording.ts';
import { code, listTests, testName } from '../triage/names.ts';
import { type Decision, type FailedTest, nameOf } from './decide.ts';

const LISTED = 50;

const ruleOf = ({ rule = '' }: Finding) => rule.replace('_', ' ');

/** "`a` and 2 more (flaky). The evidence for the first." */
function summaryOf(failures: FailedTest[]): string {
  const tests = failures.map(({ test }) => test);
  return `${listTests(tests, 1)} (${[...new Set(failures.map(ruleOf))].join(', ')}). ${failures[0]?.message}`;
}

/** A forge shows 140 characters, so what matters most comes first. */
function titleOf({ state, reasons, unexcused, excused, builds }: Decision): string {
  if (unexcused.length > 0) return `Not excused: ${summaryOf(unexcused)}`;
  if (state !== 'success') return `${state === 'pending' ? 'Waiting: ' : ''}${reasons[0]}`;
  if (excused.length > 0) return `Excused: ${summaryOf(excused)}`;
  const ran = builds.reduce((sum, { total, skipped }) => sum + total - skipped, 0);
  const [only] = builds;
  const where = only && builds.length === 1 ? nameOf(only) : counted(builds.length, 'job');
  return ran > 0 ? `${counted(ran, 'test')} passed in ${where}` : `${where} passed`;
}

function listOf(title: string, items: string[]): Evidence[] {
  const rest = items.length > LISTED ? [`and ${items.length - LISTED} more`] : [];
  return items.length > 0
    ? [{ title, origin: 'repository', items: [...items.slice(0, LISTED), ...rest] }]
    : [];
}

const lineOf = (failure: FailedTest) =>
  `${code(testName(failure.test))}: ${ruleOf(failure)}. ${failure.message}`;

export const reportOn = (decision: Decision, findings: Finding[], isRerun: boolean): ReportInput => ({
  title: `${isRerun ? 'Running again. ' : ''}${titleOf(decision)}`,
  verdict: decision.state,
  status: { name: 'tests', state: decision.state },
  findings,
  evidence: [
    ...listOf(decision.state === 'pending' ? 'Waiting for' : 'In the way', decision.reasons),
    ...listOf('Not excused', decision.unexcused.map(lineOf)),
    ...listOf('Excused', decision.excused.map(lineOf)),
    ...listOf('Builds of this commit', decision.builds.map(nameOf)),
  ],
});
