import { expect, test, vi } from 'vitest';
import { testStore } from '../../test/support/journal.ts';
import { cleanUp } from '../../test/support/scratch.ts';
import { SharedLease } from './lease.ts';

test('a lease has one holder, and passes on when it is released or abandoned', async () => {
  const { store } = await (await testStore()).open();
  vi.useFakeTimers({ toFake: ['performance'] });
  cleanUp(vi.useRealTimers);
  const [first, second] = [new SharedLease(store), new SharedLease(store)];
  const holders = () => [first.isHeld(), second.isHeld()];

  await first.claim();
  await second.claim();
  expect(holders()).toEqual([true, false]);

  vi.advanceTimersByTime(4500);
  await second.claim();
  expect(holders()).toEqual([false, false]);

  vi.advanceTimersByTime(1000);
  await second.claim();
  await first.claim();
  expect(holders()).toEqual([false, true]);

  await second.release();
  await first.claim();
  expect(holders()).toEqual([true, false]);
});

test('a holder whose renewal failed takes its lease back at once, and a rival does not', async () => {
  const { open } = await testStore();
  const [first, second] = [await open(), await open()];
  const [holder, rival] = [new SharedLease(first.store), new SharedLease(second.store)];
  await holder.claim();
  const publish = vi.spyOn(first.store.client, 'publish').mockRejectedValueOnce(new Error('timeout'));
  await expect(holder.claim()).rejects.toThrow('timeout');

  await rival.claim();
  await holder.claim();

  expect(publish.mock.settledResults.map(({ type }) => type)).toEqual(['rejected', 'fulfilled']);
  expect([holder.isHeld(), rival.isHeld()]).toEqual([true, false]);
});
