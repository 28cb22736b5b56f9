import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../../test/support/clock.ts';
import { cleanUp, scratchDir } from '../../../test/support/scratch.ts';
import { Index } from './index.ts';

const NOW = Date.now();

function opened() {
  const index = new Index(join(scratchDir(), 'index.db'));
  cleanUp(() => index.close());
  return index;
}

function fill(index: Index, times: number[]) {
  index.clear();
  for (const [at, time] of times.entries()) {
    const label = {
      trace: `t${at + 1}`,
      id: 'event',
      time,
      kinds: [],
      opens: { type: 'deployment' },
      refs: ['j1'],
    };
    index.add({ stream: 'events', sequence: at + 1 }, 'digest', label as any);
  }
}

test("a period's messages are all found, however the clock has jumped", () => {
  const index = opened();
  const time = fc.integer({ min: -50, max: 50 }).map((hours) => NOW + hours * HOUR);
  fc.assert(
    fc.property(fc.array(time, { maxLength: 20 }), time, time, (times, since, until) => {
      fill(index, times);
      const spans = index.messages.spans('events', since, until);
      expect(times.map((_, at) => spans.some(({ after, through }) => after <= at && at < through))).toEqual(
        times.map((each) => since <= each && each < until),
      );
      expect(index.traces.find({ since, limit: 99 })).toHaveLength(
        times.filter((each) => each >= since).length,
      );
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('traces from a clock that was ahead do not stay the newest', () => {
  const index = opened();
  fill(index, [NOW - HOUR, NOW + 730 * DAY, NOW + 731 * DAY, NOW]);
  expect(index.traces.find({ refs: ['j1'], limit: 2 }).map(({ trace }) => trace)).toEqual(['t4', 't3']);
});
