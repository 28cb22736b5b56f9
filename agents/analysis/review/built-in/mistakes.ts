import type { Finding } from '../../../../schemas/report.ts';
import type { Source } from '../source.ts';
import { appliesTo, findingOf, LONGEST_LINE } from './finding.ts';
import { LINE_RULES } from './line-rules.ts';

const CLOSED_STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`/g;

/** Whether a line that starts so goes on inside a string or a comment. */
const endsInText = (start: string): boolean =>
  /["'`]|\/[/*]|(^|\s)#|^\s*\*/.test(start.replace(CLOSED_STRING, ''));

/** What single lines show. Of those that `isParsed`, the tree has said all that it can. */
export function* mistakesIn(
  { path, added }: Source,
  isParsed = (_line: number) => false,
): Generator<Finding> {
  const rules = LINE_RULES.filter((rule) => rule.files.test(path) && appliesTo(rule, path));
  const treeless = rules.filter(({ anywhere }) => anywhere);
  for (const { line, text } of added) {
    if (text.length > LONGEST_LINE) continue;
    for (const rule of isParsed(line) ? treeless : rules) {
      const { pattern, fix, anywhere } = rule;
      const start = text.search(pattern);
      if (start < 0 || (!anywhere && endsInText(text.slice(0, start)))) continue;
      yield findingOf(rule, path, line, fix === undefined ? undefined : text.replace(pattern, fix));
    }
  }
}
