import { isDeepStrictEqual } from 'node:util';
import { ofKind, type TraceRecord } from '../../../../schemas/records.ts';
import type { ToolContract } from '../../../../schemas/tools/contract.ts';

export const CONSENT_KINDS = ['approval_request', 'approval', 'intent'] as const;

export type Consent = { go: true } | { ask: string } | { refused: string };

interface Call {
  route: string;
  key: string;
  tool: string;
  args: unknown;
  contract: ToolContract | undefined;
  /** Why the tool's contract wants a person to approve these arguments, if it does. */
  reason: string | undefined;
}

/** The call's own key, which is a hash of its arguments, and those of the requests that were about the same. */
function keysCovering(
  { key, tool, args, contract, reason }: Call,
  records: readonly TraceRecord[],
): string[] {
  const covers = reason === undefined ? undefined : contract?.approvalCovers;
  const alike = ofKind(records, 'approval_request').filter(
    (request) =>
      covers && request.tool === tool && isDeepStrictEqual(covers(request.arguments), covers(args)),
  );
  return [key, ...alike.map((request) => request.key)];
}

/** Whether a call that has no recorded result may be made now. */
export function consentTo(call: Call, records: readonly TraceRecord[]): Consent {
  const { route, contract, reason } = call;
  const keys = keysCovering(call, records);
  const last = records.findLast(
    (record) =>
      (record.kind === 'approval' || record.kind === 'intent') &&
      record.route === route &&
      keys.includes(record.key),
  );
  if (last?.kind === 'intent') {
    return contract?.repeatable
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
