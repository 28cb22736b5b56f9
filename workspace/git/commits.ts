import type { Commit } from '../../schemas/tools/repository.ts';
import { clip } from '../../text/wording.ts';
import type { Repository } from './repository.ts';

/** The last second of the year 9999, past which a time has no ISO form. */
const LATEST_SECOND = 253_402_300_799;

export const COMMIT_FORMAT = '--format=%H%n%an%n%ct%n%s%n%b';

/** Reads what `COMMIT_FORMAT` prints. */
export function parseCommit(text: string): Omit<Commit, 'files'> {
  const [commit = '', author = '', seconds, subject = '', ...body] = text.split('\n');
  return {
    commit,
    author: clip(author, 100),
    time: new Date(Math.min(Number(seconds) || 0, LATEST_SECOND) * 1000).toISOString(),
    subject: clip(subject, 300),
    body: clip(body.join('\n').trim(), 2000),
  };
}

export async function rangeOf(repository: Repository, rev?: string, after?: string): Promise<string[]> {
  const tip = await repository.resolve(rev);
  return after ? [tip, `^${await repository.resolve(after)}`] : [tip];
}
