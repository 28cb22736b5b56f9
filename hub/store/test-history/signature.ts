import { stripVTControlCharacters } from 'node:util';
import type { TestCase } from '../../../schemas/test-report.ts';

const TOP_FRAMES = 3;
const MESSAGE_LINES = 4;

/** What runners write as the message when the cause is in the body: nothing, a type's name, or "test failed". */
const SAYS_LITTLE = /^\W*(?:[\w.$]*|\w+ (?:fail(?:ed|ure)?|error))\W*$|^(?:Traceback \(most|=== RUN )/i;
const FRAME = /^(?:at \S|❯ \S|File ".*", line \d|\S+\.\w+:\d+(?::(?: ?in .*| \w*)| \+0x\w+)?$)/;
const LIBRARY =
  /node_modules|node:|(?:site|dist)-packages|\/lib\/python|\/gems\/|\/rustc\/|\/src\/(?:runtime|testing)\/|^at (?:[\w.@-]*\/)*(?:javax?|jdk|sun|kotlinx?|scala|junit|org\.(?:junit|assertj|hamcrest|testng|opentest4j|mockito)|System|Microsoft|Xunit|NUnit)\./;
const PROGRESS = /^(?:=== [A-Z]+ |--- [A-Z]+: |goroutine \d)/;

const FOLDERS = /(?<!\S)\S*[/\\]/g;
const IDS = /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b(?:0x)?[\da-f]{6,}\b/gi;
/** Times, durations, ports and line numbers differ from run to run of the very same failure. */
const INCIDENTAL =
  /\d{4}-\d\d-\d\dT?|\d*(?::\d+)+(?:\.\d+)?|\bport \d+|(?<![\d.])[\d.]+ ?(?:[mµun]?s|(?:milli)?sec(?:ond)?s?)\b/gi;

const linesOf = (text: string) =>
  stripVTControlCharacters(text)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !PROGRESS.test(line));

function messageIn(body: string[]): string[] {
  // pytest marks the lines of the error, and a plain traceback ends with it.
  const marked = body.filter((line) => /^E\s/.test(line));
  if (marked.length > 0) return marked;
  return body[0]?.startsWith('Traceback') ? body.slice(-1) : body.filter((line) => !FRAME.test(line));
}

const withoutNames = (text: string) => text.replace(FOLDERS, '').replace(IDS, '#').replace(/\s+/g, ' ');

/** What makes two failures the same: the `shape` of the message and the top frames, and the message's `numbers`. */
export function essenceOf({ message = '', details = '' }: TestCase): { shape: string; numbers: string } {
  const body = linesOf(details);
  const said = SAYS_LITTLE.test(message) ? [message, ...messageIn(body)] : linesOf(message);
  const text = withoutNames(said.slice(0, MESSAGE_LINES).join('\n'));

  const frames = body.filter((line) => FRAME.test(line) && !LIBRARY.test(line));
  // Python prints the innermost frame last.
  const top = /\.py\b/.test(frames[0] ?? '') ? frames.slice(-TOP_FRAMES) : frames.slice(0, TOP_FRAMES);
  return {
    shape: `${text}\n${withoutNames(top.join('\n'))}`.replace(/\d+(?:\.\d+)?/g, '#'),
    numbers: text.replace(INCIDENTAL, '').match(/\d+/g)?.join() ?? '',
  };
}
