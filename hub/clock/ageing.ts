import { z } from 'zod';
import type { Core } from '../core.ts';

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
export async function oldThrough(
  { state, journal }: Pick<Core, 'state' | 'journal'>,
  { name, ageMs, end }: Ageing,
): Promise<number> {
  const now = journal.clock.now();
  const isOld = ({ steady }: { steady: number }) => now - steady >= ageMs;
  const marks = await state.table('ageing', Marks).update(name, (earlier = []) => {
    const kept = earlier.slice(Math.max(0, earlier.findLastIndex(isOld)));
    const last = kept.at(-1);
    return last && now - last.steady < ageMs * PRECISION ? kept : [...kept, { steady: now, sequence: end }];
  });
  return marks.findLast(isOld)?.sequence ?? 0;
}
