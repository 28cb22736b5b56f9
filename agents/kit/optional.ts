import { Refused } from '../../schemas/errors.ts';

/**
 * For evidence that a report can do without. A temporary failure still fails the run, so that it is retried.
 *
 * @example
 * const readme = await unlessRefused(hub.call('read_file', { path: 'README.md' }));
 */
export async function unlessRefused<Result>(call: Promise<Result>): Promise<Result | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof Refused) return undefined;
    throw error;
  }
}
