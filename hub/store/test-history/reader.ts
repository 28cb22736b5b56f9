import { isAskedFor } from '../../../schemas/asked-for.ts';
import { NotFound, Refused } from '../../../schemas/errors.ts';
import type { TestResultEvent } from '../../../schemas/events.ts';
import { PROOF_ROUTE, type Rerun } from '../../../schemas/proof.ts';
import { ofKind, type RecordOf, type StoredOutcomes } from '../../../schemas/records.ts';
import type { ClassOutcomes } from '../../../schemas/test-report.ts';
import type { Journal } from '../journal/journal.ts';

type Records = Pick<Journal, 'read'>;

/** The tests of a stored upload, redacted, if its connection can still read it. */
export type ReadUpload = (webhook: RecordOf<'webhook'>) => Promise<ClassOutcomes[] | undefined>;

export interface StoredResult {
  /** As its agents got it, or else as it came. */
  event: TestResultEvent;
  original: TestResultEvent;
  isCompleted: boolean;
  outcomes?: StoredOutcomes;
  /** What its proof found. */
  reruns?: Rerun[];
  /** For a trace from before outcomes were stored. */
  uploaded?: ClassOutcomes[];
}

async function read(
  journal: Records,
  trace: string,
  readUpload?: ReadUpload,
): Promise<StoredResult | undefined> {
  const records = await journal.read(trace, ['event', 'dispatch']);
  const [first] = ofKind(records, 'event');
  const dispatches = ofKind(records, 'dispatch');
  const event = dispatches.find((dispatch) => dispatch.event)?.event ?? first?.event;
  if (first?.event.type !== 'test_result' || event?.type !== 'test_result' || isAskedFor(event))
    return undefined;

  const outcomes = dispatches.find((dispatch) => dispatch.outcomes)?.outcomes ?? first.outcomes;
  const isProof = ({ route }: { route: string }) => route === PROOF_ROUTE;
  const reports = dispatches.some(isProof) ? ofKind(await journal.read(trace, ['report']), 'report') : [];
  const reruns = reports.find(isProof)?.report.reruns;
  const result = { event, original: first.event, isCompleted: dispatches.length > 0, outcomes, reruns };
  if (outcomes || !readUpload || !event.tests || event.series?.part === undefined) return result;
  const [webhook] = ofKind(await journal.read(trace, ['webhook']), 'webhook');
  return { ...result, uploaded: webhook && (await readUpload(webhook)) };
}

/** Nothing for a trace that is gone or damaged, which is for `audit verify` to report. */
export const unlessDamaged = <Read>(reading: Promise<Read>): Promise<Read | undefined> =>
  reading.catch((error: unknown) => {
    if (error instanceof Refused || error instanceof NotFound) return undefined;
    throw error;
  });

/** Nothing for a trace that is no build. */
export const readResult = (
  journal: Records,
  trace: string,
  readUpload?: ReadUpload,
): Promise<StoredResult | undefined> => unlessDamaged(read(journal, trace, readUpload));
