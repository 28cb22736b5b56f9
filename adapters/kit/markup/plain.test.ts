import { expect, test } from 'vitest';
import { Report } from '../../../schemas/report.ts';
import { composeReport } from '../../../text/compose.ts';
import { renderPlain } from './plain.ts';

test('a report with more rows and code spans than a function takes arguments is rendered', () => {
  const many = 150_000;
  const table = {
    columns: ['Host', 'State'],
    rows: Array.from({ length: many }, (_, n) => [`${n}`, 'down']),
  };
  const report = Report.parse({
    title: 'All down',
    summary: '`a` '.repeat(many),
    evidence: [{ title: 'Hosts', table }],
  });

  const lines = renderPlain(composeReport(report)).split('\n');

  expect(lines).toContain('0       down');
  expect(lines).toContain('149999  down');
});
