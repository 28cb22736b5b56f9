import { expect, test } from 'vitest';
import { identify } from './restatement.ts';

/** A series whose events are given in the order of their source. */
function series(type: string) {
  const runs: any[] = [];
  const events = new Map<string, object>();
  const parts: any = {
    keyring: { hash: (...parts) => parts.join(' ') },
    journal: { read: async (trace) => [{ kind: 'event', event: events.get(trace) }] },
    index: {
      traces: { get: (trace) => events.get(trace) },
      tasks: { ofTrace: (id) => runs.filter(({ trace }) => trace === id) },
    },
  };
  const eventOf = ({ order = 1, commit = undefined, replaces = undefined }: any): any => ({
    type,
    refs: { commit },
    series: { order, replaces },
  });
  return {
    had(trace: string, { state = 'done', minutesAgo = 60, ...facts }: any = {}) {
      events.set(trace, eventOf(facts));
      runs.unshift({ trace, state, order: facts.order ?? 1, time: Date.now() - minutesAgo * 60_000 });
    },
    identify: (trace: string, facts = {}) => identify(parts, trace, eventOf(facts), runs),
  };
}

const group = () => series('incident_analysis');

test('the repeat of an alert that was answered is a duplicate, however late', async () => {
  const { had, identify } = group();
  had('firing');

  expect(await identify('firing')).toEqual({ known: 'firing' });
});

test('the repeat of an alert that a storm swallowed is news, once', async () => {
  const { had, identify } = group();
  had('firing', { state: 'skipped' });

  expect(await identify('firing')).toEqual({ fresh: 'again firing', order: 1 });
  had('again firing', { minutesAgo: 30 });
  expect(await identify('firing')).toEqual({ known: 'again firing' });
});

test('an alert that fires again after its end comes after that end, but a straggling copy does not', async () => {
  const [straggling, refired] = [group(), group()];
  for (const { had } of [straggling, refired]) had('firing');
  straggling.had('resolved', { order: 5, minutesAgo: 1 });
  refired.had('resolved', { order: 5, minutesAgo: 10 });

  expect(await straggling.identify('firing')).toEqual({ known: 'firing' });
  expect(await refired.identify('firing')).toEqual({ fresh: 'again firing', order: 5 });
});

test.each([
  ['pushed again later', { order: 3 }, { fresh: 'again A', order: 3 }],
  ['pushed again within the second', { order: 2, replaces: 'b' }, { fresh: 'again A', order: 2 }],
  ['only delivered again', { order: 1 }, { known: 'A' }],
  ['delivered again, from the same second as the next push', { order: 2 }, { known: 'A' }],
])('after another commit, one that is %s', async (_, facts, identified) => {
  const { had, identify } = series('review_code');
  had('A', { commit: 'a', order: 1 });
  had('B', { commit: 'b', order: 2 });

  expect(await identify('A', { commit: 'a', ...facts })).toEqual(identified);
  expect(await identify('B', { commit: 'b', order: 9 })).toEqual({ known: 'B' });
});
