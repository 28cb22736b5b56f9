import { expect, test, vi } from 'vitest';
import { cleanUp } from '../../test/support/scratch.ts';
import { createLog } from '../basics/log.ts';
import { Index } from '../store/index/index.ts';
import { heldBack } from './holding.ts';
import { Term } from './ownership/term.ts';
import { Scheduler } from './scheduler.ts';
import { Slots } from './slots.ts';
import { nextStep } from './steps.ts';

const MINUTE = 60_000;

/** A real index, under a journal that is nothing but that index, on a clock that the test moves. */
function bench(perform: (task: any) => any, concurrency = () => 2) {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] });
  cleanUp(vi.useRealTimers);
  const index = new Index(':memory:');
  const slots = new Slots();
  const written: any[] = [];
  const write = ({ stream, ...label }: any) =>
    index.add({ stream, sequence: written.push(label) }, '', { kinds: [], time: Date.now(), ...label });
  const worker = { groupOf: () => '', concurrency, perform: async (task) => perform(task) };
  return {
    index,
    slots,
    written,
    arrive(trace: string, project: string, more: object = {}) {
      const task = {
        name: 'run',
        queue: 'runs',
        step: 0,
        state: 'pending',
        route: 'r',
        target: 'a',
        since: Date.now(),
      };
      write({
        stream: 'events',
        trace,
        id: 'event',
        project,
        opens: { type: 'deployment' },
        tasks: [{ ...task, ...more }],
      });
    },
    own(project: string) {
      const parts: any = {
        index,
        slots,
        journal: { append: async (entry) => write(entry) },
        log: createLog('silent'),
      };
      void new Scheduler(parts, project, { runs: worker } as any, new Term(() => true)).run();
    },
  };
}

const finishing = (performed: string[]) => (task) => {
  performed.push(task.trace);
  return nextStep(task, { state: 'done' }, []);
};

test('a long backlog is read a little at a time, in order, and holds up no other project', async () => {
  const performed: string[] = [];
  let limit = 0;
  const { index, slots, arrive, own } = bench(finishing(performed), () => limit);
  const backlog = Array.from({ length: 2000 }, (_, n) => `noisy${n}`);
  for (const [n, trace] of backlog.entries()) arrive(trace, 'noisy', { since: n });
  arrive('elsewhere', 'not-ours');
  const reads = vi.spyOn(index.tasks, 'firstIn');
  own('noisy');
  own('quiet');
  arrive('quiet', 'quiet');

  limit = 2;
  slots.wake();
  await vi.advanceTimersByTimeAsync(0);

  expect(performed.indexOf('quiet')).toBeLessThan(3);
  expect(performed.filter((trace) => trace !== 'quiet')).toEqual(backlog);
  expect(Math.max(...reads.mock.results.map(({ value }) => value.length))).toBeLessThan(100);
});

test('the backlogs of many routes are each read a little at a time too', async () => {
  const performed: string[] = [];
  const { index, arrive, own } = bench(finishing(performed), () => 2);
  for (let n = 0; n < 3000; n++) arrive(`trace${n}`, 'noisy', { since: n, route: `route${n % 5}` });
  const reads = vi.spyOn(index.tasks, 'firstIn');
  own('noisy');
  await vi.advanceTimersByTimeAsync(0);

  expect(performed).toHaveLength(3000);
  expect(Math.max(...reads.mock.calls.map(([, most]) => most))).toBeLessThan(400);
});

test('tasks that wait for a quota say so once, however often it opens and closes', async () => {
  let room = 10;
  let opens = Date.now();
  const performed: string[] = [];
  const { written, arrive, own } = bench((task) =>
    room-- > 0 ? finishing(performed)(task) : heldBack(task, 'the limit is reached', opens, 'runs'),
  );
  opens = Date.now() + MINUTE;
  own('shop');
  for (let n = 0; n < 200; n++) arrive(`t${n}`, 'shop');
  await vi.advanceTimersByTimeAsync(0);

  for (let window = 1; window < 20; window++) {
    expect(performed).toHaveLength(10 * window);
    [room, opens] = [10, opens + MINUTE];
    await vi.advanceTimersByTimeAsync(MINUTE);
  }

  expect(new Set(performed).size).toBe(200);
  expect(written.filter(({ records }) => records?.[0]?.kind === 'deferred')).toHaveLength(190);
});

test('a clock that goes back a day strands neither a backlog nor a retry', async () => {
  const performed: string[] = [];
  const { arrive, own } = bench(finishing(performed));
  arrive('waiting', 'shop');
  arrive('retry', 'shop', { due: Date.now() + MINUTE });

  vi.setSystemTime(Date.now() - 24 * 60 * MINUTE);
  own('shop');
  await vi.advanceTimersByTimeAsync(MINUTE - 1);
  expect(performed).toEqual(['waiting']);

  await vi.advanceTimersByTimeAsync(1);
  expect(performed).toEqual(['waiting', 'retry']);
});
