import { isAskedFor } from '../../../../schemas/asked-for.ts';
import { JUDGE } from '../../../../schemas/proof.ts';
import { ofKind, type TraceRecord } from '../../../../schemas/records.ts';
import type { Entry } from '../../../store/journal/journal.ts';
import { routesIn } from '../../../store/journal/run-record.ts';
import { type Parts, proofOf, tellingOfProof } from './proofs.ts';
import { toProposer } from './proposals.ts';
import { type Ended, type Sequel, withSequels } from './sequel.ts';

/** Several routes may give a build to its judge. The first that is no dry run counts. */
function isVerdict({ event, route }: Ended, records: TraceRecord[]): boolean {
  const first = routesIn(records).find(({ agent, dry_run }) => agent === JUDGE && !dry_run);
  return route.id === first?.id && event.type === 'test_result' && !isAskedFor(event);
}

async function sequelsOf(parts: Parts, ended: Ended, records: TraceRecord[]): Promise<Sequel[]> {
  if (ended.route.revises) return tellingOfProof(parts, ended, ended.route.revises);
  if (!isVerdict(ended, records)) return [];
  return [...(await proofOf(parts, ended)), ...(await toProposer(parts, ended))];
}

/** Adds to the step that ends a run what its report calls for. `records` are the trace's from before the run. */
export async function followUp(
  parts: Parts,
  step: Entry,
  run: Omit<Ended, 'report'>,
  records: TraceRecord[],
): Promise<Entry> {
  const [report] = ofKind(step.records, 'report');
  return report ? withSequels(step, await sequelsOf(parts, { ...run, report }, records)) : step;
}
