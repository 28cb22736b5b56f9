import { z } from 'zod';

/** The answer to a request that failed, or the last line of a stream that did. */
export const Failure = z.object({ error: z.string() });
