import { expect, test } from 'vitest';
import { SIGNAL } from '../../test/support/forge.ts';
import { HEAD, STAND_IN_FORGES } from '../../test/support/stand-in-forges.ts';
import { all } from '../kit/forge/rest.ts';

const [, [, onGitLab]] = STAND_IN_FORGES;

test("a caught-up deployment is production by its environment's tier, which is asked for once", async () => {
  const { forge, repository, code, project } = await onGitLab();
  forge.tiers.frankfurt = 'production';
  for (const [id, environment] of ['frankfurt', 'review', 'frankfurt'].entries())
    repository.deployments.push({ id, commit: HEAD, environment, state: 'success', at: new Date() });

  const missed: any[] = await all(code.missed(new Date(Date.now() - 60_000), [project], SIGNAL));

  const deployments = missed.filter(({ event }) => event?.type === 'deployment');
  expect(deployments.map(({ event }) => event.production)).toEqual([true, false, true]);
  expect(forge.requests.filter(({ path }) => path.includes('/environments/'))).toHaveLength(2);
});
