import type { Finding } from '../../../../schemas/report.ts';
import { isIllustration } from '../file-kinds.ts';
import type { Rule } from './catalogue.ts';

/** A longer line was not written by hand. The limit also bounds what any pattern can cost. */
export const LONGEST_LINE = 400;

export const appliesTo = ({ productionOnly }: Rule, path: string): boolean =>
  !(productionOnly && isIllustration(path));

/** `fixed` is what the whole line should read. */
export function findingOf(
  { id, severity, message }: Rule,
  file: string,
  line: number,
  fixed?: string,
): Finding {
  const place = { file, line, origin: 'repository' } as const;
  const suggestion =
    fixed === undefined ? undefined : ({ type: 'inline_snippet', content: fixed, ...place } as const);
  return { severity, message, rule: id, ...place, suggestion };
}
