import { afterEach, expect, test, vi } from 'vitest';
import { Refused, Unavailable } from '../../../schemas/errors.ts';
import { HOUR } from '../../policy/limits/quotas.ts';
import { rerunOnce } from './reruns.ts';

afterEach(() => vi.useRealTimers());

function withBudget(rerunsPerDay: number) {
  const stored = new Map();
  const update = async (name, change) => stored.set(name, change(stored.get(name))).get(name);
  const call = vi.fn(async () => ({ started: true }));
  const parts: any = {
    setup: { names: { idOf: (_, name) => name } },
    keyring: { hash: (...words) => words.join() },
    state: { table: () => ({ update }) },
    toolbox: { call },
  };
  let traces = 0;
  async function ask(commit: string, { trace = `${++traces}`, project = 'shop', ...build }: any = {}) {
    const event = { trace_id: trace, refs: { commit, build: { job: 'unit', ...build } } };
    return (await rerunOnce(parts, { project: { name: project, gate: { rerunsPerDay } }, event } as any))
      .started;
  }
  return { ask, call };
}

test('a job gets one re-run for each commit, and a second attempt gets none', async () => {
  const { ask, call } = withBudget(9);
  expect(await Promise.all([ask('a'), ask('a')])).toEqual([true, false]);
  expect([await ask('a', { job: 'e2e' }), await ask('b'), await ask('c', { attempt: 2 })]).toEqual([
    true,
    true,
    false,
  ]);
  expect(call).toHaveBeenCalledTimes(3);
});

test("the budget is a project's, and of the last 24 hours", async () => {
  vi.useFakeTimers();
  const { ask } = withBudget(1);
  expect([await ask('a'), await ask('b'), await ask('b', { project: 'site' })]).toEqual([true, false, true]);
  vi.advanceTimersByTime(23 * HOUR);
  expect(await ask('b')).toBe(false);
  vi.advanceTimersByTime(2 * HOUR);
  expect([await ask('a'), await ask('b')]).toEqual([false, true]);
  expect(await withBudget(0).ask('a')).toBe(false);
});

test('a re-run that was refused, or that someone else had started, is neither claimed nor paid for', async () => {
  const { ask, call } = withBudget(1);
  call.mockRejectedValueOnce(new Refused('no right')).mockResolvedValueOnce({ started: false });
  await expect(ask('a')).rejects.toThrow('no right');
  expect([await ask('b'), await ask('c')]).toEqual([false, true]);
});

test('a re-run whose answer was lost is paid for once', async () => {
  const { ask, call } = withBudget(2);
  call.mockRejectedValueOnce(new Unavailable('timed out')).mockResolvedValueOnce({ started: false });
  await expect(ask('a', { trace: 'lost' })).rejects.toThrow('timed out');
  expect(await ask('a', { trace: 'lost' })).toBe(true);
  expect([await ask('a'), await ask('b'), await ask('c')]).toEqual([false, true, false]);
});
