import { hash } from 'node:crypto';
import { Checkout } from '../checkout.ts';
import type { Plan } from '../plan.ts';

type Sources = { key: string; checkout: Checkout }[];

/** Stands for all that should decide what is installed. */
function hashOf({ folder, settings, install }: Plan, { files }: Checkout): string {
  const { env, mounts, registries } = settings;
  const deciding = files.filter(({ path }) => install?.dependsOn(path));
  return hash('sha256', JSON.stringify([folder, install?.script, env, mounts, registries, deciding]));
}

/**
 * The checkouts whose install would serve this one, each with its key in the cache.
 * An install runs the checkout's own code, which could plant anything in it. So only what the default branch installed
 * is shared. Any other install is kept for the very tree that ran it.
 */
export async function withSources<Result>(
  plan: Plan,
  checkout: Checkout,
  work: (sources: Sources) => Promise<Result>,
): Promise<Result> {
  if (!plan.install) return work([]);
  const wanted = hashOf(plan, checkout);
  const { repository, commit } = checkout.bench;
  const base = await checkout.bench.run(['merge-base', commit, await repository.resolve('HEAD')], {
    alsoFine: 1,
  });
  const at = (rev: string, use: (other: Checkout) => Promise<Result>) =>
    rev === commit && !checkout.isPatched
      ? use(checkout)
      : Checkout.with(repository, { rev, patch: '' }, plan.settings, use);

  return at(base || commit, (merged) =>
    at(commit, (unpatched) => {
      const byTree = new Map<string, Sources[number]>();
      for (const source of [merged, unpatched, checkout]) {
        const key = `${wanted}-${base && source === merged ? 'shared' : source.tree}`;
        if (hashOf(plan, source) === wanted && !byTree.has(source.tree))
          byTree.set(source.tree, { key, checkout: source });
      }
      return work([...byTree.values()]);
    }),
  );
}
