import { expect, test } from 'vitest';
import { startNats } from '../test/support/nats.ts';
import { connectToNats, leaveNats } from './connect.ts';

test('a program leaves in good order although NATS has gone first', async () => {
  const server = await startNats();
  const nats = await connectToNats({ url: [server.url] }, 'worker');
  await server.kill();

  await leaveNats(nats);
  expect(nats.isClosed()).toBe(true);
});
