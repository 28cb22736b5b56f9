import { once } from 'node:events';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { drainer } from './drain.ts';

test('a client that never begins its TLS handshake holds up a closing server only for the grace', async () => {
  const server = createServer();
  const drain = drainer(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = connect((server.address() as any).port, '127.0.0.1');
  onTestFinished(() => void client.destroy());
  const [socket] = await once(server, 'connection');

  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  drain();
  const closed = once(server.close(), 'close');
  vi.advanceTimersByTime(4999);
  expect(socket.destroyed).toBe(false);
  vi.advanceTimersByTime(1);
  expect(socket.destroyed).toBe(true);
  await closed;
});
