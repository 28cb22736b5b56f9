import { Readable } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { DAY, jumpDate, passTime } from '../../../test/support/clock.ts';
import { testStore } from '../../../test/support/journal.ts';
import { betweenBackups, holdingRemovals } from './hold.ts';

test("a removal waits for another hub's backup however long that takes, but not for one that died", async () => {
  const { open } = await testStore();
  const [backingUp, leader] = [await open(), await open()];
  const remove = vi.fn(async () => {});

  for await (const _ of holdingRemovals(backingUp.state, Readable.from(Array(10).fill('part')))) {
    passTime(60_000);
    await betweenBackups(leader.state, AbortSignal.abort(), remove);
  }
  expect(remove).not.toHaveBeenCalled();

  const waiting = betweenBackups(leader.state, new AbortController().signal, remove);
  passTime(61_000);
  await waiting;
  expect(remove).toHaveBeenCalledOnce();
});

test('a hold that was dated by a clock far ahead keeps nothing once that is put right', async () => {
  const { state } = await (await testStore()).open();
  jumpDate(DAY);
  await Readable.from(holdingRemovals(state, Readable.from(['part']))).toArray();
  jumpDate(-DAY);

  const remove = vi.fn(async () => {});
  await betweenBackups(state, AbortSignal.abort(), remove);
  expect(remove).toHaveBeenCalledOnce();
});
