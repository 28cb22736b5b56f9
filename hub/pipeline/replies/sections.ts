import { z } from 'zod';
import { standingOf } from '../../policy/order/newer.ts';

/** Points into the journal, so that a thread's state holds no text of its own and an erasure reaches all of it. */
const ReportPointer = z.object({
  trace: z.string(),
  route: z.string(),
  part: z.string(),
  clear: z.boolean(),
});
export type ReportPointer = z.infer<typeof ReportPointer>;

/** The latest word from one series, such as one job of a pull request. */
export const SeriesState = z.object({
  order: z.number(),
  arrival: z.number(),
  commit: z.string().optional(),
  head: z.string().optional().describe("The pull request's newest commit when the run began"),
  reports: z.array(ReportPointer),
  counted: ReportPointer.extend({ arrival: z.number() })
    .optional()
    .describe("The build's last part that had a tally, whether its report is shown or not"),
  earlier: z
    .array(ReportPointer)
    .optional()
    .describe('While a build may go quiet, the reports on the last one that failed'),
  isQuiet: z.boolean().optional(),
});
export type SeriesState = z.infer<typeof SeriesState>;

export interface Incoming extends Pick<SeriesState, 'order' | 'arrival' | 'commit' | 'head'> {
  report: ReportPointer;
  hasTally?: boolean;
  mayGoQuiet?: boolean;
}

/** Gives the series' new state, or nothing if the report has been overtaken. */
export function mergeReport(
  current: SeriesState | undefined,
  { report, hasTally, mayGoQuiet, ...next }: Incoming,
): SeriesState | undefined {
  const own = hasTally ? { counted: { ...report, arrival: next.arrival } } : {};
  if (!current) return { ...next, ...own, reports: [report] };

  const others = current.reports.filter(({ part }) => part !== report.part);
  const isPart = report.part !== '' || others.length > 0;
  const standing = standingOf({ ...next, isPart }, current);
  if (standing === 'older') return undefined;
  const earlier = isTroubled(current) ? current.reports : current.earlier;
  const kept = mayGoQuiet && earlier ? { earlier } : {};
  if (standing === 'newer') return { ...next, ...own, ...kept, reports: [report] };

  const hasRival = report.part === '' && others.length < current.reports.length;
  if (hasRival && standingOf(next, current) === 'older') return undefined;
  const troubled = [...others, report].filter(({ clear }) => !clear);
  // Each part's report speaks for the parts that came before it, and not for later ones.
  if (troubled.length === 0 && others.length > 0 && next.arrival < current.arrival) return undefined;
  const { counted } = current;
  const latest = counted && (!hasTally || counted.arrival > next.arrival) ? { counted } : own;
  return {
    ...next,
    ...latest,
    ...(troubled.length > 0 ? { reports: troubled } : { ...kept, reports: [report] }),
  };
}

/** The series once no report has followed this one, or nothing if one has. */
export function goneQuiet(
  current: SeriesState | undefined,
  { trace, route }: ReportPointer,
): SeriesState | undefined {
  const isLast = current?.reports.some((each) => each.trace === trace && each.route === route);
  return current && isLast ? { ...current, isQuiet: true } : undefined;
}

export const isTroubled = ({ reports }: SeriesState): boolean => reports.some(({ clear }) => !clear);

/** A ticket whose alerts have all ended starts afresh with the next. Their order is kept, against late reports. */
export function withoutEnded(all: Record<string, SeriesState>): Record<string, SeriesState> {
  if (Object.values(all).some(isTroubled)) return all;
  return Object.fromEntries(Object.entries(all).map(([name, series]) => [name, { ...series, reports: [] }]));
}
