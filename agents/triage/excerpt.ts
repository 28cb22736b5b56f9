import type { TestCase } from '../../schemas/test-report.ts';
import { clip } from '../../text/wording.ts';
import { CUES } from '../analysis/log/cues.ts';
import { failureText, linesOf } from './failure.ts';

const MAX_LINES = 8;
const LINE_CHARS = 160;
/** With no source to show, this many frames say where it failed. */
const MAX_FRAMES = 2;

const isFrame = (line: string) =>
  CUES.frame.test(line.trim()) || /^\s*(?:at |❯ )\S|^goroutine \d|^stack backtrace/.test(line);
const isNoise = (line: string) =>
  /^\s*(?:=== (?:RUN|PAUSE|CONT) |--- FAIL: |note: run with `RUST_BACKTRACE|Stack [Tt]race:$)/.test(line);

function messageIn(lines: string[]): string[] {
  // pytest marks the failing statement and its error among the test's source.
  if (lines.some((line) => /^E {2,}/.test(line)))
    return lines.filter((line) => /^[E>] {2,}/.test(line)).map((line) => line.slice(1));
  // A Python traceback ends with its message.
  const lastFile = lines.findLastIndex((line) => /^\s*File ".*", line \d/.test(line));
  const below = lines.slice(lastFile + 1);
  if (lastFile >= 0)
    return below.slice(
      Math.max(
        0,
        below.findIndex((line) => /^\S/.test(line)),
      ),
    );

  const stack = lines.findIndex(isFrame);
  const message = stack > 0 ? lines.slice(0, stack) : lines.filter((line) => !isFrame(line));
  const rootCause = lines.slice(message.length).findLast((line) => line.startsWith('Caused by: '));
  return rootCause ? [...message.slice(0, MAX_LINES - 1), rootCause] : message;
}

function dedent(lines: string[]): string[] {
  const margin = Math.min(...lines.map((line) => line.search(/\S/)));
  return lines.map((line) => line.slice(margin));
}

/** What a failed test said, in a few lines. The stack is left out when the report can show the source instead. */
export function excerptOf(test: TestCase, hasSource: boolean): string {
  const lines = linesOf(failureText(test)).filter((line) => !isNoise(line));
  const said = messageIn(lines).filter((line) => !(hasSource && CUES.pointer.test(line.trim())));
  const shown = said.length > MAX_LINES ? [...dedent(said.slice(0, MAX_LINES - 1)), '…'] : dedent(said);
  const frames = hasSource ? [] : lines.filter((line) => isFrame(line) && !CUES.library.test(line));
  return [...shown, ...frames.slice(0, MAX_FRAMES).map((frame) => `  ${frame.trim()}`)]
    .map((line) => clip(line, LINE_CHARS))
    .join('\n');
}
