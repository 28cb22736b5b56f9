import { expect, test, vi } from 'vitest';
import { testStore } from '../../../test/support/journal.ts';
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
