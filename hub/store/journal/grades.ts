import { randomUUID } from 'node:crypto';
import { isAskedFor } from '../../../schemas/asked-for.ts';
import { EDITOR } from '../../../schemas/editor.ts';
import type { Event, EventType } from '../../../schemas/events.ts';
import { CHECKED_VERDICTS } from '../../../schemas/grades.ts';
import { now, type RecordOf } from '../../../schemas/records.ts';
import type { Report } from '../../../schemas/report.ts';
import type { AnswerFacts } from '../format/label.ts';
import type { IndexedAnswer } from '../index/answers.ts';
import type { Keyring } from '../keys/keyring.ts';
import type { Journal } from './journal.ts';

/** An id or a sentence would make a figure, and a series of metrics, of each report. */
const PLAIN_WORD = /^\p{L}[\p{L}_ -]{0,29}\d?$/u;

/** The word under which a report is counted. */
export function verdictOf({ verdict }: Report): string {
  if (!verdict) return 'none';
  return PLAIN_WORD.test(verdict) ? verdict : 'other';
}

export const hashOfVerdict = (keyring: Pick<Keyring, 'hash'>, verdict: string): string =>
  keyring.hash('verdict', verdict).slice(0, 12);

/** It claims nothing that someone would act on, as when a build is green. */
export const isRoutine = ({ silent, provisional, all_clear }: Report): boolean =>
  !!(silent || provisional || all_clear);

export function isChecked(event: Event, report: Report): boolean {
  const checked: Partial<Record<EventType, readonly string[]>> = CHECKED_VERDICTS;
  if (event.project === undefined || isAskedFor(event) || isRoutine(report)) return false;
  return !!checked[event.type]?.includes(verdictOf(report));
}

export const answerFactsOf = (keyring: Pick<Keyring, 'hash'>, event: Event, report: Report): AnswerFacts => ({
  verdict: hashOfVerdict(keyring, verdictOf(report)),
  ...((isRoutine(report) || event.source.component === EDITOR) && { routine: true }),
  ...(isChecked(event, report) && { checked: true }),
});

/** Journals a mark or a score in its answer's own trace, with which it is erased. A repeated `id` does not count. */
export async function recordGrade(
  { journal }: { journal: Pick<Journal, 'appendAndIndex'> },
  { trace, route, project, agent }: Pick<IndexedAnswer, 'trace' | 'route' | 'project' | 'agent'>,
  given: Omit<RecordOf<'grade'>, 'kind' | 'time' | 'route' | 'agent'>,
  id: string = randomUUID(),
): Promise<void> {
  await journal.appendAndIndex({
    stream: 'receipts',
    trace,
    project: project ?? undefined,
    id,
    graded: { route, by: given.user === undefined ? 'events' : 'person', grade: given.grade },
    records: [{ kind: 'grade', time: now(), route, agent, ...given }],
  });
}
