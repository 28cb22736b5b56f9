import { expect, test, vi } from 'vitest';
import { testStore } from '../../../test/support/journal.ts';
import { Follower } from './follower.ts';

async function storeWithThreeEvents() {
  const hub = await (await testStore()).open();
  for (const name of ['a', 'b', 'c']) await hub.begin(name);
  async function follow() {
    const seen: number[] = [];
    const follower = new Follower(hub.store, 'events', 1, (sequence) => seen.push(sequence));
    await follower.start();
    await follower.caughtUp();
    follower.close();
    return seen;
  }
  return { streams: hub.store.manager.streams, follow };
}

test('no message is skipped because a deposed leader did not find it', async () => {
  const { streams, follow } = await storeWithThreeEvents();
  vi.spyOn(streams, 'getMessage').mockResolvedValueOnce(null);

  expect(await follow()).toEqual([2, 3]);
});

test('it catches up with a stream whose last messages were removed', async () => {
  const { streams, follow } = await storeWithThreeEvents();
  for (const sequence of [3, 2]) await streams.deleteMessage('SIGNALBOX_EVENTS', sequence);

  expect(await follow()).toEqual([]);
});

test('a number that NATS called removed after a failed write, and then reused, is not skipped', async () => {
  const hub = await (await testStore()).open();
  hub.journal.close();
  vi.spyOn(hub.store.manager.streams, 'info').mockResolvedValueOnce({
    state: { first_seq: 2, last_seq: 1 },
  } as any);
  const seen: number[] = [];
  const follower = new Follower(hub.store, 'runs', 0, (sequence) => seen.push(sequence));
  await follower.start();

  await hub.store.client.publish('signalbox.runs._');
  await expect.poll(() => seen).toEqual([1]);
  follower.close();
});

test('it catches up when its removed messages filled whole blocks of the store, before and after NATS restarts', async () => {
  const { open, server } = await testStore();
  const hub = await open();
  const messages = 12;
  for (let count = 0; count < messages; count++)
    await hub.store.client.publish('signalbox.runs._', Buffer.alloc(900_000));
  for (let sequence = 3; sequence <= messages; sequence++)
    await hub.store.manager.streams.deleteMessage('SIGNALBOX_RUNS', sequence);

  expect((await open()).index.messages.last('runs')?.sequence).toBe(2);
  await server.kill();
  await server.start();
  expect((await open()).index.messages.last('runs')?.sequence).toBe(2);
});
