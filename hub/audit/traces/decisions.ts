import type { Decision } from '../../../schemas/api/approvals.ts';
import { ofKind, type RecordOf, type TraceRecord } from '../../../schemas/records.ts';
import { forgeTools } from '../../../schemas/tools/forge.ts';

type Effect = Pick<Decision, 'call' | 'pull_request'>;

const OPEN_PULL_REQUESTS = ['propose_change', 'open_pull_request'];
const PullRequest = forgeTools.open_pull_request.output.pick({ number: true, url: true });

function effectOfCall({ tool, answer }: RecordOf<'call'>): Effect {
  if ('error' in answer) return { call: 'failed' };
  const opened = OPEN_PULL_REQUESTS.includes(tool) ? PullRequest.safeParse(answer.result).data : undefined;
  return { call: 'made', pull_request: opened };
}

/** `later` are the records after the decision. A call that failed may be tried again, so the last attempt counts. */
function effectOf({ route, key, decision }: RecordOf<'approval'>, later: TraceRecord[]): Effect {
  if (decision !== 'approved') return { call: 'not_made' };
  let effect: Effect = { call: 'pending' };
  let isBegun = false;
  for (const record of later) {
    const isOfRun =
      'task' in record ? record.task === `run:${route}` : 'route' in record && record.route === route;
    if (!isOfRun) continue;
    const isOfCall = 'key' in record && record.key === key;
    if (record.kind === 'intent' && isOfCall) [effect, isBegun] = [{ call: 'pending' }, true];
    if (record.kind === 'call' && isOfCall) [effect, isBegun] = [effectOfCall(record), false];

    const stops = ['report', 'dead_letter', 'skipped', 'approval_request'].includes(record.kind);
    if (stops && effect.call === 'pending') effect = { call: isBegun ? 'unknown' : 'not_made' };
    // What follows a second request for the same call is the effect of the second decision.
    if (record.kind === 'approval_request' && isOfCall) break;
  }
  return effect;
}

/** `records` are in the journal's order. */
export const decisionsIn = (records: TraceRecord[]): Decision[] =>
  records.flatMap((record, at) => {
    if (record.kind !== 'approval') return [];
    const { id, time, route, key, decision, user, note } = record;
    const request = ofKind(records, 'approval_request').find(
      (each) => each.route === route && each.key === key,
    );
    const effect = effectOf(record, records.slice(at + 1));
    return { id, time, tool: request?.tool, decision, user, note, ...effect };
  });
