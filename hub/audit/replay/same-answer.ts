import type { Report } from '../../../schemas/report.ts';

/** Whether a new report still claims what the old one did. Other words, or a further finding, mend nothing. */
export function isSameAnswer(before: Report, after: Report): boolean {
  const claimOf = ({ verdict, title, suspects }: Report) => [verdict ?? title, suspects[0]?.commit].join();
  const count = ({ findings }: Report, rule: string) => findings.filter((each) => each.rule === rule).length;
  const rules = new Set(before.findings.flatMap(({ rule }) => rule ?? []));
  return (
    claimOf(before) === claimOf(after) &&
    [...rules].every((rule) => count(after, rule) >= count(before, rule))
  );
}
