import type { Accuracy, Case, Cases, Counts, Ground } from '../../schemas/api/accuracy.ts';
import { type Facet, shareRight, sumsBy, totalOf } from '../../text/accuracy.ts';
import { counted, oneLine } from '../../text/wording.ts';
import { paint, printable, shortTime, table } from './output.ts';

/** A verdict means something only together with its agent. */
export const SUMS = {
  agent: ['agent'],
  verdict: ['agent', 'verdict'],
  project: ['project'],
} satisfies Record<string, Facet[]>;

const COLOURS = { right: 'green', wrong: 'red', unknown: 'dim' } as const;

const cellsOf = (counts: Counts) => [
  ...[counts.right, counts.wrong, counts.unknown].map((count) => count.toLocaleString('en')),
  shareRight(counts),
];

export function describeAccuracy({ figures, unread }: Accuracy, by: keyof typeof SUMS): string {
  const waiting = unread > 0 ? `\n${counted(unread, 'older report')} still to be read.` : '';
  if (figures.length === 0) return `No answers.${waiting}`;
  const facets: Facet[] = SUMS[by];
  const rows = sumsBy(figures, facets).map((sum) => [
    ...facets.map((facet) => sum[facet] ?? '-'),
    ...cellsOf(sum),
  ]);
  const total = [...facets.map((_, at) => (at === 0 ? '(all)' : '')), ...cellsOf(totalOf(figures))];
  const header = [
    ...facets.map((facet) => facet.toUpperCase()),
    'RIGHT',
    'WRONG',
    'UNKNOWN',
    'RIGHT WHEN KNOWN',
  ];
  return table(header, [...rows, total]) + waiting;
}

const linesOf = ({ why, note, evidence }: Ground): string[] => [
  `${why}${note ? ` "${oneLine(note, 1000)}"` : ''}`,
  ...(evidence ? [`  ↳ ${evidence.trace_id}  ${evidence.title}`] : []),
];

export function describeCase({
  grade,
  title,
  trace_id,
  time,
  project,
  agent,
  verdict,
  why,
  grounds,
}: Case): string {
  const facts = [trace_id, shortTime(time), project, `${agent}: ${verdict}`].filter(Boolean).join(' · ');
  const reasons = [...grounds.flatMap(linesOf), ...(grade === 'unknown' ? [why] : [])];
  return [
    `${paint(COLOURS[grade], grade)}  ${paint('bold', printable(oneLine(title)))}`,
    `  ${paint('dim', facts)}`,
    ...reasons.map((line) => `  ${printable(line)}`),
  ].join('\n');
}

export function describeCases({ cases, next }: Cases): string {
  if (cases.length === 0) return 'No answers.';
  return [...cases.map(describeCase), ...(next ? [`For older ones, add --before '${next}'.`] : [])].join(
    '\n\n',
  );
}
