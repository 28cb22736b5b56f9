import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Index } from './index.ts';

const ALL = { projects: ['shop'], since: 0 };
const label = (trace: string, id: string, rest: object): any => ({
  format: 1,
  trace,
  id,
  time: 1,
  key: '',
  kinds: [],
  project: 'shop',
  ...rest,
});
const opening = (trace: string) => label(trace, 'event', { opens: { type: 'test_result' } });
const report = (trace: string, answer: object = { verdict: 'v' }) =>
  label(trace, 'run', {
    kinds: ['report'],
    answer,
    tasks: [{ name: 'run:r', queue: 'runs', step: 1, state: 'done', route: 'r', target: 'mine', since: 1 }],
  });
const graded = (id: string, by: string, grade: string) =>
  label('a', id, { graded: { route: 'r', by, grade } });

function follow(index: Index, messages: [stream: any, label: any][]) {
  for (const [stream, each] of messages)
    index.add({ stream, sequence: (index.messages.last(stream)?.sequence ?? 0) + 1 }, '', each);
}

test('the latest mark outweighs the latest score, in whichever order the streams are followed', () => {
  const grades = fc.oneof(
    fc.tuple(fc.constant('person'), fc.constantFrom('right', 'wrong', 'none')),
    fc.tuple(fc.constant('events'), fc.constantFrom('right', 'wrong')),
  );
  const index = new Index(':memory:');
  fc.assert(
    fc.property(fc.array(grades, { maxLength: 5 }), fc.nat(5), fc.boolean(), (given, place, routine) => {
      index.clear();
      const messages = given.map(([by, grade], at): [string, any] => [
        'receipts',
        graded(`${at}`, by, grade),
      ]);
      messages.splice(place, 0, ['runs', report('a', { verdict: 'v', routine })]);
      follow(index, messages);

      const last = (by: string) => given.findLast(([each]) => each === by)?.[1];
      const mark = last('person') === 'none' ? undefined : last('person');
      const grade = mark ?? (routine ? undefined : (last('events') ?? 'unknown'));
      expect(index.answers.count(ALL)).toMatchObject(grade ? [{ grade, count: 1 }] : []);
    }),
    { seed: 1, numRuns: 40 },
  );
  index.close();
});

test('an answer goes when its trace expires, and a grade that outlasts it counts for nothing', () => {
  const index = new Index(':memory:');
  follow(index, [
    ['events', opening('a')],
    ['runs', report('a')],
  ]);
  index.forget(index.messages.ofTrace('a').slice(0, 1));
  follow(index, [['receipts', graded('late', 'person', 'wrong')]]);
  expect([index.answers.count(ALL), index.answers.ofTrace('a'), index.answers.someUnread(1)]).toEqual([
    [],
    [],
    [],
  ]);
  index.close();
});

test('pages neither skip nor repeat answers of the same moment', () => {
  const index = new Index(':memory:');
  follow(
    index,
    ['b', 'a', 'c'].map((trace) => ['runs', report(trace)]),
  );
  const first = index.answers.find(ALL, 2);
  expect([...first, ...index.answers.find(ALL, 2, first[1])].map(({ trace }) => trace)).toEqual([
    'c',
    'b',
    'a',
  ]);
  index.close();
});
