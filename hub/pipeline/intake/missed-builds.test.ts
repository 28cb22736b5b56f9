import { expect, test, vi } from 'vitest';
import { HOUR, jumpDate } from '../../../test/support/clock.ts';
import { startGitHubActions } from '../../../test/support/github-actions.ts';
import { testStore } from '../../../test/support/journal.ts';
import { catchUp } from './catch-up.ts';
import { receive } from './receive.ts';

const SECRET = 'test-webhook-secret';

test("a project's runs are caught up only from its first webhook about one, and each attempt once", async () => {
  const { forge, runs, webhook } = await startGitHubActions('token');
  const store = await testStore({
    connections: {
      code: { type: 'github', url: forge.url, token: 'token', webhookSecret: SECRET },
      ci: { type: 'jenkins', webhookSecret: SECRET },
    },
    projects: { shop: { repo: { url: './missing', forge: 'code', name: 'acme/shop' }, jenkinsJobs: 'shop' } },
  });
  const hub = await store.open();
  vi.spyOn(hub.chores, 'repeat').mockImplementation(async ({ run }) => void (await run()));
  const post = (to, body) =>
    receive(hub, to, {
      headers: { authorization: `Bearer ${SECRET}` },
      query: {},
      body: Buffer.from(JSON.stringify(body)),
    });
  const red = { name: 'unit', result: 'failed' } as const;
  function anHourLater(earlier?) {
    runs.clock = Date.now();
    const run = earlier
      ? runs.again(earlier, red)
      : runs.run({ commit: 'a'.repeat(40), branch: 'main' }, red);
    jumpDate(HOUR);
    return run;
  }
  async function ask() {
    await hub.journal.caughtUp();
    await catchUp(hub).lead?.({ ending: new AbortController().signal } as any);
    await hub.journal.caughtUp();
    return hub.index.traces.find({ type: 'test_result', connections: ['code'], limit: 9 }).length;
  }

  await ask();
  await post('ci', { name: 'shop', build: { number: 1, status: 'FAILURE' } });
  anHourLater();
  expect(await ask()).toBe(0);
  expect(forge.requests.filter(({ path }) => path.includes('/actions/'))).toEqual([]);

  anHourLater();
  const first = anHourLater();
  await post('code', webhook(first));
  expect(await ask()).toBe(1);

  anHourLater(first);
  await post('code', webhook(anHourLater()));
  anHourLater();
  expect([await ask(), await ask()]).toEqual([4, 4]);
});
