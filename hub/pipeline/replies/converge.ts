import { setTimeout as sleep } from 'node:timers/promises';
import type { Address } from '../../../schemas/address.ts';
import { NotFound, Refused } from '../../../schemas/errors.ts';
import type { Comments, Posted, Reply, Thread } from '../../../schemas/ports/reply.ts';
import type { Term } from '../../queue/ownership/term.ts';
import type { ThreadState } from './thread-state.ts';

export interface Conversation<Said = Reply> {
  comments: Comments<Address, Said>;
  thread: Thread;
  term: Term;
  state: ThreadState;
  /** Changes `state`, and leaves storing that to the next `save`. */
  stage(change: Partial<ThreadState>): void;
  /** Stores a change to `state`, with any that was staged. */
  save(change?: Partial<ThreadState>): Promise<void>;
}

/** Why nothing was written, and until when if that will change. */
export interface Held {
  held: string;
  until?: number;
  inDoubt?: boolean;
}

export interface Converged {
  action: 'created' | 'updated';
  posted: Posted;
  /** An earlier creation may still turn up, so the thread needs another look later. */
  inDoubt: boolean;
}

/** Reads the thread back, keeps our oldest comment and takes away any others. */
export async function keepOldest<Said>({
  comments,
  thread,
  term,
}: Conversation<Said>): Promise<Posted | undefined> {
  const [oldest, ...doubles] = await comments.find(thread);
  for (const double of doubles) {
    term.assertHeld();
    await comments.remove(thread, double).catch((error: unknown) => {
      if (!(error instanceof NotFound)) throw error;
    });
  }
  return oldest;
}

async function tryUpdate<Said>(
  { comments, thread, term, save }: Conversation<Said>,
  posted: Posted,
  reply: Said,
): Promise<boolean> {
  await save();
  term.assertHeld();
  try {
    await comments.update(thread, posted, reply);
    return true;
  } catch (error) {
    if (error instanceof NotFound) return false;
    throw error;
  }
}

/**
 * Leaves the thread with one comment that shows the reply. No service can fence a writer or repeat a creation safely,
 * and a restore makes the hub forget its comments. So the thread is read before a creation, and the intent is stored.
 */
export async function ensureComment<Said>(
  conversation: Conversation<Said>,
  reply: Said,
  whyNotCreate: () => Promise<Held | undefined>,
): Promise<Converged | Held> {
  const { comments, thread, term, state, save } = conversation;
  if (state.posted && (await tryUpdate(conversation, state.posted, reply))) {
    return { action: 'updated', posted: state.posted, inDoubt: false };
  }

  const inDoubt = state.creatingSince !== undefined;
  if (state.creatingSince !== undefined) {
    const left = state.creatingSince + comments.settleMs - Date.now();
    await sleep(Math.max(0, Math.min(left, comments.settleMs)), undefined, { signal: thread.signal });
  }
  const found = await keepOldest(conversation).catch((error: unknown) => {
    // A login that may write but not search can still begin a thread.
    if (inDoubt || !(error instanceof Refused)) throw error;
  });
  if (found && found.id !== state.posted?.id && (await tryUpdate(conversation, found, reply))) {
    await save({ posted: found, creatingSince: undefined });
    return { action: 'updated', posted: found, inDoubt };
  }

  const held = await whyNotCreate();
  if (held) return { ...held, inDoubt };
  await save({ posted: undefined, creatingSince: Date.now() });
  term.assertHeld();
  try {
    const posted = await comments.create(thread, reply);
    await save({ posted, creatingSince: undefined });
    return { action: 'created', posted, inDoubt };
  } catch (error) {
    // The service may store it as late as it answered, so the time to settle counts from now.
    await save({ creatingSince: error instanceof Refused && !inDoubt ? undefined : Date.now() });
    throw error;
  }
}
