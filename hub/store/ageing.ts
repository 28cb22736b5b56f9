import { z } from 'zod';
import type { Journal } from './journal/journal.ts';
import type { State, StateTable } from './state/state.ts';

interface Parts {
  state: State;
  journal: Journal;
}

/** What is asked for comes up to this share of its age late. */
const PRECISION = 1 / 20;

const Marks = z.array(z.object({ steady: z.number(), sequence: z.int() }));

export interface Ageing {
  /** Of the question, which must be asked again and again: each time notes where the stream ends. */
  name: string;
  ageMs: number;
  end: number;
}

/** The sequence up to which a stream's messages have reached an age. Their dates would be only as right as the clock was. */
export async function oldThrough({ state, journal }: Parts, { name, ageMs, end }: Ageing): Promise<number> {
  const now = journal.clock.now();
  const isOld = ({ steady }: { steady: number }) => now - steady >= ageMs;
  const marks = await state.table('ageing', Marks).update(name, (earlier = []) => {
    const kept = earlier.slice(Math.max(0, earlier.findLastIndex(isOld)));
    const last = kept.at(-1);
    return last && now - last.steady < ageMs * PRECISION ? kept : [...kept, { steady: now, sequence: end }];
  });
  return marks.findLast(isOld)?.sequence ?? 0;
}

/** Drops what has not been written for this long, if it is called now and again. Unlike `delete`, it leaves no marker behind. */
export async function forgetOlderThan(
  table: Pick<StateTable<z.ZodType>, 'table' | 'version' | 'forgetThrough'>,
  ageMs: number,
  parts: Parts,
): Promise<void> {
  await table.forgetThrough(
    await oldThrough(parts, { name: table.table, ageMs, end: await table.version() }),
  );
}
