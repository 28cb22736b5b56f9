import { beforeAll, expect, test, vi } from 'vitest';
import { DAY, HOUR, jumpDate, passTime } from '../test/support/clock.ts';
import { type TestJournal, testStore } from '../test/support/journal.ts';
import { awaitingApproval } from './pipeline/runs/approvals/notice.ts';
import { Quotas } from './policy/limits/quotas.ts';
import { Term } from './queue/ownership/term.ts';
import { Scheduler } from './queue/scheduler.ts';
import { Slots } from './queue/slots.ts';
import { deferred, skipped } from './queue/steps.ts';
import { approvals } from './server/operations/approvals.ts';

let hub: TestJournal;
beforeAll(async () => {
  hub = await (await testStore()).open();
});

test('work that was put off while the date was a day ahead waits only as long as it was meant to', async () => {
  jumpDate(DAY);
  const trace = await hub.begin('put off');
  await hub.journal.appendAndIndex(deferred(hub.index.tasks.ofTrace(trace)[0], 'a limit', Date.now() + 20));
  vi.useRealTimers();

  const perform = async (task) => skipped(task, 'done');
  const worker = { groupOf: () => 'all', concurrency: () => 1, perform } as const;
  const term = new Term(() => true);
  const running = new Scheduler(
    { ...hub, slots: new Slots() },
    undefined,
    { runs: worker } as any,
    term,
  ).run();
  await expect.poll(() => hub.index.traces.outcomeOf(trace)).toBe('skipped');
  term.end();
  await running;
});

test('a limit that was used up while the date was a day ahead holds nothing back for that day', async () => {
  const quotas = new Quotas(hub);
  const quota = { of: ['alerts'], limit: 1, windowMs: HOUR };
  const tomorrow = Date.now() + DAY;
  await quotas.take(tomorrow, quota);

  expect((await quotas.take(tomorrow, quota))?.until).toBeLessThanOrEqual(Date.now() + HOUR);
  expect(await quotas.take(Date.now(), quota)).toBeUndefined();
});

test.for([730, -730])('an approval waits its three days, though the date jumps by %i', async (days) => {
  await hub.sealer.sealEverything();
  const trace = await hub.begin(`asks ${days}`);
  const [time, expires] = [0, 3 * DAY].map((ms) => new Date(Date.now() + ms).toISOString());
  const request: any = { kind: 'approval_request', route: 'main', key: 'key', time, expires };
  const run: any = { event: { type: 'deployment', source: {}, refs: {} }, route: { reply: [] } };
  await hub.journal.appendAndIndex(awaitingApproval(hub, hub.index.tasks.ofTrace(trace)[0], run, request));
  vi.spyOn(hub.chores, 'repeat').mockImplementation(async ({ name, run }) => {
    if (name === 'expire approvals') await run();
  });
  async function outcomeAfterUpkeep() {
    await approvals(hub).lead?.({} as any);
    return hub.index.traces.outcomeOf(trace);
  }

  jumpDate(days * DAY);
  expect(await outcomeAfterUpkeep()).toBe('waiting');
  passTime(3 * DAY);
  expect(await outcomeAfterUpkeep()).toBe('pending');
});
