import { JetStreamApiCodes, JetStreamApiError } from '@nats-io/jetstream';

/** Newer clusters answer this while the competing write is still in flight. */
const WRITE_IN_FLIGHT = 10164;

/** Whether a compare-and-set lost to another writer. */
export const isConflict = (error: unknown): boolean =>
  error instanceof JetStreamApiError &&
  (error.code === JetStreamApiCodes.StreamWrongLastSequence || error.code === WRITE_IN_FLIGHT);
