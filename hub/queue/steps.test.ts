import { expect, test } from 'vitest';
import { Unavailable } from '../../schemas/errors.ts';
import { forLosses, precautionsFor } from '../pipeline/runs/losses.ts';
import { failed, forADay, forRetries, type RetryRule } from './steps.ts';

const opened: any = { trace: 't', name: 'run:main', queue: 'runs', step: 0, state: 'pending', since: 0 };
const fail = (task: any, silentBeats: RetryRule): any =>
  failed(task, new Unavailable('away'), silentBeats, (value) => value).tasks?.[0];

function failuresUntilDead(task: any, silentBeats: RetryRule): number {
  const next = fail(task, silentBeats);
  return next.state === 'dead' ? 1 : 1 + failuresUntilDead(next, silentBeats);
}

test('outages and shared losses leave a run all of its retries, however old it is', () => {
  let task = opened;
  for (let count = 0; count < 8; count++) task = fail(fail(task, forADay), forLosses(false, 5));

  expect(failuresUntilDead(task, forRetries(5))).toBe(6);
  expect(fail(task, forRetries(5)).due - Date.now()).toBeLessThanOrEqual(500);
});

test('an outage is waited out for a day of pauses, which a retry by hand begins again', () => {
  let task = opened;
  let waited = 0;
  for (task = fail(task, forADay); task.state !== 'dead'; task = fail(task, forADay))
    waited += task.due - Date.now();

  expect(waited / 3_600_000).toBeCloseTo(24, 0);
  expect(fail({ ...task, state: 'pending', failures: 0 }, forADay).state).toBe('pending');
});

test('a lost run is kept more and more apart, and given more time only when it was alone', () => {
  const shared = fail(opened, forLosses(false, 5));
  const twice = fail(shared, forLosses(false, 5));
  const alone = fail(twice, forLosses(true, 5));

  expect([opened, shared, twice, alone].map(precautionsFor)).toEqual([
    { silentBeats: 6 },
    { silentBeats: 6, atMost: 4 },
    { silentBeats: 6, atMost: 1 },
    { silentBeats: 15, atMost: 1 },
  ]);
  expect(failuresUntilDead(twice, forLosses(true, 5))).toBe(3);
  expect(failuresUntilDead(opened, forLosses(false, 5))).toBe(12);
});
