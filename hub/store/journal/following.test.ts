import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'libsql';
import { expect, test, vi } from 'vitest';
import { Unavailable } from '../../../schemas/errors.ts';
import { testStore } from '../../../test/support/journal.ts';
import { cleanUp } from '../../../test/support/scratch.ts';
import { createLog } from '../../basics/log.ts';
import { Term } from '../../queue/ownership/term.ts';
import { Scheduler } from '../../queue/scheduler.ts';
import { Slots } from '../../queue/slots.ts';
import { nextStep } from '../../queue/steps.ts';
import { Index } from '../index/index.ts';
import { Journal } from './journal.ts';

const PAGE = 4096;

test('an event whose indexing fails half way still gets its task, and no task is performed twice', async () => {
  const hub = await (await testStore()).open();
  const performed: string[] = [];
  const worker = {
    groupOf: () => '',
    concurrency: () => 1,
    async perform(task) {
      performed.push(task.trace);
      return nextStep(task, { state: 'done' }, []);
    },
  };
  const term = new Term(() => true);
  void new Scheduler({ ...hub, slots: new Slots() }, undefined, { runs: worker } as any, term).run();
  cleanUp(() => term.end());
  const first = await hub.begin('first');
  await expect.poll(() => hub.index.traces.outcomeOf(first)).toBe('reported');

  vi.spyOn(hub.index.tasks, 'add').mockImplementationOnce(() => {
    throw new Error('half way');
  });
  const second = hub.keyring.hash('second');
  const lookUps: unknown[] = [];
  hub.index.once('failure', () =>
    Promise.resolve(second)
      .then((trace) => hub.index.traces.get(trace))
      .catch((error) => lookUps.push(error)),
  );
  // It is on disk, whether or not the wait for the index fails.
  await hub.begin('second').catch(() => {});

  await expect.poll(() => hub.index.traces.outcomeOf(second)).toBe('reported');
  expect(performed).toEqual([first, second]);
  expect(lookUps).toEqual([expect.any(Unavailable)]);
});

test('whichever page of the index is zeroed, the hub starts and comes to give the same answers', async () => {
  const { open, dir } = await testStore();
  const hub = await open();
  await hub.erase(await hub.write('erased'));
  const traces = [await hub.begin('pending'), await hub.finish(await hub.begin('done'))];
  const answersOf = (index: Index) => [
    index.tasks.inState('pending'),
    index.traces.find({ limit: 9, type: 'deployment' }),
    index.traces.find({ limit: 9, refs: ['cdone'] }),
    traces.map((trace) => [index.messages.ofTrace(trace), index.tasks.ofTrace(trace)]),
  ];
  async function answersFrom(file: string) {
    const index = new Index(file);
    const journal = await Journal.open(hub.store, hub.keyring, index, createLog('silent'));
    const answers = await vi.waitFor(() => answersOf(index), { timeout: 20_000, interval: 10 });
    journal.close();
    index.close();
    return answers;
  }

  // The driver's close leaves the pages in the log until its statements are collected.
  const sound = join(dir, 'sound.db');
  const expected = await answersFrom(sound);
  const copy = join(dir, 'copy.db');
  for (const suffix of ['', '-wal']) writeFileSync(copy + suffix, readFileSync(sound + suffix));
  new Sqlite(copy).exec('PRAGMA wal_checkpoint(TRUNCATE)');
  const bytes = readFileSync(copy);
  expect(bytes.length / PAGE).toBeGreaterThan(10);

  await Promise.all(
    Array.from({ length: bytes.length / PAGE }, async (_, page) => {
      const file = join(dir, `${page}.db`);
      writeFileSync(file, Buffer.from(bytes).fill(0, page * PAGE, (page + 1) * PAGE));
      expect(await answersFrom(file)).toEqual(expected);
    }),
  );
});
