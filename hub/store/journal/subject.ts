import { Refused } from '../../../schemas/errors.ts';
import type { Event } from '../../../schemas/events.ts';
import { ofKind } from '../../../schemas/records.ts';
import type { IndexedTrace } from '../index/traces.ts';
import type { Journal } from './journal.ts';
import { fullestEventIn } from './run-record.ts';

/** A trace, with what it says about other things. */
export interface Subject extends IndexedTrace {
  event: Event;
  /** Each report's suspects, best first. */
  suspects: { agent: string; commit: string; rank: number; service?: string }[];
}

/** Gives nothing for a trace without an event, or one that is erased or damaged. */
export async function loadSubject(
  { journal }: { journal: Journal },
  trace: IndexedTrace,
): Promise<Subject | undefined> {
  const records = await journal.read(trace.trace, ['event', 'dispatch', 'report']).catch((error: unknown) => {
    if (error instanceof Refused) return [];
    throw error;
  });
  const event = fullestEventIn(records);
  const suspects = ofKind(records, 'report').flatMap(({ agent, report }) =>
    report.suspects.map(({ commit }, rank) => ({ agent, commit, rank, service: report.cause?.service })),
  );
  return event && { ...trace, event, suspects };
}
