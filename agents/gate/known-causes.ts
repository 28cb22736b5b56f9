import type { TestCase } from '../../schemas/test-report.ts';
import type { KnownCause } from '../triage/context.ts';

/** What real breaks say too. */
const ANY_FAILURE = new Set(
  `a an and are as at be been but by can cannot could did does during for from has have in is it no not of on the to was were
  while with actual argument assert assertion attribute build call called caused class code command comparison defined deep
  deeply equal equals err error errors exception exit exited expect expected fail failed failing fails failure failures false
  fatal file found function got illegal index internal invalid io java junit key lang last line method missing module most name
  nil non none null object occurred opentest org out panic pointer process properties property range read received recent
  reference result return returned run running runtime should stack state status strict strictly test tests throw thrown time
  timed timeout trace traceback true type undefined unexpected unknown value values want wrong zero`.split(
    /\s+/,
  ),
);
const FEWEST_CHARS = 8;
const ERROR_CODE = /\b[A-Z]{1,5}-?\d{3,}\b|\b50[234]\b|#\d/;
const LONE_WORD = /^\p{L}\p{Ll}*\W*$/u;
/** A stack's frames name what every failure of that code passes through. */
const FRAME = /^\s*(?:at |File "|from \S+:\d+)/;

/** Whether real breaks could say this too. A lone plain word is often all that YAML left of `word #42`. */
export function isTooBroad(contains: string): boolean {
  const text = contains.trim();
  if (text.length < FEWEST_CHARS || (LONE_WORD.test(text) && !/\P{ASCII}/u.test(text))) return true;
  const words = text.match(/\p{Lu}{2,}(?!\p{Ll})|\p{Lo}+|\p{L}\p{Ll}*/gu) ?? [];
  return (
    !ERROR_CODE.test(text) && words.every((word) => word.length < 2 || ANY_FAILURE.has(word.toLowerCase()))
  );
}

/** The known causes that may decide about this failure. One that blames the change always may. */
export function causesFor({ message = '', details = '' }: TestCase, causes: KnownCause[]): KnownCause[] {
  const said = [message, ...details.split('\n').filter((line) => !FRAME.test(line))].join('\n');
  return causes.filter(
    ({ contains, verdict }) => verdict === 'new' || (said.includes(contains) && !isTooBroad(contains)),
  );
}
