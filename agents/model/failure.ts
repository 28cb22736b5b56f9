import type { ReportInput } from '../../schemas/report.ts';
import { oneLine } from '../../text/wording.ts';
import type { Hub } from '../kit/agent.ts';

/** By the attempt's signal, which stays the same however an agent wraps its hub. */
const failures = new WeakMap<AbortSignal, string>();

export const noteModelFailure = ({ signal }: Hub, reason: string): void => void failures.set(signal, reason);

/** Says in the report if the model was asked and failed, lest its silence be taken for "nothing to add". */
export async function withModelFailure(hub: Hub, reporting: Promise<ReportInput>): Promise<ReportInput> {
  const report = await reporting;
  const reason = failures.get(hub.signal);
  if (reason === undefined) return report;
  failures.delete(hub.signal);
  const note = { title: 'The model failed', origin: 'other', text: oneLine(reason, 400) } as const;
  return { ...report, evidence: [...(report.evidence ?? []), note] };
}
