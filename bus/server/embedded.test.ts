import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, test, vi } from 'vitest';
import { cleanUp, scratchDir } from '../../test/support/scratch.ts';
import { startEmbeddedServer } from './embedded.ts';
import { provideNatsServer } from './install.ts';

/** A server for a pool of workers has run and stopped, and something else holds its port. */
async function withPortHeld() {
  const warn = vi.fn();
  const program = await provideNatsServer(console.error);
  const options = { program, dir: scratchDir(), agents: [], visitors: [], pools: ['far'], warn };
  async function startAndStop() {
    const server = await startEmbeddedServer(options);
    await server.stop();
    return Number(new URL(server.hubLogin.url[0]).port);
  }
  const port = await startAndStop();
  const holder = createServer().listen(port, '127.0.0.1');
  await once(holder, 'listening');
  cleanUp(() => holder.close());
  return { port, holder, warn, startAndStop };
}

test("the workers' port is kept although the last server is slow to let go of it", async () => {
  const { port, holder, warn, startAndStop } = await withPortHeld();
  setTimeout(() => holder.close(), 300);

  expect(await startAndStop()).toBe(port);
  expect(warn).not.toHaveBeenCalled();
});

test('a port that another program keeps is given up, and the log names the new one', async () => {
  const { port, warn, startAndStop } = await withPortHeld();
  const moved = await startAndStop();

  expect(warn).toHaveBeenCalledWith(expect.stringContaining(`port ${port}, so NATS moved to ${moved}`));
});
