/**
 * A hub repeats an offer until a worker with a free slot answers; NATS gives each offer to one of them.
 * The two then talk on a channel of their own: the job goes one way, requests for its inputs and its result the other.
 */
import { z } from 'zod';

/** The workers' shared address. */
export const OFFERS = 'offers';
/** Where each worker tells every hub, once a heartbeat, that it is there. */
export const PRESENCE = 'presence';

/** Silence is counted in the listener's own heartbeats, so that a listener that stalls blames nobody. */
export const SILENT_BEATS = 6;

export const ToWorker = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('job'), job: z.unknown() }),
  /** Empty at the end of the input. */
  z.object({ kind: z.literal('chunk'), reading: z.int(), base64: z.string() }),
]);
export type ToWorker = z.infer<typeof ToWorker>;

export const ToHub = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('ready'), host: z.string().max(255) }),
  /** Asks for the next chunk. An input may be read more than once, each time under a new number. */
  z.object({ kind: z.literal('read'), reading: z.int(), name: z.string() }),
  z.object({ kind: z.literal('result'), result: z.unknown() }),
  z.object({ kind: z.literal('failure'), reason: z.string(), permanent: z.boolean() }),
]);
export type ToHub = z.infer<typeof ToHub>;
