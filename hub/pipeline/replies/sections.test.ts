import fc from 'fast-check';
import { expect, test } from 'vitest';
import { goneQuiet, mergeReport, type SeriesState } from './sections.ts';

const incoming = (order: number, { part = '', clear = false, arrival = order, ...rest }: any = {}) => ({
  order,
  arrival,
  report: { trace: `${order}/${part}/${arrival}`, route: 'triage', part, clear },
  ...rest,
});
const mergeAll = (reports: any[]) =>
  reports.reduce<SeriesState | undefined>((state, report) => mergeReport(state, report) ?? state, undefined);

test('in whatever order reports come, and however often, the last build is what shows', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(9), { minLength: 1 }), (orders) => {
      expect(mergeAll(orders.map((order) => incoming(order)))?.reports).toEqual([
        incoming(Math.max(...orders)).report,
      ]);
    }),
    { seed: 1 },
  );
});

test("a build's green upload never hides its red one", () => {
  const uploads = [
    incoming(1, { part: 'a', clear: true }),
    incoming(1, { part: 'b' }),
    incoming(1, { clear: true }),
  ];
  fc.assert(
    fc.property(fc.shuffledSubarray(uploads, { minLength: 3 }), (shuffled) => {
      expect(mergeAll(shuffled)?.reports).toEqual([uploads[1].report]);
    }),
    { seed: 1 },
  );
});

test('of two outcomes of one build, the one that arrived last counts', () => {
  const [green, red] = [incoming(1, { clear: true, arrival: 1 }), incoming(1, { arrival: 2 })];

  expect(mergeAll([green, red])?.reports).toEqual([red.report]);
  expect(mergeAll([red, green])?.reports).toEqual([red.report]);
});

test('a rebuild of an older commit does not replace the report on the newest', () => {
  const newest = incoming(2, { commit: 'bbbbbbb', head: 'bbbbbbb' });

  expect(mergeAll([newest, incoming(3, { commit: 'aaaaaaa', head: 'bbbbbbb' })])?.reports).toEqual([
    newest.report,
  ]);
});

test('the first build of a job that was made again replaces the old job’s last, but a delayed reply does not', () => {
  const old = incoming(5, { commit: 'aaaaaaa', head: 'aaaaaaa', arrival: 1 });
  const remade = incoming(1, { commit: 'bbbbbbb', head: 'bbbbbbb', arrival: 2 });
  const next = incoming(6, { commit: 'bbbbbbb', head: 'bbbbbbb', arrival: 2 });

  expect(mergeAll([old, remade])?.reports).toEqual([remade.report]);
  expect(mergeAll([next, old])?.reports).toEqual([next.report]);
});

test("the newest commit's report replaces a rebuild of an older one that was answered first", () => {
  const newest = incoming(2, { commit: 'bbbbbbb', head: 'bbbbbbb' });

  expect(mergeAll([incoming(3, { commit: 'aaaaaaa', head: 'bbbbbbb' }), newest])?.reports).toEqual([
    newest.report,
  ]);
});

test("of a build's green uploads, the last to arrive shows, since it speaks for them all", () => {
  const [first, last] = [1, 2].map((arrival) => incoming(1, { part: `${arrival}`, clear: true, arrival }));
  expect(mergeAll([first, last])?.reports).toEqual([last.report]);
  expect(mergeAll([last, first])?.reports).toEqual([last.report]);
});

test('only the last report of a build can go quiet, and the next one ends that', () => {
  const upload = (order: number, arrival: number, clear: boolean) => ({
    order,
    arrival,
    mayGoQuiet: clear,
    report: { trace: `${arrival}`, route: 'triage', part: `${arrival}`, clear },
  });
  const [red, first, second] = [upload(1, 1, false), upload(2, 2, true), upload(2, 3, true)];
  const waiting = mergeReport(mergeReport(undefined, red), first);
  const quiet = goneQuiet(waiting, first.report);
  expect(quiet).toMatchObject({ isQuiet: true, earlier: [red.report] });

  const resumed = mergeReport(quiet, second);
  expect(resumed).toEqual({ order: 2, arrival: 3, earlier: [red.report], reports: [second.report] });
  expect(goneQuiet(resumed, first.report)).toBeUndefined();
  expect(goneQuiet(mergeReport(waiting, upload(2, 4, false)), first.report)).toBeUndefined();
});
