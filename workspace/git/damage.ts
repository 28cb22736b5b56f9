import { constants } from 'node:fs';
import { access, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../schemas/errors.ts';
import { oneLine } from '../../text/wording.ts';
import { type Git, GitFailure } from './git.ts';

const FSCK = ['fsck', '--no-dangling', '--no-progress'];
/** Git holds the lock on a ref only for a moment. */
const LOCK_MS = 1000;

/** The locks that keep a fetch from moving refs. A git that was killed leaves them behind. */
export async function locksIn({ dir }: Git): Promise<string[]> {
  const namesIn = (folder: string, recursive: boolean) =>
    readdir(join(dir, folder), { recursive }).then(
      (names) => names.map((name) => join(folder, name)),
      // That is damage of another kind, which git reports.
      () => [],
    );
  const names = [...(await namesIn('', false)), ...(await namesIn('refs', true))];
  return names.filter((name) => name.endsWith('.lock'));
}

/** What git finds wrong with a repository. It reads every object, unless `isQuick`. */
export async function damageIn(git: Git, { isQuick = false } = {}): Promise<string | undefined> {
  try {
    await git.text(isQuick ? [...FSCK, '--connectivity-only'] : FSCK);
    return undefined;
  } catch (error) {
    if (error instanceof GitFailure) return oneLine(error.message, 200);
    throw error;
  }
}

/** It changes nothing, since a hub in another process may be using the mirror. */
export async function whatAils(git: Git): Promise<string | undefined> {
  const denied = await access(git.dir, constants.W_OK).catch(messageOf);
  if (denied) return `cannot be written (${denied}); give it to the hub's user`;

  const locks = await locksIn(git);
  if (locks.length > 0) await sleep(LOCK_MS);
  const stale = (await locksIn(git)).find((lock) => locks.includes(lock));
  const damage = stale ? `${stale} was left behind` : await damageIn(git, { isQuick: true });
  return (
    damage && `is damaged (${damage}); the hub repairs it when that is next in the way, or you can delete it`
  );
}
