import { expect, test, vi } from 'vitest';
import { connectToNats } from '../../../bus/connect.ts';
import { startNats } from '../../../test/support/nats.ts';
import { cleanUp } from '../../../test/support/scratch.ts';
import { SharedLeases } from './leases.ts';

async function twoHubs() {
  const server = await startNats();
  const hub = async () => {
    const nats = await connectToNats({ url: [server.url] }, 'test');
    cleanUp(() => nats.close());
    const leases = new SharedLeases(nats, 1);
    const renew = async () => {
      const members = await leases.renew((all) =>
        all.some(({ id }) => id === leases.id)
          ? all
          : [...all, { id: leases.id, host: '', shares: [], leaving: false }],
      );
      return members.map(({ id }) => id);
    };
    return { nats, leases, renew };
  };
  const hubs = [await hub(), await hub()];
  vi.useFakeTimers({ toFake: ['performance'] });
  cleanUp(vi.useRealTimers);
  return hubs;
}

test('a silent hub stops trusting its lease before it is struck off, and comes back under a new name', async () => {
  const [first, second] = await twoHubs();
  await first.renew();
  const { id } = first.leases;
  expect(await second.renew()).toEqual([id, second.leases.id]);
  expect(first.leases.isHeld(id)).toBe(true);

  vi.advanceTimersByTime(4500);
  expect(await second.renew()).toContain(id);
  expect(first.leases.isHeld(id)).toBe(false);

  vi.advanceTimersByTime(1000);
  expect(await second.renew()).toEqual([second.leases.id]);

  expect(await first.renew()).toEqual([second.leases.id, first.leases.id]);
  expect([first.leases.isHeld(id), first.leases.isHeld(first.leases.id)]).toEqual([false, true]);
});

test('a hub that missed the answer to a renewal keeps its lease', async () => {
  const [first, second] = await twoHubs();
  await first.renew();
  const { id } = first.leases;
  const request = first.nats.request.bind(first.nats);
  vi.spyOn(first.nats, 'request').mockImplementationOnce(async (...args) => {
    await request(...args);
    throw new Error('timeout');
  });
  await expect(first.renew()).rejects.toThrow('timeout');

  await second.renew();

  expect(await first.renew()).toEqual([id, second.leases.id]);
  expect(first.leases.isHeld(id)).toBe(true);
});
