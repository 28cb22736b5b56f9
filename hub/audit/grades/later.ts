import { isAskedFor } from '../../../schemas/asked-for.ts';
import type { Event } from '../../../schemas/events.ts';
import type { Score } from '../../../schemas/grades.ts';
import { ofKind, type RecordOf } from '../../../schemas/records.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { fullestEventIn } from '../../store/journal/run-record.ts';
import { unlessDamaged } from '../../store/test-history/reader.ts';

/** What later events show about an answer. */
export interface Judgement {
  grade: Score;
  /** In the hub's own words: a score outlasts the erasure of its evidence. */
  why: string;
  /** The trace that shows it. */
  evidence: string;
  /** Still later events could overturn it. */
  isOpen?: true;
}

/** An event, and what agents said about it. */
export interface Reported<Of extends Event = Event> {
  event: Of;
  reports: RecordOf<'report'>[];
}

/** Nothing for a trace that is gone or damaged. */
export async function readReported(
  journal: Pick<Journal, 'read'>,
  trace: string,
): Promise<Reported | undefined> {
  const records = (await unlessDamaged(journal.read(trace, ['event', 'dispatch', 'report']))) ?? [];
  const event = fullestEventIn(records);
  return event && { event, reports: ofKind(records, 'report') };
}

/** Leaves out the copies that a person has handed to another agent. */
export const isNews = ({ event }: Reported): boolean => !isAskedFor(event);
