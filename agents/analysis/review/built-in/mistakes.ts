import type { Finding } from '../../../../schemas/report.ts';
import { isForeign, isIllustration } from '../file-kinds.ts';
import type { Source } from '../source.ts';
import { LINE_RULES } from './line-rules.ts';

/** A longer line was not written by hand. The limit also bounds what any pattern can cost. */
const LONGEST_LINE = 400;
const CLOSED_STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`/g;

/** Whether a line that starts so goes on inside a string or a comment. */
const endsInText = (start: string): boolean =>
  /["'`]|\/[/*]|(^|\s)#|^\s*\*/.test(start.replace(CLOSED_STRING, ''));

export function* mistakesIn({ path, added }: Source): Generator<Finding> {
  if (isForeign(path)) return;
  const rules = LINE_RULES.filter(
    ({ files, productionOnly }) => files.test(path) && !(productionOnly && isIllustration(path)),
  );
  for (const { line, text } of added) {
    if (text.length > LONGEST_LINE) continue;
    for (const { id, severity, message, pattern, fix, anywhere } of rules) {
      const start = text.search(pattern);
      if (start < 0 || (!anywhere && endsInText(text.slice(0, start)))) continue;
      const place = { file: path, line, origin: 'repository' } as const;
      const suggestion =
        fix === undefined
          ? undefined
          : ({ type: 'inline_snippet', content: text.replace(pattern, fix), ...place } as const);
      yield { severity, message, rule: id, ...place, suggestion };
    }
  }
}
