import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterEach, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { Refused, Unavailable } from '../../schemas/errors.ts';
import { startNats } from '../../test/support/nats.ts';
import { cleanUp } from '../../test/support/scratch.ts';
import { connectToNats } from '../connect.ts';
import { Link } from '../link.ts';
import { WorkerPool } from './pool.ts';
import { type Work, Worker } from './worker.ts';

const key = randomBytes(32);
let url: string;

beforeAll(async () => {
  ({ url } = await startNats());
});
beforeEach(() => void vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] }));
afterEach(() => void vi.useRealTimers());

/** A pool of its own on the real server. Heartbeats come only when the test lets time pass. */
async function scene() {
  const name = randomBytes(4).toString('hex');
  const connections: any[] = [];
  async function linkFor(side: 'hub' | 'worker', signingKey = key) {
    const nats = await connectToNats({ url: [url] }, side);
    cleanUp(() => nats.close());
    connections.push(nats);
    return { nats, link: new Link({ nats, side, pool: name, key: signingKey, onForgery() {} }) };
  }
  async function pass(seconds: number) {
    for (let step = 0; step <= seconds * 4; step++) {
      if (step > 0) vi.advanceTimersByTime(250);
      for (const nats of [...connections, ...connections, ...connections])
        if (!nats.isClosed()) await nats.flush();
    }
  }
  const hub = await linkFor('hub');
  const pool = new WorkerPool(name, hub.link);
  await pass(0);
  return {
    hub,
    pool,
    pass,
    async join(work: Work, { slots = 1, signingKey = key } = {}) {
      const { nats, link } = await linkFor('worker', signingKey);
      const worker = new Worker(link, slots, work);
      await pass(0);
      return { nats, link, worker };
    },
    /** Gives the result, or the error. */
    run: (job: unknown, { read = async function* (): any {}, signal = new AbortController().signal } = {}) =>
      pool.run(job, { read, signal }).catch((error) => error),
  };
}

/** Work that ends when it is told to, or when it is given up. */
function held() {
  const jobs: { signal: AbortSignal; finish(result: unknown): void }[] = [];
  const work: Work = (_, { signal }) =>
    new Promise((finish) => {
      jobs.push({ signal, finish });
      void once(signal, 'abort').then(finish);
    });
  return { jobs, work };
}

test('an input of any size arrives whole, as often as it is read', async () => {
  const { join, run } = await scene();
  await join(
    async (name: any, { read }) =>
      Promise.all([1, 2].map(async () => (await buffer(read(name))).toString('base64'))),
    { slots: 2 },
  );
  const sizes = fc.array(fc.constantFrom(0, 1, 65_536, 262_144, 700_000), { maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(sizes, async (lengths) => {
      const parts = lengths.map((length) => randomBytes(length));
      const read = async function* () {
        yield* parts;
      };
      const whole = Buffer.concat(parts).toString('base64');
      expect((await run('tree', { read })).map((copy) => copy === whole)).toEqual([true, true]);
    }),
    { seed: 1, numRuns: 10 },
  );
});

test('a job waits for a free slot, however long, and a worker that leaves finishes its own', async () => {
  const { join, run, pass, pool } = await scene();
  const { jobs, work } = held();
  const { worker } = await join(work);
  const results = [run(1), run(2)];
  await pass(10);
  expect([jobs.length, pool.workers]).toMatchObject([1, [{ busy: 1, slots: 1 }]]);

  const left = worker.drain();
  jobs[0].finish('first');
  await left;
  await join(async () => 'second');
  await pass(1);
  expect(await Promise.all(results)).toEqual(['first', 'second']);
  expect([jobs.length, pool.workers.length]).toEqual([1, 1]);
});

test('a job whose worker falls silent goes to another, but not for ever', async () => {
  const { join, run, pass } = await scene();
  const { jobs, work } = held();
  let dying = await join(work);
  const result = run(1);
  for (let count = 0; count < 3; count++) {
    await pass(1);
    await dying.nats.close();
    dying = await join(work);
    await pass(8);
  }
  expect(await result).toMatchObject({ name: 'Unavailable', message: expect.stringContaining('3 workers') });
  expect(jobs.map(({ signal }) => signal.aborted)).toEqual([true, true, true]);
});

test('a job begins again when one of its messages is lost', async () => {
  const { join, run, pass, hub } = await scene();
  await join(async (_, { read }) => String(await buffer(read('tree'))));
  let readings = 0;
  async function* read() {
    if (readings++ === 0) vi.spyOn(hub.link, 'send').mockImplementationOnce(() => {});
    yield Buffer.from('whole');
  }
  const result = run(1, { read });
  await pass(3);
  expect([await result, readings]).toEqual(['whole', 2]);
});

test('a worker stops a job that is cancelled, or whose hub has gone', async () => {
  const { join, run, pass, hub } = await scene();
  const { jobs, work } = held();
  await join(work, { slots: 2 });
  const cancel = new AbortController();
  const cancelled = run(1, { signal: cancel.signal });
  void run(2);
  await pass(1);

  cancel.abort(new Error('superseded'));
  expect((await cancelled).message).toBe('superseded');
  await pass(0);
  expect(jobs.map(({ signal }) => signal.aborted)).toEqual([true, false]);
  await hub.nats.close();
  await pass(8);
  expect(jobs[1].signal.aborted).toBe(true);
});

test('a worker with another key gets nothing, so the pool has none', async () => {
  const { join, run, pass, pool } = await scene();
  const { jobs, work } = held();
  await join(work, { signingKey: randomBytes(32) });
  const result = run(1);
  await pass(8);
  expect(await result).toMatchObject({ name: 'Unavailable', message: expect.stringContaining('no worker') });
  expect([jobs, pool.workers]).toEqual([[], []]);
});

test("a refusal stays one, and an input that breaks off is the job's failure", async () => {
  const { join, run } = await scene();
  await join(
    async (job, { read }) => {
      if (job === 'read') return buffer(read('tree'));
      throw job === 'refuse' ? new Refused('no') : new Error('disk full');
    },
    { slots: 3 },
  );
  async function* read() {
    yield Buffer.from('half');
    throw new Error('git stopped');
  }
  expect(await run('refuse')).toBeInstanceOf(Refused);
  expect(await run('fail')).toBeInstanceOf(Unavailable);
  expect((await run('read', { read })).message).toBe('git stopped');
});
