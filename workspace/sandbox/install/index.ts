import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { Unavailable } from '../../../schemas/errors.ts';
import type { Supply } from '../../../schemas/ports/workers.ts';
import type { Outcome } from '../bubblewrap.ts';
import type { Job } from '../job.ts';
import type { OwnFolders } from '../view.ts';
import { DependencyCache } from './cache.ts';
import { runInstall } from './step.ts';

type Installed = { archive: Readable } | { failed: Outcome };

/** By cache folder. A project installs one thing at a time, so that two runs do not both install the same. */
const turns = new Map<string, Promise<unknown>>();

function inTurn<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  const turn = (turns.get(name) ?? Promise.resolve()).then(work, work);
  turns.set(name, turn);
  return turn;
}

/** An archive of the job's dependencies, from the cache or installed now. */
export async function dependenciesOf(
  config: OwnFolders,
  job: Required<Job>,
  { read, signal }: Supply,
): Promise<Installed> {
  const { sources } = job.install;
  const cache = new DependencyCache(
    join(config.dataDir, 'dependencies', job.project),
    job.settings.cacheMb * 2 ** 20,
  );

  async function cached(): Promise<Installed | undefined> {
    for (const { key } of sources) {
      const archive = await cache.read(key);
      if (archive) return { archive };
    }
    return undefined;
  }

  async function install(): Promise<Installed> {
    let last: Outcome | undefined;
    for (const { key, tree } of sources) {
      await cache.write(key, async (into) => {
        last = await runInstall({ config, job, checkout: read(tree), into, signal });
        return last.exit_code === 0;
      });
      if (last?.exit_code === 0 || last?.stopped) break;
    }
    if (last && last.exit_code !== 0) return { failed: last };
    const installed = await cached();
    if (!installed)
      throw new Unavailable('the installed dependencies were removed before they could be used');
    return installed;
  }

  return (await cached()) ?? inTurn(cache.dir, async () => (await cached()) ?? install());
}
