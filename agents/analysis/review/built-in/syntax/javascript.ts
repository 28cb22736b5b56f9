import { type ParserPlugin, parse } from '@babel/parser';
import { z } from 'zod';
import { type Fault, faultAt, unpairedBracket } from './faults.ts';
import { tokensIn } from './tokens.ts';

const Complaint = z.object({
  reasonCode: z.string(),
  message: z.string(),
  loc: z.object({ line: z.number(), index: z.number() }),
});
type Complaint = z.infer<typeof Complaint>;

const PROPOSALS: ParserPlugin[] = ['decorators-legacy', 'decoratorAutoAccessors', 'exportDefaultFrom'];

/** By grammar. What is called JavaScript may hold JSX, Flow or types. */
const DIALECTS: Record<string, ParserPlugin[][]> = {
  TypeScript: [['typescript']],
  Tsx: [['typescript', 'jsx']],
  JavaScript: [
    [['flow', { all: true }], 'jsx'],
    ['typescript', 'jsx'],
  ],
};

const ALWAYS_WRONG = /^(Unterminated|MissingClosingTag|UnwrappedAdjacentJSX)/;
const OUT_OF_PLACE = /^(UnexpectedToken|MissingSemicolon)$/;

function complaintOf(text: string, dialect: ParserPlugin[]): Complaint | undefined {
  try {
    const { errors } = parse(text, {
      sourceType: 'unambiguous',
      errorRecovery: true,
      plugins: [...dialect, ...PROPOSALS],
    });
    // The others that it recovers from are about meaning, such as a name that is declared twice.
    const first = errors?.find(
      ({ reasonCode }) => ALWAYS_WRONG.test(reasonCode) || OUT_OF_PLACE.test(reasonCode),
    );
    return Complaint.safeParse(first).data;
  } catch (error) {
    return Complaint.safeParse(error).data;
  }
}

/** New syntax shows as a word after a word, or as a strange operator. A slip shows at punctuation or a line's start. */
function isSlip({ reasonCode, loc: { index } }: Complaint, text: string): boolean {
  if (ALWAYS_WRONG.test(reasonCode)) return true;
  const before = text.slice(text.lastIndexOf('\n', index - 1) + 1, index);
  const rest = text.slice(index, index + 80);
  if (!OUT_OF_PLACE.test(reasonCode) || before.endsWith('$')) return false;
  if (/^\s*([)\]};,]|$)/.test(rest) || /["'`]\s*$/.test(before)) return true;
  return (
    reasonCode === 'UnexpectedToken' &&
    (/^\s*$/.test(before)
      ? /^[\w"']/.test(rest)
      : /^\{\s*\n/.test(rest) && before.split('(').length > before.split(')').length)
  );
}

/** Babel's second opinion: the text must be wrong in every dialect. An unpaired bracket tells better where. */
export function faultsInJavaScript(text: string, parser: string): (Fault | undefined)[] {
  let furthest: Complaint | undefined;
  for (const dialect of DIALECTS[parser] ?? []) {
    const complaint = complaintOf(text, dialect);
    if (!complaint) return [];
    if (!furthest || complaint.loc.index > furthest.loc.index) furthest = complaint;
  }
  if (!furthest) return [];
  const { message, loc } = furthest;
  const tokens = tokensIn(text, 'javascript');
  const unpaired = unpairedBracket(tokens);
  const bracket = unpaired && unpaired.from <= loc.line ? unpaired : undefined;
  // Without quotes and slashes that it may have misread, the count of brackets is proof by itself.
  const isCountExact = !tokens.some(
    ({ kind, text }) => kind === 'unclosed' || /^(\/=?$|`.*\$\{)/s.test(text),
  );
  if (!isSlip(furthest, text)) return isCountExact ? [bracket] : [];

  const reason = message.replace(/\.? \(\d+:\d+\)$/, '').replace(/^\w/, (letter) => letter.toLowerCase());
  const lineOfTokenBefore = text.slice(0, loc.index).trimEnd().split('\n').length;
  const fault = faultAt(loc.line, reason, lineOfTokenBefore);
  return text.slice(loc.index).trim() === '' ? [bracket, fault] : [fault, bracket];
}
