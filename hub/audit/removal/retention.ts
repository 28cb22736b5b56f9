import { z } from 'zod';
import type { Setup } from '../../policy/setup.ts';
import { STREAMS } from '../../store/format/streams.ts';
import type { Index } from '../../store/index/index.ts';
import type { IndexedMessage } from '../../store/index/messages.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { State } from '../../store/state/state.ts';
import type { Seals } from '../seals/seals.ts';

interface Parts {
  setup: Setup;
  state: State;
  index: Index;
  journal: Journal;
}

/** An administrator's word that the date was right, and how far the journal reached then. */
const Confirmation = z.object({
  time: z.number(),
  steady: z.number(),
  through: z.record(z.enum(STREAMS), z.int()),
});

const confirmations = ({ state }: Pick<Parts, 'state'>) => state.table('clock', Confirmation);

/** Lets the time in which no hub ran count towards the age of all that is sealed by now. */
export async function confirmClock(parts: Pick<Parts, 'state' | 'journal'>, seals: Seals): Promise<void> {
  const { seal } = await seals.end();
  if (!seal) return;
  const confirmation = { time: Date.now(), steady: parts.journal.clock.now(), through: seal.through };
  await confirmations(parts).update('confirmed', () => confirmation);
}

/**
 * Tells whether a message has outlived `journal.retention`. A hub cannot tell a long stop from a wrong date,
 * so age is counted by the steady clock, and by dates only once they have been confirmed.
 */
export async function ageLimit(
  parts: Pick<Parts, 'setup' | 'state' | 'journal'>,
  seals: Seals,
): Promise<(message: IndexedMessage) => boolean> {
  const cutoff = parts.journal.clock.now() - parts.setup.config.journal.retention;
  const [old, confirmed] = await Promise.all([
    seals.lastBefore(cutoff),
    confirmations(parts).get('confirmed'),
  ]);
  return ({ stream, sequence, time }) => {
    // A seal of the first release has only a date, which says nothing of the messages before it if the clock went back.
    if (old && sequence <= old.through[stream] && (old.steady !== undefined || time < cutoff)) return true;
    if (!confirmed || sequence > confirmed.through[stream]) return false;
    return time < cutoff + confirmed.time - confirmed.steady;
  };
}

/** How long the oldest trace would have been gone, if the date were believed. */
export async function overdueMs(parts: Parts, seals: Seals): Promise<number> {
  const [oldest] = parts.index.messages.after({ stream: 'events', sequence: 0 }, 1);
  if (!oldest?.trace || (await ageLimit(parts, seals))(oldest)) return 0;
  return Math.max(0, Date.now() - parts.setup.config.journal.retention - oldest.time);
}
