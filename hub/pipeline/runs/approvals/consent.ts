import type { TraceRecord } from '../../../../schemas/records.ts';

export const CONSENT_KINDS = ['approval', 'intent'] as const;

export type Consent = { go: true } | { ask: string } | { refused: string };

interface Call {
  route: string;
  key: string;
  /** Why the tool's contract wants a person to approve these arguments, if it does. */
  reason: string | undefined;
  isRepeatable: boolean;
}

/** Whether a call that has no recorded result may be made now. The key is a hash of the arguments, so consent covers just those. */
export function consentTo(
  { route, key, reason, isRepeatable }: Call,
  records: readonly TraceRecord[],
): Consent {
  const last = records.findLast(
    (record) =>
      (record.kind === 'approval' || record.kind === 'intent') &&
      record.route === route &&
      record.key === key,
  );
  if (last?.kind === 'intent') {
    return isRepeatable
      ? { go: true }
      : {
          ask: 'This call was begun, but its outcome is unknown. Approve it only if it did not take effect.',
        };
  }
  if (last?.kind !== 'approval') return reason ? { ask: reason } : { go: true };
  if (last.decision === 'approved') return { go: true };
  return {
    refused:
      last.decision === 'rejected'
        ? `${last.user} rejected it${last.note ? `: ${last.note}` : ''}`
        : 'nobody approved it in time',
  };
}
