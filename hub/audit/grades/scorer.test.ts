import { expect, test } from 'vitest';
import { now } from '../../../schemas/records.ts';
import { Report } from '../../../schemas/report.ts';
import { testStore } from '../../../test/support/journal.ts';
import { build } from '../../../test/support/triage.ts';
import { refsOf } from '../../store/index/refs.ts';
import { recordGrade } from '../../store/journal/grades.ts';
import { TestHistory } from '../../store/test-history/history.ts';
import { Figures } from './figures.ts';
import { Scorer } from './scorer.ts';

test("hubs count an earlier version's reports, score each once, and see each other's marks", async () => {
  const store = await testStore({ projects: { shop: {} } });
  async function open(isOwner = true) {
    const hub = await store.open();
    const history = new TestHistory({
      ...hub,
      names: hub.setup.names,
      isFromStranger: async () => false,
    } as any);
    const scorer = new Scorer({ ...hub, ownership: { holds: () => isOwner } as any }, history);
    hub.index.on('label', scorer.hear);
    async function figures() {
      await hub.journal.caughtUp();
      while ((await scorer.readSome()) || (await scorer.scoreNext()));
      return new Figures(hub).of({ projects: ['shop'], since: 0 });
    }
    return { ...hub, figures };
  }
  const [one, other, bystander] = [await open(), await open(), await open(false)];

  /** Its report's label has no `answer`. */
  async function write(name: string, result: any, report: object) {
    const trace = one.keyring.hash(name);
    const common = { trace, project: 'shop' };
    const event = { ...result, trace_id: trace };
    await one.journal.append({
      ...common,
      stream: 'events',
      id: 'event',
      opens: { type: 'test_result' },
      refs: refsOf(one.keyring, event),
      records: [{ kind: 'event', time: now(), event }],
    });
    await one.journal.append({
      ...common,
      stream: 'runs',
      id: 'run:r.1',
      tasks: [{ name: 'run:r', queue: 'runs', step: 1, state: 'done', route: 'r', target: 'mine', since: 1 }],
      records: [
        { kind: 'report', time: now(), route: 'r', report: Report.parse({ title: name, ...report }) } as any,
      ],
    });
    return trace;
  }
  const commit = 'c'.repeat(40);
  const counts = (counts: object) => [
    { agent: 'mine', verdict: 'flaky', project: 'shop', right: 0, wrong: 0, unknown: 0, ...counts },
  ];

  const trace = await write('red', build(1, { commit, failures: [] }), { verdict: 'flaky' });
  expect(await one.figures()).toEqual(counts({ unknown: 1 }));
  await write('green', build(2, { commit }), { verdict: 'passed', all_clear: true });
  expect(await bystander.figures()).toEqual(counts({ unknown: 1 }));
  expect(await Promise.all([one.figures(), other.figures()])).toEqual([
    counts({ right: 1 }),
    counts({ right: 1 }),
  ]);

  await recordGrade(bystander, bystander.index.answers.ofTrace(trace)[0], { grade: 'wrong', user: 'ada' });
  for (const hub of [one, await open()]) {
    expect(await hub.figures()).toEqual(counts({ wrong: 1 }));
    expect(await hub.journal.read(trace, ['grade'])).toMatchObject([{ grade: 'right' }, { user: 'ada' }]);
  }
});
