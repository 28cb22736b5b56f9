import { hash } from 'node:crypto';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { Unavailable } from '../../../schemas/errors.ts';
import type { Outcome } from '../bubblewrap.ts';
import { Checkout } from '../checkout.ts';
import type { Install, Plan } from '../plan.ts';
import type { HubFolders } from '../view.ts';
import { DependencyCache } from './cache.ts';
import { runInstall } from './step.ts';

interface Need {
  config: HubFolders;
  project: string;
  plan: Plan;
  install: Install;
  checkout: Checkout;
  signal: AbortSignal;
}

type Installed = { archive: Readable } | { failed: Outcome };

/** By cache folder. A project installs one thing at a time, so that two runs do not both install the same. */
const turns = new Map<string, Promise<unknown>>();

function inTurn<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  const turn = (turns.get(name) ?? Promise.resolve()).then(work, work);
  turns.set(name, turn);
  return turn;
}

/** Stands for all that should decide what is installed. */
function hashOf({ plan: { folder, settings }, install }: Need, { files }: Checkout): string {
  const { env, mounts, registries } = settings;
  const deciding = files.filter(({ path }) => install.dependsOn(path));
  return hash('sha256', JSON.stringify([folder, install.script, env, mounts, registries, deciding]));
}

/**
 * An install runs the checkout's own code, which could plant anything in it. So only what the default branch installed
 * is shared. Any other install is kept for the very tree that ran it.
 */
async function withSources(need: Need, work: (sources: [key: string, Checkout][]) => Promise<Installed>) {
  const { checkout } = need;
  const wanted = hashOf(need, checkout);
  const { repository, commit } = checkout.bench;
  const base = await checkout.bench.run(['merge-base', commit, await repository.resolve('HEAD')], {
    alsoFine: 1,
  });
  const at = (rev: string, use: (other: Checkout) => Promise<Installed>) =>
    rev === commit && !checkout.isPatched
      ? use(checkout)
      : Checkout.with(repository, { rev, patch: '' }, need.plan.settings, use);

  return at(base || commit, (merged) =>
    at(commit, (unpatched) => {
      const byTree = new Map<string, [string, Checkout]>();
      for (const source of [merged, unpatched, checkout]) {
        const key = `${wanted}-${base && source === merged ? 'shared' : source.tree}`;
        if (hashOf(need, source) === wanted && !byTree.has(source.tree))
          byTree.set(source.tree, [key, source]);
      }
      return work([...byTree.values()]);
    }),
  );
}

/** An archive of the checkout's dependencies, from the cache or installed now. */
export function dependenciesOf(need: Need): Promise<Installed> {
  const { config, project, plan } = need;
  const cache = new DependencyCache(
    join(config.dataDir, 'dependencies', project),
    plan.settings.cacheMb * 2 ** 20,
  );

  return withSources(need, async (sources) => {
    async function cached(): Promise<Installed | undefined> {
      for (const [key] of sources) {
        const archive = await cache.read(key);
        if (archive) return { archive };
      }
      return undefined;
    }

    async function install(): Promise<Installed> {
      let last: Outcome | undefined;
      for (const [key, checkout] of sources) {
        await cache.write(key, async (into) => {
          last = await runInstall({ ...need, checkout, into });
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
  });
}
