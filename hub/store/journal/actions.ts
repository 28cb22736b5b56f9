import { randomUUID } from 'node:crypto';
import { now, type RecordOf } from '../../../schemas/records.ts';
import type { IndexedTrace } from '../index/traces.ts';
import type { Keyring } from '../keys/keyring.ts';
import type { Journal } from './journal.ts';

interface Parts {
  keyring: Keyring;
  journal: Journal;
}

export const actionRecord = (
  { name }: { name: string },
  action: string,
  target?: string,
): RecordOf<'action'> => ({
  kind: 'action',
  time: now(),
  user: name,
  action,
  target,
});

/** Records in a trace what someone is about to do with it. If that cannot be written, they may not do it. */
export async function recordAccess(
  { journal }: Pick<Parts, 'journal'>,
  { trace, project }: IndexedTrace,
  record: RecordOf<'action'>,
): Promise<void> {
  await journal.appendAndIndex({
    stream: 'receipts',
    trace,
    project: project ?? undefined,
    id: randomUUID(),
    access: true,
    records: [record],
  });
}

/** Records an administrative change as a trace of its own. Call it before making the change. */
export async function recordChange(
  { journal, keyring }: Parts,
  record: RecordOf<'action'>,
  project?: string,
): Promise<string> {
  const trace = keyring.hash('action', randomUUID());
  await journal.append({
    stream: 'events',
    trace,
    project,
    id: 'event',
    opens: { type: 'action' },
    records: [record],
  });
  return trace;
}
