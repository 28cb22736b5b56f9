import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { renderPlain } from '../../adapters/kit/markup/plain.ts';
import { forStrangers } from '../../hub/policy/access/audience.ts';
import { Unavailable } from '../../schemas/errors.ts';
import { TestRepository } from '../../test/support/git.ts';
import { scratchDir } from '../../test/support/scratch.ts';
import { modelSaying } from '../../test/support/tool-hub.ts';
import { build, failure, triage } from '../../test/support/triage.ts';
import { composeReport } from '../../text/compose.ts';

const cart = (sum) => `export function total(items) {\n  return items.reduce((sum, item) => ${sum}, 0);\n}\n`;
const cartTest =
  "import { total } from '../src/cart.js';\n\ntest('adds up', () => {\n  expect(total(items)).toBe(30);\n});\n";
const addsUp = {
  class_name: 'test/cart.test.js',
  name: 'adds up',
  message: 'expected 10 to be 30 on db.internal',
  details:
    'AssertionError: expected 10 to be 30 on db.internal\n    at /var/jenkins/ws/test/cart.test.js:4:24\n    at node:internal/run:1:1',
};
const text = (report) => renderPlain(composeReport(report));

function regression() {
  const repository = new TestRepository(
    { files: { 'src/cart.js': cart('sum + item.price * item.count'), 'test/cart.test.js': cartTest } },
    { files: { 'src/cart.js': cart('sum + item.price') }, message: 'Simplify the total', author: 'Bo' },
    { files: { 'README.md': 'A shop\n' }, message: 'Add a readme' },
  );
  const [green, culprit, head] = repository.commits;
  const event = build(2, { commit: head, failures: [addsUp], url: 'https://ci.internal/2' });
  return {
    repository,
    culprit,
    run: (answers = {}) =>
      triage(event, { answers, repository, history: [build(1, { commit: green, ran: 'unlisted' })] }),
  };
}

test('a regression gets its assertion, its source line, its commit and a patch that undoes it', async () => {
  const { repository, culprit, run } = regression();
  const report = await run();

  expect(report).toMatchObject({ verdict: 'new', findings: [{ file: 'test/cart.test.js', line: 4 }] });
  expect(report.suspects[0].commit).toBe(culprit);
  expect(text(report)).toContain('expected 10 to be 30');
  expect(text(report)).toContain('> 4 |   expect(total(items)).toBe(30);');
  expect(await run()).toEqual(report);

  const patch = join(scratchDir(), 'undo.patch');
  writeFileSync(patch, report.suggestions[0].content);
  repository.git('apply', patch);
  expect(repository.git('diff', repository.commits[0], '--', 'src')).toBe('');
});

test('strangers see the verdict, the names and the source, but no message, path or link of the build', async () => {
  const shown = text(forStrangers(await regression().run()));
  expect(shown).toMatch(/Likely this change.*adds up.*expect\(total.*Simplify the total/s);
  expect(shown).not.toMatch(/internal|jenkins|expected 10/);
});

test("a model's explanation and patch are added, marked as its own and kept from strangers", async () => {
  const { run } = regression();
  const patch = (await run()).suggestions[0].content;
  const report = await run(
    modelSaying({ explanation: 'The count is ignored.', file: 'src/cart.js', line: 2, patch }),
  );
  expect(report.findings.at(-1)).toMatchObject({
    message: 'The count is ignored.',
    line: 2,
    origin: 'model',
  });
  expect(report.suggestions.map(({ origin }) => origin)).toEqual(['model', 'repository']);
  expect(text(forStrangers(report))).not.toContain('model');
});

test('what a model makes up is left out, and the evidence stays', async () => {
  const { run } = regression();
  const plain = await run();
  const patch = plain.suggestions[0].content.replace('export function', 'function');
  for (const madeUp of [
    { file: 'src/tax.js' },
    { file: 'src/cart.js', line: 90 },
    { patch },
    { explanation: 'See 12ab34c.' },
    { explanation: 'See src/cart.js:90.' },
  ])
    expect(await run(modelSaying({ explanation: 'Wrong sum.', ...madeUp }))).toEqual({
      ...plain,
      evidence: [...plain.evidence, expect.objectContaining({ title: 'The model failed' })],
    });
});

test('a flaky test does not hide a compile error in a changed file', async () => {
  const repository = new TestRepository(
    { files: { 'README.md': '' } },
    { files: { 'src/tax.c': 'item first;\n' } },
  );
  const [base, commit] = repository.commits;
  const failures = [failure('total')];
  const verdictWith = async (log) =>
    (
      await triage(build(1, { pr: 7, base, commit, failures, log }), {
        repository,
        history: [build(1, { flaky: failures })],
      })
    ).verdict;
  expect(await verdictWith('1 test failed\n')).toBe('flaky');
  expect(await verdictWith("src/tax.c:1:1: error: unknown type name 'item'\n")).toBe('new');
});

test("a build's final result is silent if its uploads have said it all", async () => {
  const history = [build(1, { failures: [failure('total')], part: 'a' })];
  const isSilent = async (failures) => (await triage(build(1, { failures }), { history })).silent;
  expect(await isSilent([])).toBe(true);
  expect(await isSilent([failure('total')])).toBe(true);
  expect(await isSilent([failure('total'), failure('tax')])).toBeUndefined();
});

test('strangers see nothing of a log', async () => {
  const report = await triage(
    build(1, { failures: [], log: 'fatal: Could not resolve host: git.internal\n' }),
  );
  expect(text(report)).toContain('git.internal');
  expect(text(forStrangers(report))).not.toContain('git.internal');
});

test('a hundred failures with one cause are one finding', async () => {
  const failures = Array.from({ length: 100 }, (_, n) => failure(`case${n}`, `no table "orders_${n}"`));
  const { findings } = await triage(build(1, { failures }));
  expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining('and 97 more')]);
});

test('a hundred causes with long messages fit on a screen, the new one first', async () => {
  const old = Array.from({ length: 99 }, (_, n) =>
    failure(`old${n}`, `${'x'.repeat(n)} ${'bad\n'.repeat(500)}`),
  );
  const event = build(1, { pr: 7, failures: [...old, failure('fresh', 'wrong\n'.repeat(500))] });
  const report = await triage(event, { history: [build(1, { failures: old, ran: ['fresh'] })] });
  expect(report.title).toBe('Likely this change: `CartTest.fresh` failed');
  expect(text(report)).toMatch(/Already broken: .* and 96 more/);
  expect(text(report).split('\n').length).toBeLessThan(35);
});

test("a test's name cannot leave its code span", async () => {
  const { title } = await triage(build(1, { failures: [failure('a` @all\n`b')] }));
  expect(title.match(/`/g)).toHaveLength(2);
});

test('a green build is all clear, and names the tests that needed a rerun', async () => {
  expect(await triage(build(1))).toMatchObject({
    title: '120 tests passed',
    verdict: 'passed',
    all_clear: true,
  });
  expect((await triage(build(1, { flaky: [failure('total')] }))).title).toContain(
    '`CartTest.total` only on a rerun',
  );
});

test('an aborted build leaves the comment as it is', async () => {
  const report = await triage(build(1, { result: 'aborted' }));
  expect(report.silent).toBe(true);
  expect(report.all_clear).toBeUndefined();
});

test('a temporary failure of a tool fails the run, so that it is tried again', async () => {
  const answers = { test_history: () => Promise.reject(new Unavailable('busy')) };
  await expect(triage(build(1, { failures: [addsUp] }), { answers })).rejects.toThrow(Unavailable);
});
