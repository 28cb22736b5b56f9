import type { Replay, RunReplay } from '../../schemas/api/replay.ts';
import { counted, oneLine } from '../../text/wording.ts';

import { paint, printable } from './output.ts';

const TRACES_IN_FULL = 5;
const TRACES_NAMED = 50;
const COLOURS = { '+': 'green', '-': 'red', '@': 'dim' } as const;

function colouredDiff(diff: string): string {
  const lines = printable(diff)
    .split('\n')
    .map((line) => {
      const sign = line[0];
      return sign === '+' || sign === '-' || sign === '@' ? paint(COLOURS[sign], line) : line;
    });
  return lines.join('\n');
}

function describeRun({
  agent,
  recorded_version,
  version = recorded_version,
  result,
  divergence,
  diff,
  error,
  unused,
}: RunReplay): string {
  const versions = version === recorded_version ? version : `${recorded_version} → ${version}`;
  const lines = [paint('bold', printable(`${agent} ${versions}: ${result}`))];
  if (divergence) {
    const asked = `${divergence.tool} ${oneLine(JSON.stringify(divergence.arguments))}`;
    lines.push(printable(`Call ${divergence.call} was not recorded: ${asked}`));
    if (divergence.diff) lines.push(colouredDiff(divergence.diff));
  } else if (error) lines.push(printable(error));
  if (diff) lines.push(colouredDiff(diff));
  if (unused.length > 0) lines.push(printable(`No longer asked: ${[...new Set(unused)].join(', ')}`));
  return lines.join('\n');
}

export function describeReplay({ identical, runs }: Replay): string {
  const isPlain = identical && runs.every(({ unused }) => unused.length === 0);
  return isPlain ? paint('green', 'identical') : runs.map(describeRun).join('\n\n');
}

export function describePeriod({ total, differing, unreadable }: PeriodReplay): string {
  const resultOf = ({ runs }: Replay) => runs.find(({ result }) => result !== 'identical')?.result;
  const counts = {
    identical: total - differing.length - unreadable.length,
    changed: differing.filter((replay) => resultOf(replay) === 'changed').length,
    diverged: differing.filter((replay) => resultOf(replay) === 'diverged').length,
    failed: differing.filter((replay) => resultOf(replay) === 'failed').length,
    unreadable: unreadable.length,
  };
  const brief = [
    ...differing.slice(TRACES_IN_FULL).map((replay) => `${replay.trace_id}  ${resultOf(replay)}`),
    ...unreadable.map(({ trace_id, error }) => printable(`${trace_id}  ${error}`)),
  ];
  const summary = Object.entries(counts).flatMap(([result, count]) =>
    count > 0 ? `${count.toLocaleString('en')} ${result}` : [],
  );
  return [
    ...differing
      .slice(0, TRACES_IN_FULL)
      .map((replay) => `${paint('dim', replay.trace_id)}\n${describeReplay(replay)}`),
    [
      ...brief.slice(0, TRACES_NAMED),
      ...(brief.length > TRACES_NAMED ? ['… --json gives them all'] : []),
    ].join('\n'),
    `${counted(total, 'trace')}: ${summary.join(', ')}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export interface PeriodReplay {
  identical: boolean;
  total: number;
  /** Only the traces that were not identical. */
  differing: Replay[];
  /** Traces that could not be replayed, such as a damaged one. */
  unreadable: { trace_id: string; error: string }[];
}
