import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { expect, test, vi } from 'vitest';
import { connectToNats } from '../../../bus/connect.ts';
import { startNats } from '../../../test/support/nats.ts';
import { cleanUp } from '../../../test/support/scratch.ts';
import { beginUpload, takeSnapshot } from './snapshots.ts';

const EVENTS = 'SIGNALBOX_EVENTS';

test('an upload goes on when our server has not yet heard of its subject', async () => {
  const nats = await connectToNats({ url: [(await startNats()).url] }, 'test');
  cleanUp(() => nats.close());
  const { streams } = await jetstreamManager(nats);
  await streams.add({ name: EVENTS, subjects: ['events'] });
  await jetstream(nats).publish('events', 'one');
  const parts: any[] = [];
  for await (const part of takeSnapshot(nats, EVENTS)) parts.push(part);
  const [{ config, state }, ...chunks] = parts;
  await streams.delete(EVENTS);

  const upload = await beginUpload(nats, { config, state });
  const request = nats.request.bind(nats);
  vi.spyOn(nats, 'request').mockImplementationOnce((_subject, ...rest) => request('unheard', ...rest));
  for (const { base64 } of chunks) await upload.send(Buffer.from(base64, 'base64'));
  await upload.finish();

  expect((await streams.getMessage(EVENTS, { seq: 1 }))?.string()).toBe('one');
});
