import { has, type Row } from './rows.ts';
import { failedStep } from './steps.ts';
import { type TroubleKind, troubleKindOf } from './trouble-kinds.ts';

/** A failure of the machinery, and the row that tells of it. */
export type Trouble = Row & Pick<TroubleKind, 'reason' | 'nature'>;

/** How far above the end of the failed step a trouble is looked for. */
const REACH = 1000;
/** Jobs that run side by side may print a little more, but after this much work the build had got over it. */
const MAX_WORK_AFTER = 8;
/** The same for a trouble that is only a warning. */
const MAX_ROWS_AFTER_WARNING = 1;

/** And for a warning that came again and again: a tool that has run out of tries may not repeat why. */
const MAX_ROWS_AFTER_RETRIES = 5;

const PERMANENT =
  /manifest unknown|(?:manifest|tag) .{0,200}not found|pull access denied|unauthorized|invalid reference format/i;

/** A line of a diff, or the title of a commit or an advisory. */
const QUOTED = /^(?:[-+] {2}|[-+]\t|HEAD is now at |Commit message: |Title: )/;

/** A compiler or a test says that the code is wrong. */
export const isBreak = (row: Row): boolean =>
  has(row, 'failedTest', 'assertion', 'diagnostic') && !has(row, 'givingUp');

/** Whether anything since the last step that is known to have passed says that the code is wrong. */
function isCodeBroken(rows: Row[], trouble: Row): boolean {
  const since = rows.slice(
    rows.findLastIndex((row) => row.number < trouble.number && has(row, 'stepPassed')) + 1,
  );
  // A compiler that has been cut off reports that as an error too.
  return since.some((row) => isBreak(row) && (has(row, 'failedTest') || !troubleKindOf(row.text)));
}

const isWork = (row: Row) =>
  has(row, 'progress', 'success') && !has(row, 'errorLabel', 'errorWord', 'failWord', 'warning');

function wasGotOver(row: Row, kind: TroubleKind, before: Row[], after: Row[]): boolean {
  if (!has(row, 'warning') && !/\bretrying\b/i.test(row.text))
    return after.filter(isWork).length > MAX_WORK_AFTER;
  const said = after.filter((later) => !has(later, 'frame', 'givingUp', 'stepFailed'));
  const wasRetried = !/tries remaining/.test(row.text) && before.some(({ text }) => kind.pattern.test(text));
  return said.length > (wasRetried && !said.some(isWork) ? MAX_ROWS_AFTER_RETRIES : MAX_ROWS_AFTER_WARNING);
}

/** The trouble that ended the build, unless the code is broken too: then a re-run would not help. */
export function findTrouble(rows: Row[]): Trouble | undefined {
  const step = failedStep(rows).slice(-REACH);
  for (const [index, row] of [...step.entries()].reverse()) {
    if (has(row, 'success', 'assertion', 'pointer') || PERMANENT.test(row.text) || QUOTED.test(row.text))
      continue;
    const kind = troubleKindOf(row.text);
    if (
      !kind ||
      (!kind.lasts &&
        wasGotOver(
          row,
          kind,
          step.slice(Math.max(0, index - MAX_ROWS_AFTER_RETRIES), index),
          step.slice(index + 1),
        ))
    )
      continue;
    return isCodeBroken(rows, row) ? undefined : { ...row, reason: kind.reason, nature: kind.nature };
  }
  return undefined;
}
