import { expect, test, vi } from 'vitest';
import { testStore } from '../../../test/support/journal.ts';
import { ALL_STREAMS } from './archive.ts';
import { restoreStore } from './restore.ts';

test('a backup in the snapshot format of NATS 2.15 is refused on an older server before anything is touched', async () => {
  const hub = await (await testStore()).open();
  await hub.write('a');
  vi.spyOn(hub.nats, 'info', 'get').mockReturnValue({ version: '2.14.10' } as any);

  await expect(
    restoreStore(hub.nats, { contents: { nats: '2.15.3' }, replace: true } as any, vi.fn()),
  ).rejects.toThrow('NATS 2.15.3 wrote this backup, and NATS 2.14.10 cannot read it');
  expect(await hub.verify()).toMatchObject({ ok: true, messages: { intact: 3 } });
});

test('a store is not taken for empty because a cluster leaves its streams out of a listing', async () => {
  const hub = await (await testStore()).open();
  await hub.write('a');
  // Stands in for a cluster whose streams are choosing their leaders.
  const request = hub.nats.request.bind(hub.nats);
  const listing = JSON.stringify({ total: 0, offset: 0, limit: 256, streams: [], missing: ALL_STREAMS });
  vi.spyOn(hub.nats, 'request').mockImplementation(async (subject, ...rest) =>
    subject.endsWith('STREAM.LIST') ? ({ data: Buffer.from(listing) } as any) : request(subject, ...rest),
  );

  await expect(
    restoreStore(hub.nats, { contents: {}, replace: false, progress: vi.fn() } as any, vi.fn()),
  ).rejects.toThrow(/A hub is using this NATS|There is a store here already/);
  expect(await hub.verify()).toMatchObject({ ok: true, messages: { intact: 3 } });
});
