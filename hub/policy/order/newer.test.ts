import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bringsNews, standingOf } from './newer.ts';

test('two places agree on which is newer, unless each was told that the other is the head', () => {
  const commit = fc.constantFrom('a', 'b', 'c', undefined);
  const place = fc.record({
    order: fc.nat(2),
    arrival: fc.nat(2),
    isPart: fc.boolean(),
    commit,
    head: commit,
  });
  const opposite = { newer: 'older', older: 'newer', beside: 'beside' };
  fc.assert(
    fc.property(place, place, (one, other) => {
      fc.pre(!(one.head === other.commit && other.head === one.commit));
      expect(standingOf(other, one)).toBe(opposite[standingOf(one, other)]);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

/** "A1" is the alert A, firing since minute 1, and "a1" is its end. */
const notification = (text: string): any[] =>
  text.split(' ').map(([name, minute]) => ({
    labels: { name: name.toUpperCase() },
    starts_at: `2026-03-01T10:0${minute}:00.000Z`,
    status: name === name.toUpperCase() ? 'firing' : 'resolved',
  }));

test.each([
  ['an alert that was silenced from its start', ['A2', 'a2'], 'B1', true],
  ['an alert that was silenced for a while', ['A2 B1', 'a2'], 'B1', true],
  ['the end of an alert that the group still shows', ['a2', 'B1'], 'b1', true],
  ['the start of an alert whose end is known', ['a2'], 'A2', false],
  ['the start of an alert whose end an earlier notification told', ['a1 B2', 'b2'], 'A1', false],
  ['an earlier round of an alert', ['A5'], 'a1', false],
  ['a part of what the group already shows', ['A1 B2'], 'A1', false],
  ['an end that the group has left behind', ['b2'], 'a1 B2', false],
])('%s: after %j, is %s news? %s', (_, heard, late, isNews) => {
  expect(bringsNews(notification(late), heard.toReversed().map(notification))).toBe(isNews);
});
