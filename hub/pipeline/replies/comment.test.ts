import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderPlain } from '../../../adapters/kit/markup/plain.ts';
import { Report } from '../../../schemas/report.ts';
import { forStrangers } from '../../policy/access/audience.ts';
import { composeComment } from './comment.ts';
import { sizeOf } from './fit.ts';

const section = (report: object, job = 'unit'): any => ({
  agent: 'triage',
  event: { trace_id: 'f'.repeat(32), refs: { build: { job, number: 7 } } },
  report: Report.parse(report),
});

test('a comment keeps to its size, and always shows its first answer and its trace', () => {
  const long = fc.nat(5000).map((length) => 'x'.repeat(length));
  const report = fc.record({
    title: fc.constant('The answer'),
    summary: long,
    findings: fc.array(fc.record({ message: long }), { maxLength: 100 }),
    evidence: fc.array(fc.record({ title: long, code: long, items: fc.array(long) })),
  });
  fc.assert(
    fc.property(
      fc.array(report, { minLength: 1, maxLength: 12 }),
      fc.integer({ min: 600, max: 65_536 }),
      (reports, limit) => {
        const comment = composeComment(
          reports.map((each) => section(each)),
          limit,
        );
        expect(sizeOf(comment)).toBeLessThanOrEqual(limit);
        expect(renderPlain(comment)).toMatch(/^The answer\n[\s\S]*trace f{32}/);
      },
    ),
    { seed: 1 },
  );
});

test('a red job comes before a green one', () => {
  const text = renderPlain(
    composeComment(
      [section({ title: 'Passed', all_clear: true }, 'lint'), section({ title: 'Failed' })],
      10_000,
    ),
  );

  expect(text).toMatch(/^Failed[\s\S]*unit build 7[\s\S]*Passed[\s\S]*lint build 7/);
});

test('a patch that does not fit is left out whole', () => {
  const suggestions = [{ type: 'diff_patch', content: '+line\n'.repeat(1000) }];

  expect(renderPlain(composeComment([section({ title: 'Fix', suggestions })], 2000))).not.toContain('+line');
});

test('strangers see the verdict and what the repository shows anyway', () => {
  const report = Report.parse({
    title: 'One test is newly broken',
    summary: 'internal',
    findings: [{ message: 'adds_tax failed', origin: 'repository' }, { message: 'internal' }],
    evidence: [
      { title: 'Source', code: 'a + b', origin: 'repository', url: 'https://internal' },
      { title: 'Log', code: 'internal', origin: 'log' },
    ],
    suggestions: [{ type: 'full_file', content: 'internal', origin: 'model' }],
  });

  const shown = JSON.stringify(forStrangers(report));
  expect(shown).toMatch(/newly broken.*adds_tax failed.*a \+ b/);
  expect(shown).not.toContain('internal');
});
