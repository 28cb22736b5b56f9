import { expect, test } from 'vitest';
import { testStore } from '../../../test/support/journal.ts';
import { readStream } from './reader.ts';

const EVENTS = 'SIGNALBOX_EVENTS';

test('a consumer that is lost is replaced, and each message is still read once', async () => {
  const hub = await (await testStore()).open();
  for (const name of 'abcdefg') await hub.begin(name);
  hub.journal.close();
  const { consumers } = hub.store.manager;

  const seen: number[] = [];
  for await (const batch of readStream(hub.store, EVENTS, { after: 0, through: 7, batch: 2 })) {
    seen.push(...batch.map(({ seq }) => seq));
    if (seen.length === 2) await consumers.delete(EVENTS, batch[0].info.consumer);
  }
  expect(seen).toEqual([1, 2, 3, 4, 5, 6, 7]);
});
