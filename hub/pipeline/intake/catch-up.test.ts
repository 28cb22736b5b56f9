import { expect, test, vi } from 'vitest';
import { startGitHub } from '../../../cli/demo/stand-ins/github.ts';
import { DAY, HOUR, jumpDate } from '../../../test/support/clock.ts';
import { testStore } from '../../../test/support/journal.ts';
import { cleanUp } from '../../../test/support/scratch.ts';
import { catchUp } from './catch-up.ts';

async function watched() {
  const github = await startGitHub({ token: 'token', repositories: { 'acme/shop': {} } });
  cleanUp(github.close);
  const store = await testStore({
    connections: {
      code: { type: 'github', url: github.url, token: 'token', webhookSecret: 'test-webhook-secret' },
    },
    projects: { shop: { repo: { url: './missing', forge: 'code', name: 'acme/shop' } } },
  });
  const hub = await store.open();
  vi.spyOn(hub.chores, 'repeat').mockImplementation(async ({ run }) => void (await run()));
  const open = (digit: string) =>
    github.repository('acme/shop').openPull({ commits: [digit.repeat(40)], updatedAt: new Date() });

  /** One round with the date wrong by so much, an hour later. Gives how many events the hub has by then. */
  async function ask(error = 0) {
    jumpDate(HOUR + error);
    try {
      await catchUp(hub).lead?.({ ending: new AbortController().signal } as any);
    } finally {
      jumpDate(-error);
    }
    await hub.journal.caughtUp();
    return hub.index.traces.find({ type: 'review_code', limit: 9 }).length;
  }
  open('1');
  return { open, ask };
}

test('what happened while the date was ahead is caught up once it is put right', async () => {
  const { open, ask } = await watched();
  await ask();
  open('2');
  expect([await ask(2 * DAY), await ask()]).toEqual([0, 1]);
});

test('a connection that was first seen at a wrong date is still asked', async () => {
  const { open, ask } = await watched();
  await ask(730 * DAY);
  await ask();
  open('2');
  expect(await ask()).toBe(1);
});

test('a date that is behind brings up nothing from before the first start, and loses nothing', async () => {
  const { open, ask } = await watched();
  await ask();
  open('2');
  await expect(ask(-730 * DAY)).rejects.toThrow('clock is behind');
  expect(await ask()).toBe(1);
});
