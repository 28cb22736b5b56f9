import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { completeEvent } from '../../../agents/kit/testing.ts';
import { connectToNats } from '../../../bus/connect.ts';
import { Link } from '../../../bus/link.ts';
import { connectToTools, serveTools } from '../../../bus/mcp.ts';
import { WORK_SERVICE } from '../../../bus/protocol.ts';
import { NatsClientTransport, NatsServerTransport } from '../../../bus/transport.ts';
import { startNats } from '../../../test/support/nats.ts';
import { cleanUp } from '../../../test/support/scratch.ts';
import { RemoteAgent } from './remote-agent.ts';

const program = { name: 'test', version: '1' };

/** An agent with one run in hand, whose broker answers with the agent's name. */
async function runInHand(nats: any, agent: string) {
  const options = { nats, agent, key: randomBytes(32), onForgery() {} };
  const link = new Link({ ...options, side: 'agent' });
  const remote = new RemoteAgent(new Link({ ...options, side: 'hub' }), 'own');
  await remote.start();
  let held: any;
  const call = ({ meta }: any) => new Promise((finish) => (held = { meta, finish }));
  await serveTools(program, { list: () => [], call }, new NatsServerTransport(link, WORK_SERVICE));

  const running = remote.run({
    event: completeEvent({ type: 'review_code' }),
    grant: { supported: [] } as any,
    writes: false,
    timeoutMs: 60_000,
    signal: new AbortController().signal,
    call: async () => agent,
  });
  await expect.poll(() => held).toBeDefined();
  const broker = await connectToTools(program, new NatsClientTransport(link, held.meta.broker), 30_000);
  return {
    token: held.meta.run_token,
    callWith: (run_token: string) => broker.call({ name: 'clock', arguments: {}, meta: { run_token } }, {}),
    async finish() {
      held.finish({ version: '1', report: { title: 'done' } });
      await running;
    },
  };
}

test("on the bus, a run's token works for no other agent, and not after its run", async () => {
  const nats = await connectToNats({ url: [(await startNats()).url] }, 'test');
  cleanUp(() => nats.close());
  const [mine, other] = await Promise.all([runInHand(nats, 'mine'), runInHand(nats, 'other')]);

  expect(await mine.callWith(mine.token)).toBe('mine');
  await expect(mine.callWith(other.token)).rejects.toThrow('this run token is not valid');
  await Promise.all([mine.finish(), other.finish()]);
  await expect(mine.callWith(mine.token)).rejects.toThrow('its run is over');
});
